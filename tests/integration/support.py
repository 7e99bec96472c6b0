"""What the integration tests share. BUILD names the build folder."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", SOURCE / "build"))
PROGRAM = BUILD / "gpuforensics"
EXAMPLES = SOURCE / "examples"
INCIDENT = EXAMPLES / "nvlink-signal-integrity"

# Markup of every kind that the product writes, for a job to print.
MARKUP = ("</script><img src=x onerror=\"document.title='run'\"> ]]> {{data}} ``` | [link](page) ![image](x) "
          "**bold** @someone \x1b[31m \x07 $(touch run)")


def needs(*programs):
    """Skips a test that lacks a program, unless every test is required to run."""
    missing = [program for program in programs if not shutil.which(program)]
    required = os.environ.get("GPUFORENSICS_REQUIRE_SERVICES") == "1"
    return unittest.skipIf(missing and not required, f"{', '.join(missing)} is not installed")


def validate(document, name=None):
    """Raises unless `document` fits the schema that it declares, or else the one called `name`."""
    import jsonschema

    path = SOURCE / "schemas" / f"{name or document['schema'].split('/')[0].split('.')[1]}.schema.json"
    schema = json.loads(path.read_text())
    resolver = jsonschema.RefResolver(path.as_uri(), schema)
    jsonschema.Draft202012Validator(schema, resolver=resolver).validate(document)


class Case(unittest.TestCase):
    """Each test runs its commands in an empty folder, with the built program first in PATH."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {**os.environ, "PATH": f"{self.folder}/bin:{BUILD}:{os.environ['PATH']}",
                            "HOME": folder.name, "no_proxy": "127.0.0.1"}

    def call(self, *command, status=0, **options):
        result = subprocess.run([str(word) for word in command], cwd=self.folder, env=self.environment,
                                capture_output=True, text=True, timeout=600, **options)
        if status is not None:
            self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def cli(self, *arguments, **options):
        return self.call(PROGRAM, *arguments, **options)

    def cli_json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def write_log_with_markup(self):
        self.write("logs/<b>rank0.log", f"before {MARKUP}\n[rank0]: Traceback (most recent call last):\n"
                   f"[rank0]:   File \"train.py\", line 1, in <module>\n[rank0]: ValueError: {MARKUP}\nafter\n")
        return "logs"

    def write_metrics(self, name, host):
        """Synthetic samples of four GPUs, ten seconds apart, as nvidia-smi prints them in a loop."""
        rows = [f"2026/03/04 {tick // 360:02}:{tick // 6 % 60:02}:{tick % 6}0.000, {gpu}, {60 + (tick * 7 + gpu) % 5}, "
                f"{600 + (tick * 3 + gpu) % 20} W, 98 %, 1980 MHz" for tick in range(800) for gpu in range(4)]
        heading = "timestamp, index, temperature.gpu, power.draw [W], utilization.gpu [%], clocks.current.sm [MHz]"
        return self.write(f"{name}/{host}/metrics.csv", "\n".join([heading, *rows, ""]))
