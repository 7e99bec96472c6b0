"""Long work shows its progress on a terminal, and nowhere else. A pipe that stays open makes the work long."""

import os
import pty
import re
import subprocess

from support import PROGRAM, Case

# More than is read ahead to tell a log from an archive.
LOG = b"2026-03-04 02:00:00,000 INFO step 1/100 loss=2.5\n" * 50_000 + b"Traceback (most recent call last):\nKeyError: 'lr'\n"
ERASE = b"\r\x1b[K"


def read_more(terminal):
    try:
        return os.read(terminal, 65536)
    except OSError:  # the program has closed its end
        return b""


class Progress(Case):
    def start(self, *arguments, term="xterm"):
        terminal, theirs = pty.openpty()
        self.addCleanup(os.close, terminal)
        process = subprocess.Popen([PROGRAM, *arguments], stdin=subprocess.PIPE, stdout=theirs, stderr=theirs,
                                   cwd=self.folder, env={**self.environment, "TERM": term, "NO_COLOR": "1"})
        self.addCleanup(process.kill)
        os.close(theirs)
        process.stdin.write(LOG)
        process.stdin.flush()
        return process, terminal

    def read_until(self, terminal, pattern):
        screen = b""
        while not re.search(pattern, screen):
            more = read_more(terminal)
            self.assertTrue(more, screen)
            screen += more
        return screen

    def finish(self, process, terminal):
        process.stdin.close()
        screen = b"".join(iter(lambda: read_more(terminal), b""))
        self.assertEqual(process.wait(), 0, screen)
        return screen

    def test_it_says_what_it_does_and_is_erased_before_the_result(self):
        for arguments, activity in [(["attribute", "-"], b"Reading"), (["jobs", "-"], b"Reading"), (["timeline", "-"], b"Reading"),
                                    (["collect", "-", "-o", "b.tar.zst"], b"Collecting")]:
            with self.subTest(arguments[0]):
                process, terminal = self.start(*arguments)
                screen = self.read_until(terminal, rb"\r" + activity + rb": [\d.]+ \w+ \([1-9]\d* s\)\x1b\[K")
                progress, _, result = (screen + self.finish(process, terminal)).rpartition(ERASE)
                self.assertNotIn(b"\n", progress)
                self.assertIn(b"KeyError", result)
                self.assertNotIn(b"\x1b", result)

    def test_a_pipe_and_a_dumb_terminal_get_none(self):
        piped = subprocess.Popen([PROGRAM, "attribute", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        piped.stdin.write(LOG)
        piped.stdin.flush()
        dumb = self.start("attribute", "-", term="dumb")
        # Both began before this one, so they have run for longer than it takes to show progress.
        live = self.start("attribute", "-")
        self.read_until(live[1], rb"\(([2-9]|\d\d+) s\)")
        self.finish(*live)
        self.assertNotIn(b"Reading", self.finish(*dumb))
        self.assertEqual(piped.communicate()[1], b"")
