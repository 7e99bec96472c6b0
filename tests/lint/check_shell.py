"""Runs shellcheck on every shell script, and on the shell inside the YAML files of matrices/ and examples/."""
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
PROBE_HELPERS = ROOT / "matrices/collect/helpers.sh"
SHELL_KEYS = {"run", "command", "commands"}
SHEBANG = re.compile(rb"#!.*\b(ba)?sh\b")
# What the product fills in before it runs or prints a command, such as {host}. Not ${host}, nor awk's {print}.
PLACEHOLDER = re.compile(r"(?<![$'])\{[a-z_]+\}")


def project_files() -> list[Path]:
    listing = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!tests/cases"],
                                      cwd=ROOT, text=True)
    return [Path(name) for name in listing.split("\0") if (ROOT / name).is_file()]


def is_script(path: Path) -> bool:
    return path.suffix in (".sh", ".sbatch") or SHEBANG.match((ROOT / path).read_bytes()) is not None


def shell_in(node: yaml.Node, is_shell: bool = False) -> Iterator[yaml.ScalarNode]:
    if isinstance(node, yaml.ScalarNode) and is_shell:
        yield node
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from shell_in(item, is_shell)
    elif isinstance(node, yaml.MappingNode):
        fields = {key.value: value for key, value in node.value}
        # In a Kubernetes container, `command` is a list of words, and the script of `sh -c` is in `args`.
        if "image" in fields:
            if "args" in fields and "command" in fields and fields["command"].value[-1].value == "-c":
                yield fields["args"].value[0]
            return
        for key, value in fields.items():
            yield from shell_in(value, is_shell or key in SHELL_KEYS)


def probe_preamble() -> str:
    """One line that gives a probe its helpers, and the variables which their opening comment lists."""
    listed = re.findall(r"^#   ((?:\$\w+,? )+)", PROBE_HELPERS.read_text(), re.MULTILINE)
    variables = re.findall(r"\w+", "".join(listed))
    return f". {PROBE_HELPERS}; read -r {' '.join(variables)}; export {' '.join(variables)}"


def write_snippets(path: Path, folder: Path) -> Iterator[Path]:
    """Each snippet becomes a script in which it has the same line numbers as in the YAML file."""
    text = (ROOT / path).read_text()
    are_probes = re.search(r"^probes:", text, re.MULTILINE) is not None
    for document in yaml.compose_all(text):  # type: ignore[no-untyped-call]
        for snippet in shell_in(document):
            first_line = snippet.start_mark.line + (1 if snippet.style in ("|", ">") else 0)
            script = folder / f"{path} (script at {first_line + 1})"
            script.parent.mkdir(parents=True, exist_ok=True)
            script.write_text((probe_preamble() if are_probes else "") + "\n" * first_line +
                              (snippet.value if are_probes else PLACEHOLDER.sub("word", snippet.value)) + "\n")
            yield script.relative_to(folder)


def passes(scripts: set[Path], folder: Path, *options: str) -> bool:
    return subprocess.call(["shellcheck", "--external-sources", *options, *sorted(scripts)], cwd=folder) == 0


def main() -> int:
    files = project_files()
    scripts = {path for path in files if is_script(path)}
    # These run on every node, whatever shell it has.
    portable = {path for path in scripts if path.is_relative_to("matrices/collect")}
    results = [passes(scripts - portable, ROOT), passes(portable, ROOT, "--shell=sh")]
    with tempfile.TemporaryDirectory() as folder:
        snippets = {snippet for path in files if path.parts[0] in ("matrices", "examples") and path.suffix == ".yaml"
                    for snippet in write_snippets(path, Path(folder))}
        results.append(passes(snippets, Path(folder), "--shell=sh"))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
