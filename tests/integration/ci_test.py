"""JUnit reports, and the scripts in examples/ci."""

import http.server
import json
import threading
from xml.etree import ElementTree

from support import EXAMPLES, INCIDENT, PROGRAM, Case, needs


class JUnit(Case):
    def junit(self, *arguments, status=0):
        self.cli("attribute", *arguments, "--junit", "verdict.xml", status=status)
        return ElementTree.parse(self.folder / "verdict.xml").getroot()

    def test_a_cause_is_a_failure_unless_fail_on_leaves_it_out(self):
        report = self.junit(INCIDENT)
        self.assertEqual(report.get("failures"), "1")
        self.assertEqual(report.find(".//failure").get("type"), "fabric/nvlink_signal_integrity")
        self.assertEqual(report.find(".//property[@name='exclude_hosts']").get("value"), "node-02")
        self.assertIsNone(self.junit(INCIDENT, "--fail-on", "job").find(".//failure"))
        self.assertIsNotNone(self.junit(INCIDENT, "--fail-on", "fabric", status=1).find(".//failure"))

    def test_damaged_input_is_an_error(self):
        self.call("sh", "-c", 'gzip <"$0" | head -c -20 >cut.log.gz', INCIDENT / "logs/node-02.log")
        self.assertIsNotNone(self.junit("cut.log.gz").find(".//error"))

    def test_log_text_stays_text(self):
        report = self.junit(self.write_log_with_markup())
        self.assertIn("</script><img", report.find(".//failure").text)


@needs("jq", "curl")
class Examples(Case):
    def train(self, example, status):
        """Stands in for a cluster whose job leaves the logs of `example`, and fails while it may use node-02."""
        self.write("bin/sbatch", '#!/bin/sh\necho "$*" >>submitted\necho "8812;cluster"\n[ "$3" = --exclude=node-02 ]\n', 0o755)
        self.write("bin/gpuforensics", f'#!/bin/sh\n[ "$1" = collect ] && set -- collect "{example}" "$4" "$5"\nexec "{PROGRAM}" "$@"\n', 0o755)
        self.call(EXAMPLES / "ci/train-with-retry", "train.sbatch", status=status)
        return self.read("submitted").splitlines()

    def test_a_bad_node_is_left_out_of_the_retry(self):
        self.assertEqual(self.train(INCIDENT, 0), ["--parsable --wait train.sbatch", "--parsable --wait --exclude=node-02 train.sbatch"])

    def test_a_bug_in_the_job_is_not_retried(self):
        self.assertEqual(len(self.train(self.write_log_with_markup(), 1)), 1)

    def test_the_webhook_gets_the_verdict(self):
        posted = []

        class Webhook(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(204)
                self.end_headers()

        with http.server.HTTPServer(("127.0.0.1", 0), Webhook) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            self.environment["WEBHOOK_URL"] = f"http://127.0.0.1:{server.server_port}/"
            self.call(EXAMPLES / "ci/post-verdict", INCIDENT)
        self.assertEqual([(each["severity"], each["exclude_hosts"]) for each in posted], [("critical", ["node-02"])])
