"""Checks that rulesets/model/ names no product. What is true of one product belongs in its folder under sources/."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Folders under rulesets/sources/ whose names are ordinary words.
GENERAL_SOURCES = {"ci", "containers", "frameworks", "log_services", "shell"}
# The tools, messages and settings of the sources, as far as their folders' names do not cover them.
PRODUCT_WORDS = """s?xids? cuda dcgmi? nvlink nvswitch nvml imex fabric.?manager smi rocm rccl hip xgmi torch gloo
    flight.recorder py-spy jax deepspeed megatron lightning srun sbatch sacct scontrol sinfo squeue slurmd qsub qstat
    pbsnodes bsub bhist badmin kubectl kubelet k8s emptydir docker mpirun mlx\\w* ipmitool smartctl systemctl journalctl
    ssh pythonfaulthandler""".split()


def sub_domains(rulesets: Path) -> set[str]:
    """These are values of the verdict's format, such as cuda_oom, and hold for any vendor."""
    return {name for path in rulesets.rglob("causes.yaml") for name in re.findall(r"(?m)^  (\w+):$", path.read_text())}


def lines_outside_examples(text: str) -> Iterator[tuple[int, str]]:
    """Examples quote real lines, which some product wrote."""
    example_indent = None
    for number, line in enumerate(text.splitlines(), 1):
        indent = len(line) - len(line.lstrip())
        if example_indent is not None and (indent > example_indent or not line):
            continue
        example_indent = indent if re.match(r" *(?:counter)?examples:", line) else None
        if example_indent is None:
            yield number, line


def problems(rulesets: Path) -> Iterator[str]:
    sources = {path.name for path in (rulesets / "sources").iterdir()} - GENERAL_SOURCES
    product = re.compile(f"(?<![a-z])(?:{'|'.join([*sorted(sources), *PRODUCT_WORDS])})(?![a-z])", re.IGNORECASE)
    published = re.compile(rf"(?<![\w.])(?:{'|'.join(sorted(sub_domains(rulesets)))})(?![\w.])")
    for path in sorted((rulesets / "model").rglob("*.yaml")):
        for number, line in lines_outside_examples(path.read_text()):
            named = product.search(published.sub("", line))
            if named:
                yield (f"{path.relative_to(rulesets.parent)}:{number}: '{named[0]}' is a product's word; "
                       "move this to its folder under rulesets/sources/, or use a snippet")


if __name__ == "__main__":
    sys.exit("\n".join(problems(ROOT / "rulesets")) or 0)
