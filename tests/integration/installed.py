"""What every way of installing must give: the main job, done outside the checkout."""

import json
import os
import subprocess
from pathlib import Path

from support import SOURCE, Case

NOBODY = 65534
# Options of subprocess.run that drop root's rights.
ORDINARY_USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
LOST_GPU = "2026-03-04T02:14:34+0000 gpu07 kernel: NVRM: Xid (PCI:0000:5d:00): 79, pid=1, GPU has fallen off the bus.\n"


def make_packages(build, output):
    """Returns the paths of the .deb and the tarball."""
    made = subprocess.run([SOURCE / "packaging/package", build, output], check=True, stdout=subprocess.PIPE, text=True)
    return map(Path, made.stdout.splitlines())


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o777)

    def check_main_job(self, program, share, **user):
        incident = f"{share}/gpuforensics/examples/nvlink-signal-integrity"
        self.call(*program, "collect", incident, "-o", "raw.tar.zst", **user)
        self.call(*program, "verify", "raw.tar.zst", **user)
        self.call(*program, "redact", "raw.tar.zst", "-o", "sanitized.tar.zst", **user)
        verdict = json.loads(self.call(*program, "attribute", "sanitized.tar.zst", "--json", **user).stdout)
        self.assertEqual((verdict["sub_domain"], verdict["sanitized"]), ("nvlink_signal_integrity", True))
        self.call(*program, "report", "sanitized.tar.zst", "-o", "report.html", **user)
        self.assertIn(verdict["root_cause"]["host"], self.read("report.html"))
        self.assertNotEqual((self.folder / "report.html").stat().st_uid, 0)

        # A decoder that loads modules from the system would fail on this where the system is another one.
        (self.folder / "saved-by-powershell.txt").write_text(LOST_GPU, encoding="utf-16")
        verdict = json.loads(self.call(*program, "attribute", "saved-by-powershell.txt", "--json", **user).stdout)
        self.assertEqual(verdict["root_cause"]["host"], "gpu07")

    def check_manuals(self, share):
        for path in ("man/man1/gpuforensics-collect.1*", "man/man5/gpuforensics-rules.5*", "gpuforensics/schemas/verdict.schema.json",
                     "bash-completion/completions/gpuforensics", "zsh/*/_gpuforensics", "doc/gpuforensics/copyright"):
            self.assertTrue(list(self.folder.glob(f"{share}/{path}")), path)

    def check_deb(self, deb):
        """Leaves its files in root/."""
        self.call("dpkg-deb", "--extract", deb, "root")
        self.check_manuals("root/usr/share")
        self.assertTrue((self.folder / "root/usr/share/zsh/vendor-completions").is_dir())
        depends = self.call("dpkg-deb", "--field", deb, "Depends").stdout
        for package in "libarchive", "libc6", "libre2", "libssl", "tzdata":
            self.assertIn(package, depends)

    def unpack(self, tarball):
        """Returns the unpacked folder's path within the test's folder."""
        (self.folder / "opt").mkdir()
        self.call("tar", "-xzf", tarball, "-C", "opt")
        (unpacked,) = (path.relative_to(self.folder) for path in self.folder.glob("opt/*"))
        return unpacked
