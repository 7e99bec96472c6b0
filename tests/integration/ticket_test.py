"""The Markdown ticket, and what `report` does with files."""

import re
import shutil

from support import INCIDENT, Case, needs


class Ticket(Case):
    def test_a_sanitized_ticket_has_every_part_and_no_real_name(self):
        self.cli("redact", INCIDENT, "-o", "sanitized.tar.zst")
        ticket = self.cli("report", "sanitized.tar.zst", "-o", "-").stdout
        self.assertEqual(re.findall(r"^## (.*)", ticket, re.M),
                         ["Summary", "First failing rank", "Timeline", "Versions", "Recipe", "Attempts", "Gaps", "Next step"])
        self.assertIn(self.cli_json("verify", "sanitized.tar.zst")["id"], ticket)
        self.assertIn("this verdict is wrong", ticket)
        self.cli("report", "sanitized.tar.zst", "-o", "report.html")
        for text in ticket, self.read("report.html"):
            self.assertNotIn("Not sanitized", text)
            self.assertNotIn("node-02", text)

        mixed = self.cli("report", "sanitized.tar.zst", "--good", INCIDENT, "-o", "-").stdout
        self.assertTrue(mixed.startswith("> **Not sanitized.**"))

    def test_a_raw_report_says_so_is_private_and_is_not_read_as_evidence(self):
        shutil.copytree(INCIDENT, self.folder / "logs")
        for name in "logs/ticket.md", "logs/report.html":
            self.cli("report", "logs", "-o", name)
            first = self.read(name)
            self.assertIn("Not sanitized", first)
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o600)
            self.cli("report", "logs", "-o", name, "--threads", "1")
            self.assertEqual(self.read(name), first)

    @needs("cmark-gfm")
    def test_log_text_stays_text(self):
        ticket = self.cli("report", self.write_log_with_markup(), "-o", "-").stdout
        self.assertNotRegex(ticket, "[\x00-\x09\x0b-\x1f]")
        html = self.call("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", input=ticket).stdout
        self.assertIn("&lt;/script&gt;&lt;img src=x", html)
        self.assertNotRegex(html, "<(img|a|b|script|/script)[ >]|<strong>bold")
        self.assertEqual(html.count("<h2>"), 8)

    def test_standard_input_is_reported_on(self):
        log = (INCIDENT / "nodes/node-02/journal.txt").read_text()
        self.assertIn("Xid", self.cli("report", "-", "-o", "-", "--format", "html", input=log).stdout)

    def test_bad_output_is_refused_and_nothing_is_lost(self):
        self.assertIn(".html", self.cli("report", INCIDENT, "-o", "report.pdf", status=2).stderr)
        self.write("notes.md", "kept")
        self.assertIn("one of the inputs", self.cli("report", "notes.md", "-o", "./notes.md", status=2).stderr)
        self.assertEqual(self.read("notes.md"), "kept")
