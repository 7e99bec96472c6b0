#!/usr/bin/env python3
"""Run each command on a synthetic input and on one ten times as large, and print the ratio of their CPU times.

Each input grows in one way only. It needs gpuforensics and simulate on the PATH, and exits 1 if a ratio is past 12.
"""
import argparse
import datetime
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import many_jobs

GROWTH = 10
WORST_RATIO = 12
START = datetime.datetime(2026, 3, 1)
SACCT_HEADING = "JobID|JobName|State|ExitCode|Start|End|NodeList\n"
COMMANDS = {
    "attribute": ["attribute", "--json"],
    "jobs": ["jobs", "--json"],
    "timeline": ["timeline", "--json"],
    "logs": ["logs"],
    "report": ["report", "-o", "out/report.html"],
    "collect": ["collect", "-o", "out/bundle.tar.zst"],
    "redact": ["redact", "-o", "out/sanitized.tar.zst"],
}


def at(seconds: float, form: str = "%Y-%m-%dT%H:%M:%S") -> str:
    return (START + datetime.timedelta(seconds=seconds)).strftime(form)


def word(number: int) -> str:
    """Spell a number in letters, since messages that differ only in digits count as one."""
    return f"{number:06}".translate(str.maketrans("0123456789", "bakedfoilu"))


def write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))


def progress(start: float, steps: int, prefix: str = "") -> list[str]:
    return [f"{prefix}{at(start + step, '%Y-%m-%d %H:%M:%S')},000 INFO step {step}/100000 loss=2.5\n"
            for step in range(1, steps + 1)]


def traceback(error: str, rank: int = 0, function: str = "train") -> list[str]:
    return [f"[rank{rank}]: {line}\n" for line in (
        "Traceback (most recent call last):", f'  File "/srv/fit.py", line 9, in {function}', "    step()", error)]


def nccl_init(host: str, rank: int, ranks: int, comm: int = 0) -> str:
    return (f"{host}:{5000 + rank}:{5000 + rank} [{rank % 8}] NCCL INFO comm 0x55aa{comm:06x} rank {rank} nranks {ranks} "
            f"cudaDev {rank % 8} nvmlDev {rank % 8} busId {rank % 8 + 1}a000 commId 0x{0xabc000 + comm:x} - Init COMPLETE\n")


def xid(host: str, seconds: float) -> str:
    return f"{at(seconds)}+0000 {host} kernel: NVRM: Xid (PCI:0000:1a:00): 79, pid=5000, GPU has fallen off the bus.\n"


def simulate(folder: Path, *settings: str) -> None:
    subprocess.run(["simulate", str(folder), *settings], check=True, stdout=subprocess.DEVNULL)


def requeues(folder: Path, count: int) -> None:
    """One job on 64 nodes, which an Xid on one of them ends each time."""
    write(folder / "sacct.txt", [SACCT_HEADING] + [
        f"77|fit|NODE_FAIL|1:0|{at(3600 * i)}|{at(3600 * i + 3000)}|gpu[00-63]\n" for i in range(count)])
    for node in range(64):
        write(folder / f"gpu{node:02}/journal.log", (xid(f"gpu{node:02}", 3600 * i + 2990) for i in range(node, count, 64)))


def runs(folder: Path, count: int) -> None:
    """One log to which each run of 8 ranks appended."""
    lines: list[str] = []
    for run in range(count):
        lines += (nccl_init("gpu01", rank, 8, run) for rank in range(8))
        lines += progress(600 * run, 20, "[rank0]: ")
        lines += traceback("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.", run % 8)
        lines.append(f"E{at(600 * run + 30, '%m%d %H:%M:%S')}.000000 4000 torch/distributed/elastic/multiprocessing/api.py:869] "
                     f"failed (exitcode: 1) local_rank: {run % 8} (pid: {5000 + run % 8}) of binary: /usr/bin/python\n")
    write(folder / "fit.log", lines)


def restarts(folder: Path, count: int) -> None:
    """A folder for each of torchrun's attempts, with a file for each of 8 ranks, and the node's journal."""
    for attempt in range(count):
        for rank in range(8):
            write(folder / f"none_x1/attempt_{attempt}/{rank}/stderr.log", [
                nccl_init("gpu01", rank, 8, attempt), *progress(600 * attempt, 5, f"[rank{rank}]: "),
                *traceback("RuntimeError: CUDA error: unspecified launch failure", rank)])
    write(folder / "gpu01/journal.log", (xid("gpu01", 600 * attempt + 6) for attempt in range(count)))


def jobs(folder: Path, count: int) -> None:
    """Jobs with a stdout and a stderr each, one listing of them all, and the journals of their 64 nodes."""
    folder.mkdir()
    rows = [SACCT_HEADING]
    for job in range(count):
        many_jobs.write_job(folder, job, START + datetime.timedelta(seconds=600 * job), 20, True)
        rows.append(f"{many_jobs.FIRST_ID + job}|fit|FAILED|1:0|{at(600 * job)}|{at(600 * job + 310)}|gpu{job % 64:02}\n")
    write(folder / "sacct.txt", rows)
    for node in range(64):
        write(folder / f"gpu{node:02}/journal.log", (xid(f"gpu{node:02}", 600 * job + 290) for job in range(node, count, 64)))


def ranks(folder: Path, count: int) -> None:
    simulate(folder, "fault=rank_stalled", f"ranks={count}", "steps=2", "node_evidence=0", "layout=merged")


def hosts(folder: Path, count: int) -> None:
    """Hosts of 8 ranks each, with all of their own evidence."""
    simulate(folder, "fault=gpu_off_bus", f"ranks={8 * count}", "steps=2")


def failed_hosts(folder: Path, count: int) -> None:
    """Each host has an Xid, and its rank an error."""
    lines = [nccl_init(f"gpu{rank:05}", rank, count) for rank in range(count)] + progress(0, 20, "[rank0]: ")
    for rank in range(count):
        lines += traceback("RuntimeError: CUDA error: unspecified launch failure", rank)
        write(folder / f"gpu{rank:05}/journal.log", [xid(f"gpu{rank:05}", 21)])
    write(folder / "fit.log", lines)


def listed_hosts(folder: Path, count: int) -> None:
    """Hosts that only the scheduler names."""
    write(folder / "sacct.txt", [SACCT_HEADING, f"77|fit|FAILED|1:0|{at(0)}|{at(3000)}|n[1-{count}]\n"])


def printed_host_lists(folder: Path, count: int) -> None:
    """Each host prints the list of them all into a file of its own."""
    for rank in range(count):
        write(folder / f"rank{rank}.log", [f"SLURM_JOB_NODELIST=orca[00000-{count - 1:05}]\n",
                                           nccl_init(f"orca{rank:05}", rank, count), *progress(0, 3)])


def boots(folder: Path, count: int) -> None:
    lines: list[str] = []
    for boot in range(count):
        lines.append(f"{at(3600 * boot)}+0000 gpu01 kernel: [    0.000000] Linux version 6.8.0-45-generic (gcc 13.2.0) #45 SMP\n")
        lines.append(xid("gpu01", 3600 * boot + 900).replace("kernel: ", "kernel: [  900.000000] "))
    write(folder / "gpu01/journal.log", lines)
    write(folder / "fit.log", [nccl_init("gpu01", 0, 1), *progress(3600 * (count - 1) + 870, 29),
                               *traceback("RuntimeError: CUDA error: unspecified launch failure")])


def process_groups(folder: Path, count: int) -> None:
    """Pairs of ranks, each with a group of its own in which it times out."""
    lines = progress(0, 20, "[rank0]: ")
    for rank in range(2 * count):
        head = (f"[rank{rank}]:[E301 00:10:21.000000000 ProcessGroupNCCL.cpp:616] "
                f"[PG ID 1 PG GUID {1 + rank // 2} Rank {rank % 2}] ")
        lines.append(head + "Watchdog caught collective operation timeout: WorkNCCL(SeqNum=40, OpType=ALLREDUCE, NumelIn=8, "
                     "NumelOut=8, Timeout(ms)=600000) ran for 600010 milliseconds before timing out.\n")
        lines.append(head + "Exception (either an error or timeout) detected by watchdog at work: 40, last enqueued NCCL "
                     "work: 40, last completed NCCL work: 39.\n")
    write(folder / "fit.log", lines)


def communicators(folder: Path, count: int) -> None:
    """Eight ranks that make many communicators and trace a collective on each."""
    lines: list[str] = []
    for comm in range(count):
        for rank in range(8):
            lines.append(nccl_init("gpu01", rank, 8, comm))
            lines.append(f"gpu01:{5000 + rank}:{5000 + rank} [{rank}] NCCL INFO AllReduce: opCount 0 sendbuff 0x7f00 recvbuff "
                         f"0x7f00 count 8 datatype 7 op 0 root 0 comm 0x55aa{comm:06x} [nranks=8] stream 0x5600\n")
    lines.append("[rank1]:[E301 00:10:21.000000000 ProcessGroupNCCL.cpp:616] [Rank 1] Watchdog caught collective operation "
                 "timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE, NumelIn=8, NumelOut=8, Timeout(ms)=600000) ran for 600010 "
                 "milliseconds before timing out.\n")
    write(folder / "fit.log", lines)


def distinct_errors(folder: Path, count: int) -> None:
    """Each rank dies of an error of its own."""
    write(folder / "fit.log", progress(0, 20, "[rank0]: ") + [
        line for rank in range(count) for line in traceback(f"KeyError: '{word(rank)}'", rank, word(rank))])


def tracebacks(folder: Path, count: int) -> None:
    """Eight ranks that survive an error at every step."""
    lines: list[str] = []
    for step in range(count):
        lines += traceback(f"OSError: cannot read {word(step)}", step % 8)
        lines.append(f"[rank{step % 8}]: {at(step, '%Y-%m-%d %H:%M:%S')},000 INFO step {step}/100000 loss=2.5\n")
    write(folder / "fit.log", lines)


def files(folder: Path, count: int) -> None:
    """A file for each rank."""
    simulate(folder, "fault=rank_stalled", f"ranks={count}", "steps=2", "node_evidence=0", "layout=per_rank")


def dumps(folder: Path, count: int) -> None:
    """A Flight Recorder dump from each rank, in the world and in a group of 8. Rank 3 is a collective behind."""
    for rank in range(count):
        first = rank - rank % 8
        config = {"0": {"name": "0", "desc": "default_pg", "ranks": "[]"},
                  str(1 + rank // 8): {"name": str(1 + rank // 8), "desc": "tp", "ranks": str(list(range(first, first + 8)))}}
        entries = [{"record_id": seq, "pg_id": int(name != "0"), "process_group": [name, group["desc"]], "collective_seq_id": seq,
                    "p2p_seq_id": 0, "op_id": seq, "profiling_name": "nccl:all_reduce", "input_sizes": [[8]],
                    "output_sizes": [[8]], "state": "completed" if seq < 3 else "scheduled", "retired": seq < 3,
                    "time_created_ns": 1772323200 * 10**9 + seq, "is_p2p": False}
                   for seq in range(1, 3 if rank == 3 else 4) for name, group in config.items()]
        write(folder / f"nccl_trace_rank_{rank}.json", [json.dumps({"version": "2.4", "pg_config": config, "entries": entries})])


def learned_values(folder: Path, count: int) -> None:
    """Lines that each name another user, address, folder and token."""
    write(folder / "fit.log", progress(0, 20) + [
        f"{at(30, '%Y-%m-%d %H:%M:%S')},000 INFO user={word(i)} from 10.{i >> 16}.{i >> 8 & 255}.{i & 255} reads "
        f"/data/{word(i)}set/train.bin token=hf_{word(i)}Q7{word(i * 7 % 999983).upper()}x9{word(i)}Zk4Lm8Np2Rs6\n"
        for i in range(count)])


def size(folder: Path, megabytes: int) -> None:
    simulate(folder, "fault=rank_stalled", "ranks=64", "chatty=1", "traces=1", f"size={megabytes}M")


@dataclass(frozen=True)
class Case:
    generate: Callable[[Path, int], None]
    usual: int
    #: Given to every command but `jobs`.
    flags: tuple[str, ...] = ()


CASES = {case.generate.__name__: case for case in (
    Case(requeues, 64), Case(runs, 100), Case(restarts, 40),
    Case(jobs, 250, ("--job", str(many_jobs.FIRST_ID + 1))), Case(ranks, 1024),
    Case(hosts, 64), Case(failed_hosts, 256), Case(listed_hosts, 5000), Case(printed_host_lists, 256),
    Case(boots, 200), Case(process_groups, 512),
    Case(communicators, 500), Case(distinct_errors, 512), Case(tracebacks, 2000), Case(files, 512), Case(dumps, 512),
    Case(learned_values, 1000), Case(size, 10))}


def cpu_seconds(arguments: list[str], work: Path) -> float:
    shutil.rmtree(work / "out", ignore_errors=True)
    (work / "out").mkdir()
    with (work / "errors").open("w+") as errors:
        process = subprocess.Popen(["gpuforensics", *arguments], cwd=work, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            errors.seek(0)
            sys.exit(f"gpuforensics {' '.join(arguments)} failed:\n{errors.read()}")
    return float(usage.ru_utime + usage.ru_stime)


def measure(name: str, commands: list[str], repeats: int, work: Path) -> list[tuple[float, float]]:
    """Return each command's least CPU time on the usual input and on the large one."""
    case = CASES[name]
    folders = {f"{name}-{count}": count for count in (case.usual, case.usual * GROWTH)}
    for folder, count in folders.items():
        if not (work / folder).exists():
            case.generate(work / folder, count)
    times = []
    for command in commands:
        arguments = COMMANDS[command] + ([] if command == "jobs" else list(case.flags))
        rounds = [[cpu_seconds([*arguments, folder], work) for folder in folders] for _ in range(repeats)]
        times.append((min(usual for usual, _ in rounds), min(large for _, large in rounds)))
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)} (default: all)")
    parser.add_argument("--commands", type=lambda text: text.split(","), default=list(COMMANDS), metavar="COMMAND,...")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each, of which the fastest counts")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs there, and use those it has")
    args = parser.parse_args()
    if unknown := [name for name in args.cases if name not in CASES] + [name for name in args.commands if name not in COMMANDS]:
        parser.error(f"there is no case or command '{unknown[0]}'")
    print(f"{'CPU at ten times the size':<30}" + "".join(f"{command:>15}" for command in args.commands))
    worst = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.keep or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        for name in args.cases or CASES:
            times = measure(name, args.commands, args.repeats, work)
            worst = max(worst, *(large / usual for usual, large in times))
            label = f"{name}, {CASES[name].usual * GROWTH:,}"
            print(f"{label:<30}" + "".join(f"{large:7.2f} s{large / usual:5.1f}x" for usual, large in times), flush=True)
    return int(worst > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
