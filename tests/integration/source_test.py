"""A build from a git URL, by the commands in docs/install.md. `./dev clone` runs it, since it takes minutes."""

import re
import shutil
import subprocess

from installed import ORDINARY_USER, Installed
from support import SOURCE


class FromSource(Installed):
    def test_the_last_commit_builds_installs_and_runs_without_its_source(self):
        (commands,) = re.findall(r"```sh build\n(git clone URL .*?)```", (SOURCE / "docs/install.md").read_text(), re.DOTALL)
        # Optimising would double the time, and the other tests run an optimised build.
        environment = {**self.environment, "CMAKE_BUILD_TYPE": "None"}
        subprocess.run(["sh", "-ec", commands.replace("URL", SOURCE.as_uri())], cwd=self.folder, env=environment, check=True)
        shutil.rmtree(self.folder / "gpuforensics")
        self.check_manuals(".local/share")
        self.check_main_job([".local/bin/gpuforensics"], ".local/share", **ORDINARY_USER)
