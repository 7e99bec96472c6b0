"""The .deb and the portable tarball, used outside the checkout by an ordinary user."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, SOURCE, Case, needs

NOBODY = 65534


@needs("dpkg-shlibdeps", "file", "lowdown")
class Packages(Case):
    @classmethod
    def setUpClass(cls):
        output = tempfile.TemporaryDirectory()
        cls.addClassCleanup(output.cleanup)
        made = subprocess.run([SOURCE / "packaging/package", BUILD, output.name], check=True, stdout=subprocess.PIPE, text=True)
        cls.deb, cls.tarball = map(Path, made.stdout.splitlines())

    def setUp(self):
        super().setUp()
        self.folder.chmod(0o777)

    def check_workflow(self, program, share, **user):
        incident = f"{share}/gpuforensics/examples/nvlink-signal-integrity"
        self.call(*program, "collect", incident, "-o", "raw.tar.zst", **user)
        self.call(*program, "verify", "raw.tar.zst", **user)
        self.call(*program, "redact", "raw.tar.zst", "-o", "sanitized.tar.zst", **user)
        verdict = json.loads(self.call(*program, "attribute", "sanitized.tar.zst", "--json", **user).stdout)
        self.assertEqual((verdict["sub_domain"], verdict["sanitized"]), ("nvlink_signal_integrity", True))
        self.call(*program, "report", "sanitized.tar.zst", "-o", "report.html", **user)
        self.assertIn(verdict["root_cause"]["host"], self.read("report.html"))
        self.assertNotEqual((self.folder / "report.html").stat().st_uid, 0)

    def test_the_deb_holds_everything_and_names_its_libraries(self):
        self.call("dpkg-deb", "--extract", self.deb, "root")
        for path in ("man/man1/gpuforensics-collect.1*", "man/man5/gpuforensics-rules.5*", "gpuforensics/schemas/verdict.schema.json",
                     "bash-completion/completions/gpuforensics", "zsh/vendor-completions/_gpuforensics", "doc/gpuforensics/copyright"):
            self.assertTrue(list(self.folder.glob(f"root/usr/share/{path}")), path)
        depends = self.call("dpkg-deb", "--field", self.deb, "Depends").stdout
        for package in "libarchive", "libre2", "libssl", "tzdata":
            self.assertIn(package, depends)
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        self.check_workflow(["root/usr/bin/gpuforensics"], "root/usr/share", **user)

    @unittest.skipIf(os.geteuid() != 0, "chroot needs root")
    def test_the_tarball_runs_through_a_link_where_there_is_nothing_else(self):
        shutil.unpack_archive(self.tarball, self.folder / "opt")
        (unpacked,) = (path.relative_to(self.folder) for path in self.folder.glob("opt/*"))
        (self.folder / "gpuforensics").symlink_to(unpacked / "bin/gpuforensics")
        self.environment["TMPDIR"] = "/"
        chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin")
        self.check_workflow([chroot, f"--userspec={NOBODY}:{NOBODY}", "--groups=", self.folder, "/gpuforensics"], f"/{unpacked}/share")
