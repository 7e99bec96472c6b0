"""The .deb and the portable tarball, used outside the checkout by an ordinary user."""

import os
import shutil
import tempfile
import unittest

from installed import LOST_GPU, NOBODY, ORDINARY_USER, Installed, make_packages
from support import BUILD, needs


@needs("dpkg-shlibdeps", "file", "lowdown")
class Packages(Installed):
    @classmethod
    def setUpClass(cls):
        output = tempfile.TemporaryDirectory()
        cls.addClassCleanup(output.cleanup)
        cls.deb, cls.tarball = make_packages(BUILD, output.name)

    def test_the_deb_holds_everything_and_names_its_libraries(self):
        self.check_deb(self.deb)
        self.assertIn("Inst gpuforensics", self.call("apt-get", "install", "--simulate", "--reinstall", self.deb).stdout)
        self.check_main_job(["root/usr/bin/gpuforensics"], "root/usr/share", **ORDINARY_USER)

    @unittest.skipIf(os.geteuid() != 0, "chroot needs root")
    def test_the_tarball_runs_through_a_link_where_there_is_nothing_else(self):
        unpacked = self.unpack(self.tarball)
        self.check_manuals(unpacked / "share")
        (self.folder / "gpuforensics").symlink_to(unpacked / "bin/gpuforensics")
        self.environment["TMPDIR"] = "/"
        chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin")
        self.check_main_job([chroot, f"--userspec={NOBODY}:{NOBODY}", "--groups=", self.folder, "/gpuforensics"], f"/{unpacked}/share")

    def test_the_tarball_calls_itself_again_though_it_is_not_in_path(self):
        installed = self.folder / self.unpack(self.tarball) / "bin/gpuforensics"
        launcher = installed.rename(installed.with_name("launcher"))
        self.write(installed, '#!/bin/sh\necho "$@" >called\n', 0o755)
        self.environment["PATH"] = "/usr/bin:/bin"
        self.write("kern.log", LOST_GPU)
        self.call(launcher, "watch", "--once", "--host", "gpu07", "--state", "state.json", "--kernel-log", "kern.log",
                  "--ports", "no-ports", "--forget-after", "36500d", "--collect", "bundles")
        self.assertRegex(self.read("called"), "^collect --local ")
