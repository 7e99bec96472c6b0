"""Every command that the product prints can be pasted: it parses, has no blank, and is the job's own platform's."""

import json
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support import EXAMPLES, SOURCE, Case

SCHEDULER_PROGRAMS = {
    "slurm": {"scontrol", "sinfo", "squeue", "sacct", "sbatch", "srun", "scancel"},
    "pbs": {"pbsnodes", "qstat", "qsub"},
    "lsf": {"badmin", "bhosts", "bhist", "bsub"},
    "flux": {"flux"},
    "kubernetes": {"kubectl"},
}
NVIDIA_WORDS = re.compile(r"nvidia|dcgm|CUDA_", re.IGNORECASE)
# A word in capitals that is no variable's name or value, a mark that was not filled in, or <this>.
PLACEHOLDER = re.compile(r"(?<![\w=,$/.'\"%-])(?<!-d )[A-Z][A-Z_]{3,}(?![\w=,/.:-])|\{[a-z_]+\}|<[a-z-]+>")

TRACEBACK = 'Traceback (most recent call last):\n  File "train.py", line 1, in <module>\n'
GPU_LOST = "[Wed Mar  4 10:15:00 2026] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.\n"
JOB_HIT = ("gpu07:4121:4188 [0] NCCL INFO comm 0x55d0c0 rank 0 nranks 1 cudaDev 0 busId 3b000 - Init COMPLETE\n"
           "2026-03-04 10:15:02 [rank0]: RuntimeError: CUDA error: unspecified launch failure\n")
ECC_IN_JOB = ("{0}:4121:4188 [0] NCCL INFO comm 0x55d0c0 rank 0 nranks 1 cudaDev 0 busId 3b000 - Init COMPLETE\n"
              "[rank0]: RuntimeError: CUDA error: uncorrectable ECC error encountered\n")


def commands_in(value):
    """The commands anywhere in a JSON document."""
    if isinstance(value, dict):
        for key, member in value.items():
            if key in ("command", "collect") and isinstance(member, str):
                yield member
            elif key != "details":
                yield from commands_in(member)
    elif isinstance(value, list):
        for item in value:
            yield from commands_in(item)


def commands_of(verdict):
    return [action["command"] for action in verdict["actions"] if action["command"]]


class Commands(Case):
    def documents_on(self, folder):
        flags = []
        if (folder.parent / "expected.json").exists():
            flags = json.loads((folder.parent / "expected.json").read_text()).get("args", [])
        return [self.cli_json(command, folder, *flags) for command in ("attribute", "matrix", "triage")]

    def require_accepted(self, line):
        """`collect` and `triage` would reach for the nodes, so `collect` only plans and `triage` reads a folder."""
        words = shlex.split(line.partition(" > ")[0])[1:]
        if words == ["collect"]:
            return
        if words[0] == "collect":
            words.append("--dry-run")
        elif words[0] == "triage":
            words.append(EXAMPLES / "nvlink-signal-integrity")
        result = self.cli(*words, status=None)
        asks_scheduler = "--job" in words or "--k8s" in words
        self.assertTrue(result.returncode == 0 or (asks_scheduler and "--help" not in result.stderr),
                        f"{line}\n{result.stderr}")

    def test_every_command_over_the_labelled_cases(self):
        folders = sorted((SOURCE / "tests/cases").glob("*/*/input"))
        folders += sorted(EXAMPLES / label.stem for label in (SOURCE / "tests/examples").iterdir())
        for program in {"ssh"}.union(*SCHEDULER_PROGRAMS.values()):
            self.write(f"bin/{program}", "#!/bin/sh\nexit 1\n", 0o755)
        with ThreadPoolExecutor(2) as pool:
            outputs = list(pool.map(self.documents_on, folders))
        printed, own_by_shape, schedulers = set(), {}, set()
        for folder, documents in zip(folders, outputs):
            scheduler = documents[0]["workload"]["scheduler"]
            schedulers.add(scheduler)
            foreign = set().union(*(names for name, names in SCHEDULER_PROGRAMS.items() if name != scheduler))
            for command in commands_in(documents):
                with self.subTest(folder=folder, command=command):
                    self.assertNotRegex(command.replace(str(folder), "input"), PLACEHOLDER)
                    self.assertFalse(foreign & set(shlex.split(command)), f"the scheduler is {scheduler}")
                printed.add(command)
                for line in command.splitlines():
                    if line.startswith("gpuforensics") and " -o " not in line:
                        shape = tuple(word for word in shlex.split(line) if re.fullmatch(r"[a-z]+|--?[A-Za-z-]+", word))
                        own_by_shape.setdefault(shape, line)
        self.assertLessEqual({None, "slurm", "flux", "kubernetes"}, schedulers)
        self.assertGreater(len(own_by_shape), 8)
        for command in printed:
            parsed = subprocess.run(["sh", "-n", "-c", command], capture_output=True, text=True)
            self.assertEqual(parsed.returncode, 0, f"{command}\n{parsed.stderr}")
        for line in own_by_shape.values():
            self.require_accepted(line)

    def verdict_on(self, files, *flags):
        shutil.rmtree(self.folder / "in", ignore_errors=True)
        for name, text in files.items():
            self.write(f"in/{name}", text)
        return self.cli_json("attribute", "in", *flags)

    def test_each_scheduler_gets_its_own_commands(self):
        rows = [
            ("srun: error: gpu07: task 0: Exited with exit code 1", "train.sbatch", "slurm",
             "scontrol update nodename=gpu07 state=drain reason=gpuforensics:gpu_off_bus", "sbatch --exclude=gpu07 in/train.sbatch"),
            ("   Exit Status:        1", "train.pbs", "pbs", "pbsnodes -o -C gpuforensics:gpu_off_bus gpu07", "qsub in/train.pbs"),
            ("Exited with exit code 1.", "train.lsf", "lsf", "badmin hclose -C gpuforensics:gpu_off_bus gpu07", "bsub < in/train.lsf"),
            ("flux-job: task(s) exited with exit code 1", "train.flux", "flux",
             "flux resource drain gpu07 gpuforensics:gpu_off_bus", "flux batch --requires=-host:gpu07 in/train.flux"),
            ("", "train.sbatch", None, None, None)]
        for last_line, script, scheduler, drain, resubmit in rows:
            with self.subTest(scheduler):
                verdict = self.verdict_on({"train.log": JOB_HIT + last_line + "\n", "gpu07/dmesg.txt": GPU_LOST,
                                           script: "#!/bin/bash\nmodule load cuda\npython train.py\n"})
                by_kind = {action["kind"]: action["command"] for action in verdict["actions"]}
                self.assertEqual((verdict["workload"]["scheduler"], by_kind["drain"], by_kind["resubmit"]),
                                 (scheduler, drain, resubmit))

    def test_a_pods_name_is_not_taken_for_a_nodes(self):
        log = "".join(f"[pod/train-worker-0/main] {line}\n" for line in ECC_IN_JOB.format("train-worker-0").splitlines())
        verdict = self.verdict_on({"pods.log": log})
        self.assertEqual(verdict["workload"]["scheduler"], "kubernetes")
        self.assertEqual(commands_of(verdict),
                         ["kubectl get pod --all-namespaces -o wide --field-selector metadata.name=train-worker-0"])

    def test_the_gpu_operators_fabric_manager_is_restarted_by_its_pod(self):
        job = ("gpu07:4121:4188 [0] NCCL INFO Using network IB\n"
               "[rank0]: RuntimeError: Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized\n")
        node = {"gpu07/fabricmanager.log": "[Mar 04 2026 10:15:00] [ERROR] [tid 2210] failed to find the GPU handle\n",
                "gpu07/dmesg.txt": "[ 9.000000] NVRM: loading NVIDIA UNIX x86_64 Kernel Module  570.86.15\n"}
        restart = ("kubectl delete pod --all-namespaces -l app.kubernetes.io/component=nvidia-driver "
                   "--field-selector spec.nodeName=gpu07")
        in_pod = "".join(f"[pod/train-0/main] {line}\n" for line in job.splitlines())
        self.assertIn(restart, commands_of(self.verdict_on({"job.log": in_pod, **node})))
        self.assertNotIn("Operator", json.dumps(self.verdict_on({"job.log": job, **node})["actions"]))

    def test_the_recorded_script_is_resubmitted(self):
        record = ("JobId=8812 JobName=fit\n   JobState=FAILED Reason=NonZeroExitCode\n   Restarts=0 BatchFlag=1 ExitCode=1:0\n"
                  "   StartTime=2026-03-04T09:00:00 EndTime=2026-03-04T10:15:09\n   NodeList=gpu07\n   Command={}\n"
                  "   WorkDir=/data/my runs\n")
        for command, expected in [("/data/fit.sh", "cd '/data/my runs' && sbatch --exclude=gpu07 /data/fit.sh"),
                                  ("sbatch -N 4 fit.sh big", "cd '/data/my runs' && sbatch --exclude=gpu07 -N 4 fit.sh big"),
                                  ("sbatch --export=KEY=1 fit.sh", None), ("python", None)]:
            verdict = self.verdict_on({"slurm-8812.out": JOB_HIT, "gpu07/dmesg.txt": GPU_LOST, "job.txt": record.format(command)})
            self.assertEqual([action["command"] for action in verdict["actions"] if action["kind"] == "resubmit"], [expected])

    def test_a_job_that_completed_later_is_not_resubmitted(self):
        listing = ("JobID|State|Start|End|NodeList|ExitCode\n8812|PREEMPTED|2026-03-04T09:00:00|2026-03-04T10:00:00|gpu07|0:0\n"
                   "8812|{}|2026-03-04T11:00:00|2026-03-04T12:00:00|gpu08|0:0\n")
        verdict = self.verdict_on({"sacct.txt": listing.format("COMPLETED")})
        self.assertEqual((verdict["sub_domain"], verdict["retry"]), ("preempted", "no"))
        self.assertEqual([action["summary"] for action in verdict["actions"]], ["The job needs no new run: attempt 2 completed."])
        verdict = self.verdict_on({"sacct.txt": listing.format("PREEMPTED")})
        self.assertEqual([action["kind"] for action in verdict["actions"]], ["resubmit"])

    def test_a_follow_up_carries_the_bundle_and_the_window(self):
        self.write("logs/train.log", "2026-03-04 09:00:00 starting\n" + JOB_HIT)
        for flags, window in [(["--tz", "UTC"], "--since 2026-03-04T08:00:00Z --until 2026-03-04T11:15:00Z"),
                              ([], "--since 2026-03-03T18:00:00Z --until 2026-03-05T01:15:00Z")]:
            verdict = self.cli_json("collect", "logs", "-o", "my job.tar.zst", "--force", *flags)["verdict"]
            expected = f"gpuforensics collect 'my job.tar.zst' --via auto --nodes gpu07 {window}"
            self.assertIn(expected, commands_of(verdict))
            self.assertIn(expected, [gap["command"] for gap in verdict["gaps"]])
            self.assertIn(expected, self.cli("attribute", "my job.tar.zst").stdout)
            self.assertIn(expected, list(commands_in(self.cli_json("matrix", "my job.tar.zst"))))

    def test_a_follow_up_for_one_run_of_several_asks_no_scheduler_for_it(self):
        runs = {"run_a/train.log": JOB_HIT, "run_b/train.log": JOB_HIT.replace("03-04", "03-09").replace("4121", "5121")}
        commands = commands_of(self.verdict_on(runs, "--job", "run_a"))
        self.assertIn("gpuforensics logs in --job run_a --odd", commands)
        self.assertIn("gpuforensics collect --nodes gpu07 --since 2026-03-03T19:15:00Z --until 2026-03-05T01:15:00Z", commands)

    def test_what_is_sent_away_holds_no_local_path(self):
        self.write("logs/train.log", TRACEBACK + "ValueError: bad shape\n")
        self.write("private-project/.keep", "")
        self.cli("redact", "logs", "-o", "private-project/clean.tar.zst")
        self.assertIn("gpuforensics logs private-project/clean.tar.zst", self.cli("attribute", "private-project/clean.tar.zst").stdout)
        for words in (["attribute", "--json"], ["matrix", "--json"], ["report", "-o", "-"], ["report", "-o", "-", "--format", "html"]):
            self.assertNotIn("private-project", self.cli(*words, "private-project/clean.tar.zst").stdout)

    def test_an_amd_job_gets_no_nvidia_tool(self):
        start = "gpu07:4121:4121 [0] NCCL INFO RCCL version : 2.20.5-HEAD:a1b2c3d\n"
        for ending in ["[rank0]: RuntimeError: HIP error: an illegal memory access was encountered",
                       "[rank0]: RuntimeError: CUDA error: uncorrectable ECC error encountered",
                       "[rank0]: RuntimeError: CUDA driver version is insufficient for CUDA runtime version",
                       "[rank0]: RuntimeError: CUDA error: invalid device ordinal",
                       "srun: error: Node failure on gpu07"]:
            with self.subTest(ending):
                verdict = self.verdict_on({"train.log": start + ending + "\n"})
                self.assertNotEqual(verdict["actions"], [])
                advice = [verdict["actions"], verdict["gaps"], [each["decided_by"] for each in verdict["candidates"]],
                          list(commands_in(self.cli_json("matrix", "in")))]
                self.assertNotRegex(json.dumps(advice), NVIDIA_WORDS)
                self.assertNotRegex(self.cli("report", "in", "-o", "-").stdout, "nvidia-|dcgmi")

    def test_a_site_adds_a_scheduler_as_the_manual_says(self):
        manual = (SOURCE / "docs/advice.md").read_text()
        self.write("grid/grid.yaml", re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
        verdict = self.verdict_on({"fit.o8812": JOB_HIT, "gpu07/dmesg.txt": GPU_LOST}, "--rules", "grid")
        self.assertEqual(commands_of(verdict)[0], "qmod -d '*@gpu07'")

    def test_a_sites_step_has_a_command_for_each_scheduler(self):
        self.write("rules/drain.yaml", "remedies:\n  drain:\n    - {kind: drain, needs: exclude, summary: Out., "
                   "command: 'take-out {exclude}', kubernetes: 'kubectl drain {exclude}'}\n")
        in_pod = "".join(f"[pod/train-0/main] {line}\n" for line in JOB_HIT.splitlines())
        for log, expected in [(JOB_HIT, "take-out gpu07"), (in_pod, "kubectl drain gpu07")]:
            self.assertEqual(commands_of(self.verdict_on({"job.log": log, "gpu07/dmesg.txt": GPU_LOST}, "--rules", "rules"))[0], expected)
