"""The packages for 64-bit Arm, run under emulation and compared with this machine's build. `./dev arm` runs it."""

import json
import os
import re
import shlex
from pathlib import Path

from installed import ORDINARY_USER, Installed, make_packages
from support import EXAMPLES, INCIDENT, PROGRAM, SOURCE

ARM_BUILD = Path(os.environ.get("ARM_BUILD", SOURCE / "build-arm"))
# The kernels that NVIDIA recommends for Grace have pages of 64 KiB.
PAGE_SIZE = 65536
EMULATOR = ["qemu-aarch64", "-cpu", "neoverse-n1", "-p", str(PAGE_SIZE)]


class Arm(Installed):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.deb, cls.tarball = make_packages(ARM_BUILD, ARM_BUILD / "packages")

    def setUp(self):
        super().setUp()
        self.unpacked = self.folder / self.unpack(self.tarball)
        # This kernel cannot start the Arm loader that the launcher asks for, so a script hands it to the emulator.
        loader = (self.unpacked / "lib/ld.so").rename(self.unpacked / "lib/ld-arm.so")
        self.write(self.unpacked / "lib/ld.so", f'#!/bin/sh\nexec {shlex.join([*EMULATOR, str(loader)])} "$@"\n', 0o755)
        self.arm = [*EMULATOR, self.unpacked / "bin/gpuforensics"]

    def check_same_output(self, *arguments):
        self.assertEqual(self.call(*self.arm, *arguments).stdout, self.cli(*arguments).stdout)

    def test_the_deb_runs_on_debians_libraries(self):
        self.assertEqual(self.call("dpkg-deb", "--field", self.deb, "Architecture").stdout, "arm64\n")
        self.check_deb(self.deb)
        self.check_main_job([*EMULATOR, "-L", ARM_BUILD / "sysroot", "root/usr/bin/gpuforensics"], "root/usr/share", **ORDINARY_USER)

    def test_the_tarball_runs_on_its_own_libraries(self):
        self.assertTrue(self.unpacked.name.endswith("-linux-aarch64"), self.unpacked.name)
        self.check_main_job(self.arm, self.unpacked / "share", **ORDINARY_USER)

    def test_every_binary_in_the_tarball_can_be_mapped_in_large_pages(self):
        for binary in self.unpacked / "bin/gpuforensics", *(self.unpacked / "lib").iterdir():
            if binary.name == "ld.so":
                continue
            headers = self.call("readelf", "--program-headers", "--wide", binary).stdout
            alignments = {int(alignment, 16) for alignment in re.findall(r"^ *LOAD .* (0x\w+)$", headers, re.MULTILINE)}
            self.assertEqual({alignment % PAGE_SIZE for alignment in alignments}, {0}, binary.name)

    def test_every_case_gets_the_same_verdict_byte_for_byte(self):
        labels = sorted((SOURCE / "tests/cases").rglob("expected.json"))
        self.assertGreaterEqual(len(labels), 130)
        for label in labels:
            with self.subTest(label.parent.name):
                flags = json.loads(label.read_text()).get("args", [])
                self.check_same_output("attribute", label.parent / "input", *flags, "--json", "--explain")

    def test_every_example_gets_the_same_timeline_and_checklist(self):
        for log in sorted(EXAMPLES.glob("*/slurm-*.out")):
            for command in "timeline", "triage":
                with self.subTest(log.parent.name, command=command):
                    self.check_same_output(command, log.parent, "--json")

    def test_telemetry_gives_the_same_figures(self):
        for host in "gpu01", "gpu02", "gpu03":
            self.write_metrics("nodes", host)
        for options in ["--detector", "zscore"], ["--detector", "forest"], ["--detector", "svm"], ["--evaluate"]:
            with self.subTest(options):
                self.check_same_output("telemetry", "nodes", *options, "--all", "--json")

    def test_a_bundle_and_its_aliases_cross_between_architectures(self):
        self.call(*self.arm, "collect", INCIDENT, "-o", "raw.tar.zst")
        self.cli("verify", "raw.tar.zst")
        verdicts = []
        for name, program in ("native", [PROGRAM]), ("arm", self.arm):
            self.call(*program, "redact", "raw.tar.zst", "--map", "aliases.json", "-o", f"{name}.tar.zst")
            verdicts.append(self.cli("attribute", f"{name}.tar.zst", "--json").stdout)
        self.assertEqual(*verdicts)
