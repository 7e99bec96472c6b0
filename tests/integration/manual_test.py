"""The manual is true: its examples do what it shows, its links lead somewhere, and its lists are whole."""

import json
import re
import shlex
import shutil
import socket
import subprocess

from manual import GUIDES, MAN_PAGES, PAGES, anchors_of, examples_of, is_shown, local_links_of, prose_of
from support import EXAMPLES, SOURCE, Case, needs

MAIN_PAGE = SOURCE / "man/man1/gpuforensics.md"
# Any other page starts with the logs/ and incident.tar.zst that the main page makes.
SELF_CONTAINED = [MAIN_PAGE, SOURCE / "README.md", SOURCE / "docs/new-source.md"]
SERVER = "127.0.0.1:8642"


def free_address():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return "%s:%d" % listener.getsockname()


def invocations_in(script):
    """The arguments of each gpuforensics command in some lines of shell."""
    for line in script.replace("\\\n", " ").splitlines():
        if found := re.search(r"(?:^|[ (])gpuforensics (.*)", re.sub(r'"\$\((.*)\)"', r"\1", line)):
            lexer = shlex.shlex(found[1], posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            words = [*lexer, ";"]
            yield words[:next(i for i, word in enumerate(words) if word in ("|", "||", "&&", "&", ">", ">>", ";"))]


@needs("curl", "jq", "man", "openssl", "zstd")
class Examples(Case):
    """Each page's commands run in one shell, in the page's order, beside a copy of examples/."""

    def follow(self, page):
        steps = examples_of(page).steps
        if page not in SELF_CONTAINED:
            steps = examples_of(MAIN_PAGE).steps[:2] + steps
        shutil.copytree(EXAMPLES, self.folder / "examples")
        # An example that lacks its "cluster" mark must fail here, and not reach for a real cluster.
        for program in "ssh", "srun", "scontrol", "squeue", "sacct", "kubectl", "qstat", "bjobs":
            self.write(f"bin/{program}", "#!/bin/sh\nexit 1\n", 0o755)
        self.environment.update(TZ="UTC", MANWIDTH="120", XDG_CONFIG_HOME=str(self.folder))
        # A NUL parts each command's output from its exit status, and that from the next command's output.
        script = "exec 2>&1; set -o pipefail; trap 'kill $(jobs -p) 2>/dev/null; chmod -R u+w ~' EXIT\n"
        script += "".join(f"{step.command}printf '\\0%s\\0' $?\n" for step in steps)
        results = self.call("bash", "-c", script.replace(SERVER, free_address()), stdin=subprocess.DEVNULL).stdout.split("\0")
        self.assertEqual(len(results), 2 * len(steps) + 1, results[-1])
        for step, output, status in zip(steps, results[0::2], results[1::2]):
            with self.subTest(step.command.strip()):
                self.assertEqual(int(status), step.status, output)
                if step.shown is not None and not is_shown(step.shown, output):
                    self.fail("The page shows:\n%s\nbut the output is:\n%s" % ("\n".join(step.shown), output))


for each in MAN_PAGES + GUIDES:
    if examples_of(each).steps:
        name = re.sub(r"\W", "_", str(each.relative_to(SOURCE).with_suffix("")))
        setattr(Examples, f"test_{name}", lambda self, page=each: self.follow(page))


class ExitStatuses(Case):
    def test_input_that_gives_no_verdict_is_status_2(self):
        self.write("unknown.txt", "hello\n")
        for job in 8811, 8812:
            self.write(f"two-jobs/slurm-{job}.out", "torch.OutOfMemoryError: CUDA out of memory.\n")
        for command in "collect", "attribute", "timeline", "logs", "matrix", "triage", "diff", "stack --check", "redact", "report -o -":
            for name in "absent", "unknown.txt", "two-jobs":
                with self.subTest(command=command, input=name):
                    self.cli(*command.split(), name, status=2)


class Formats(Case):
    """A section 5 page names all that the program accepts or prints."""

    def check_named(self, page, names):
        code = " ".join(re.findall(r"`[^`]+`", prose_of(SOURCE / f"man/man5/gpuforensics-{page}.md")))
        self.assertGreater(len(names), 1)
        self.assertEqual(set(names) - set(re.findall(r"\w+", code)), set())

    def check_choices(self, page, command, texts):
        """Each text has the word "qqq" in place of a key or value, so the program's error lists the right ones."""
        for text in texts:
            with self.subTest(text):
                error = self.cli(*command, self.write("file.yaml", text), status=2).stderr
                self.check_named(page, re.split(r", | or ", re.search(r"Use (?:one of: )?(.*)\.", " ".join(error.split()))[1]))

    def test_rules(self):
        kind = "kinds: [{id: a, role: fault, says: a, %s}]"
        rule = "rules: [{id: a, why: a, stage: early, when: {role: fault}, %s}]"
        self.check_choices("rules", ["rules", "list", "--rules"], [
            "qqq: 1", "prefixes: [{id: a, qqq: 1}]", "propagation: [{id: a, qqq: 1}]", "causes: {a: {qqq: 1}}",
            "remedies: {a: [{kind: a, qqq: 1}]}", "tables: {a: {qqq: 1}}",
            *(kind % text for text in ("qqq: 1", "weight: qqq", "mechanism: qqq", "blames: qqq", "speaker: qqq")),
            *(rule % text for text in ("qqq: 1", "then: qqq", "then: {qqq: 1}", "then: keep, given: {qqq: 1}"))])
        built_in = "".join(path.read_text() for path in SOURCE.glob("rulesets/**/*.yaml"))
        self.check_named("rules", re.findall(r"^ +class: (\w+)$", built_in, re.M))

    def test_config(self):
        self.check_choices("config", ["collect", "--local", "--dry-run", "--config"], ["{version: 1, qqq: 1}", "{version: 1, loki: {qqq: 1}}"])

    def test_remediation(self):
        self.check_choices("remediation", ["remediate", "--policy"], [
            "{version: 1, %s}" % text for text in ("qqq: 1", "breaker: {qqq: 1}", "commands: {qqq: 1}", "rules: [{qqq: 1}]")])

    def test_verdict(self):
        schema = json.loads((SOURCE / "schemas/verdict.schema.json").read_text())
        self.check_named("verdict", [*schema["properties"].keys() - {"schema"}, *schema["$defs"]["finding"]["properties"]])
        self.check_named("verdict", re.findall(r"^  (\w+):$", (SOURCE / "rulesets/model/causes.yaml").read_text(), re.M))


class Pages(Case):
    def check_usage(self, arguments):
        """With --help, the program checks the command and each value but runs nothing. It lets unknown flags pass."""
        text = self.cli(*arguments, "--help").stdout
        known = re.findall(r"--?[\w-]+", " ".join(re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)", text, re.M)))
        required = re.findall(r" (--?[\w-]+) [A-Z]", re.search(r"^Usage: .*", text, re.M)[0])
        given = {word.split("=")[0] for word in arguments if re.fullmatch(r"--?[a-zA-Z][\w-]*(=.*)?", word)}
        self.assertLessEqual(given, set(known))
        self.assertLessEqual(set(required), given)

    def test_commands_that_cannot_run_here_parse(self):
        for page in PAGES:
            for script in examples_of(page).not_run:
                with self.subTest(page=page.name, script=script):
                    self.call("bash", "-n", input=script)
                    for arguments in invocations_in(script):
                        self.check_usage(arguments)

    def test_a_wrong_command_does_not_parse(self):
        for line in "colect --job 1", "collect --jbo 1", "collect --via pigeon", "isolate --nodes a", "collect --fanout many":
            (arguments,) = invocations_in(f"gpuforensics {line} | cat")
            self.assertRaises(AssertionError, self.check_usage, arguments)

    def test_links_lead_to_a_file_and_a_heading(self):
        for page in PAGES:
            for link in local_links_of(page):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_indexes_list_every_page(self):
        for index, pages in [(SOURCE / "README.md", SOURCE.glob("docs/*.md")), (SOURCE / "man/README.md", MAN_PAGES)]:
            self.assertLessEqual({str(page.relative_to(index.parent)) for page in pages}, set(local_links_of(index)))

    def test_each_man_page_has_its_sections_in_order(self):
        for page in MAN_PAGES:
            with self.subTest(page.name):
                text = page.read_text()
                sections = re.findall(r"^# ([A-Z' ]+)$", text, re.M)
                self.assertTrue(text.startswith(f"# NAME\n\n{page.stem} - "))
                self.assertEqual(sections[:3] + sections[-1:], ["NAME", "DESCRIPTION", "EXAMPLES", "SEE ALSO"])
                self.assertEqual("EXIT STATUS" in sections, page.parent.name == "man1")
