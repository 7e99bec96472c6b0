"""Help, man pages and completions."""

import re

from support import BUILD, INCIDENT, Case, needs

SHARE = BUILD / "share"


class Help(Case):
    def test_commands_are_grouped_and_no_arguments_shows_them(self):
        text = self.cli("--help").stdout
        self.assertEqual(re.findall(r"^(\w+):$", text, re.M), ["Capture", "Diagnose", "Share", "Act", "Extend", "Examples", "Options"])
        self.assertEqual(self.cli(status=2).stdout, text)
        self.assertEqual(self.cli("help", "rules", "show").stdout, self.cli("rules", "show", "-h").stdout)

    def test_a_mistake_gets_a_suggestion(self):
        for arguments, meant in [(["atribute"], "'attribute'"), (["rules", "lsit"], "'list'"), (["attribute", "--jsno"], "'--json'"),
                                 (["attribute", "x", "--fail-no=job"], "'--fail-on'"), (["--verison"], "'--version'"),
                                 ([INCIDENT], f"'gpuforensics attribute {INCIDENT}'")]:
            self.assertIn(f"Did you mean {meant}?", self.cli(*arguments, status=2).stderr)

    def test_the_version_includes_the_rules(self):
        ruleset = self.cli_json("rules", "list")["ruleset"]
        self.assertIn(f"ruleset {ruleset['version']} (sha256 {ruleset['sha256']})", self.cli("--version").stdout)

    @needs("mandoc")
    def test_each_command_has_a_sound_man_page_with_its_flags(self):
        self.cli("manuals", ".")
        self.call("mandoc", "-Tlint", "-Werror", *self.folder.glob("man/man?/*"))
        commands = [[]]
        for command in commands:
            text = self.cli(*command, "--help").stdout
            commands += [[*command, name] for name in re.findall(r"^  ([a-z]+)  ", text, re.M)]
            manual = self.read(f"man/man1/{'-'.join(['gpuforensics', *command])}.1").replace("\\-", "-")
            options = manual[manual.index(".SH OPTIONS"):]
            for flag in re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M):
                self.assertIn(flag, options)
        self.assertEqual(len(commands), len(list(self.folder.glob("man/man1/*"))))

    def test_help_has_the_summary_description_and_examples_of_the_page_as_plain_text(self):
        text = self.cli("jobs", "--help").stdout
        self.assertTrue(text.startswith("List every job in a folder of logs, with how it ended and why.\n"))
        self.assertIn("\n\nThe JOB column is what '--job' takes", text)
        self.assertIn("Examples:\n  gpuforensics jobs logs/\n  gpuforensics jobs logs/ --failed", text)
        self.assertIn("For example: gpuforensics jobs logs/\n", self.cli("jobs", status=2).stderr)

    def check_completions(self, complete):
        for line, expected in [("attr", "attribute"), ("rules sh", "show"), ("attribute logs --fail-", "--fail-on"),
                               ("fleet report --checkp", "--checkpoint-interval"), ("report --format h", "html")]:
            self.assertEqual(complete(f"gpuforensics {line}"), [expected])

    def test_bash_completes(self):
        script = 'source "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gpuforensics; echo "${COMPREPLY[@]}"'
        path = SHARE / "bash-completion/completions/gpuforensics"
        self.check_completions(lambda line: self.call("bash", "-c", script, path, line).stdout.split())

    @needs("fish")
    def test_fish_completes(self):
        script = "source $argv[1]; complete -C $argv[2] | cut -f1"
        path = SHARE / "fish/vendor_completions.d/gpuforensics.fish"
        self.check_completions(lambda line: self.call("fish", "--no-config", "-c", script, path, line).stdout.split())

    @needs("zsh")
    def test_zsh_completes(self):
        # Completion needs a terminal. The line is typed into one, and run by a function that records its last word.
        self.write(".zshrc", f"fpath=({SHARE}/zsh/site-functions $fpath); autoload -U compinit; compinit -u\n"
                   "gpuforensics() { print -r -- $@[-1] >completed; exit }\n")
        script = "zmodload zsh/zpty; zpty shell zsh -di; zpty -w shell $1$'\\t'; zpty -r shell >/dev/null; cat completed; rm completed"
        self.check_completions(lambda line: self.call("zsh", "-fc", script, "zsh", line).stdout.split())
