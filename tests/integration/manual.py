"""Reads the README, docs/ and man/: their headings, links and examples. CONTRIBUTING.md describes the notation."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from support import SOURCE

MAN_PAGES = sorted(SOURCE.glob("man/man?/*.md"))
GUIDES = [SOURCE / "README.md", SOURCE / "examples/README.md", *sorted(SOURCE.glob("docs/*.md"))]
PAGES = [*MAN_PAGES, *GUIDES, SOURCE / "CHANGELOG.md", SOURCE / "CONTRIBUTING.md", SOURCE / "man/README.md",
         *sorted(SOURCE.glob("tests/*/README.md"))]
BLOCK = re.compile(r"^```(.*)\n((?:.*\n)*?)```$", re.M)


@dataclass
class Step:
    """A command of an example, with what the page says that it does."""

    command: str
    status: int = 0
    # None if the page does not show the output.
    shown: list[str] | None = None


@dataclass
class Examples:
    steps: list[Step] = field(default_factory=list)
    # The commands that need a cluster, or that build the program.
    not_run: list[str] = field(default_factory=list)


def steps_of_console(text: str) -> list[Step]:
    """Commands follow "$ ", and indented lines go on with one that is not complete. The rest is their output."""
    steps: list[Step] = []
    for command, output in re.findall(r"^\$ (.*\n(?:(?<=\\\n).*\n(?: {4}.*\n)*)?)((?:(?!\$ ).*\n)*)", text, re.M):
        if command == "echo $?\n":
            steps[-1].status = int(output)
        else:
            steps.append(Step(command, shown=output.splitlines()))
    return steps


def examples_of(page: Path) -> Examples:
    examples = Examples()
    for language, text in BLOCK.findall(page.read_text()):
        saved_as = re.match(r"# (\S+\.\w+)\n", text)
        if language == "console":
            examples.steps += steps_of_console(text)
        elif language == "sh":
            examples.steps += [Step(command) for command in re.findall(r"(?:.*\\\n)*.+\n", text)]
        elif language in ("sh cluster", "sh build"):
            examples.not_run.append(text)
        elif saved_as:
            examples.steps.append(Step(f"mkdir -p {Path(saved_as[1]).parent} && cat >{saved_as[1]} <<'END'\n{text}END\n"))
    return examples


def is_shown(shown: list[str], output: str) -> bool:
    """Whether `output` is what the page shows, where "..." stands for any text, also for many lines or none."""
    text = "".join(line + "\n" for line in shown).replace("...\n", "...")
    return re.fullmatch(".*".join(map(re.escape, text.split("..."))), output, re.S) is not None


def prose_of(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def local_links_of(page: Path) -> list[str]:
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)) if "://" not in target]
