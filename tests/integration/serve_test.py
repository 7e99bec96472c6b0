"""`serve`, on a loopback port of its own choosing."""

import gzip
import http.client
import json
import lzma
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from support import INCIDENT, PROGRAM, Case, validate

XID = "[ 81.5] NVRM: Xid (PCI:0000:5d:00): 79, pid=1, name=python, GPU has fallen off the bus.\n"
JSON = {"Content-Type": "application/json"}
# It unpacks to 48 GiB of events, which no machine reads within a test's patience.
ENDLESS = lzma.compress(XID.encode() * ((16 << 20) // len(XID)), preset=0) * 3000


class Serve(Case):
    def start(self, *flags):
        (self.folder / "tmp").mkdir()
        server = subprocess.Popen([PROGRAM, "serve", "--listen", "127.0.0.1:0", *flags], cwd=self.folder, text=True,
                                  env={**self.environment, "TMPDIR": str(self.folder / "tmp")}, stdout=subprocess.PIPE)
        self.addCleanup(self.stop, server)
        self.port = int(server.stdout.readline().rsplit(":", 1)[1])

    def stop(self, server):
        server.terminate()
        server.communicate(timeout=60)
        self.assertEqual(server.returncode, 0)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [], "no upload is left behind")

    def request(self, path="/v1/attribute", body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        self.addCleanup(connection.close)
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        document = json.loads(response.read())
        if "schema" in document:
            validate(document)
        return response.status, document

    def send(self, start):
        client = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        self.addCleanup(client.close)
        client.sendall(start)
        return client

    def begin_upload(self, body=b"the start", length=900):
        return self.send(b"POST /v1/attribute HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length + body)

    def test_a_bundle_gets_the_verdict_of_the_command_line(self):
        self.cli("collect", INCIDENT, "-o", "incident.tar.zst")
        bundle = (self.folder / "incident.tar.zst").read_bytes()
        verdict = self.cli_json("attribute", "incident.tar.zst")
        self.start()
        self.assertEqual(self.request(body=bundle), (200, verdict))
        form = b'--X\r\nContent-Disposition: form-data; name="bundle"; filename="a"\r\n\r\n' + bundle + b"\r\n--X--\r\n"
        self.assertEqual(self.request(body=form, headers={"Content-Type": "multipart/form-data; boundary=X"}), (200, verdict))

    def test_observations_get_a_verdict_and_open_no_file(self):
        self.start()
        body = {"observations": [{"host": "gpu07", "name": "dmesg.txt", "text": XID}]}
        validate(body, "observations")
        status, verdict = self.request("/v1/attribute?explain=true", json.dumps(body), JSON)
        self.assertEqual((status, verdict["sub_domain"], verdict["root_cause"]["host"]), (200, "gpu_off_bus", "gpu07"))
        self.assertIn("explanation", verdict)

        path = str(self.write("dmesg.txt", XID))
        self.assertEqual(self.request(body=json.dumps([{"name": path, "text": ""}]), headers=JSON)[0], 422)
        self.assertEqual(self.request(body=json.dumps([{"path": path}]), headers=JSON)[0], 400)
        self.assertEqual(self.request("/v1/attribute?rules=site", XID)[0], 400)
        self.assertEqual(self.request("/v1/rules", "rules: []")[0], 405)

    def test_it_describes_itself(self):
        self.start()
        self.assertEqual(self.request("/v1/rules"), (200, self.cli_json("rules", "list")))
        status, api = self.request("/openapi.json")
        self.assertEqual((status, set(api["paths"])), (200, {"/v1/attribute", "/v1/rules", "/healthz"}))
        answer = api["paths"]["/v1/attribute"]["post"]["responses"]["200"]["content"]["application/json"]
        self.assertEqual(self.request("/" + answer["schema"]["$ref"])[1]["title"], "gpuforensics.verdict/1")
        self.assertEqual([self.request(path)[0] for path in ("/healthz", "/other", "/v1/attribute")], [200, 404, 405])
        self.assertEqual(self.request("/v1/rules", headers={"Host": "site.example"})[0], 403)
        self.assertIn("cannot listen", self.cli("serve", "--listen", f"127.0.0.1:{self.port}", status=2).stderr)

    def test_a_token_guards_all_but_the_health_check(self):
        self.start("--token-file", self.write("token", "\ufeffsecret\r\n"))
        self.assertEqual([self.request(path)[0] for path in ("/healthz", "/v1/rules")], [200, 401])
        for token, status in ("", 401), ("Bearer other", 401), ("Bearer secret", 200):
            self.assertEqual(self.request(body=XID, headers={"Authorization": token})[0], status)

    def test_bodies_are_capped_and_bad_ones_explained(self):
        self.start("--max-body", "4K", "--max-bytes", "64K")
        for body in b"x" * 3_000_000, iter([b"x" * 3000] * 2), gzip.compress(b"line\n" * 100_000):
            self.assertEqual(self.request(body=body)[0], 413)
        self.assertEqual(self.request(body=b"")[0], 400)
        status, refusal = self.request(body=b"nothing that is known")
        self.assertEqual(status, 422)
        self.assertNotIn(str(self.folder), json.dumps(refusal))

    def test_a_range_never_cuts_a_document(self):
        self.start()
        self.assertEqual(self.request("/healthz", headers={"Range": "bytes=0-9"}), self.request("/healthz"))

    def test_a_request_without_a_length_has_no_body(self):
        self.start()
        client = self.send(b"POST /v1/attribute HTTP/1.1\r\nHost: localhost\r\n\r\n")
        self.assertEqual(client.recv(12), b"HTTP/1.1 400")

    def test_the_framing_of_a_body_is_capped_too(self):
        self.start()
        client = self.send(b"POST /v1/attribute HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n")
        with self.assertRaises(ConnectionError):
            client.sendall(b"0" * (64 << 20))
        self.assertEqual(self.request(body=iter([XID.encode() * 1000] * 30))[0], 200)

    def test_slow_and_surplus_clients_are_turned_away(self):
        self.start("--max-clients", "1", "--timeout", "3s")
        clients = [self.begin_upload(), self.begin_upload()]
        self.assertEqual(self.request("/healthz")[0], 200)
        self.assertEqual(sorted(client.recv(12) for client in clients), [b"HTTP/1.1 408", b"HTTP/1.1 503"])

    def test_it_survives_fifty_clients_and_dropped_uploads(self):
        self.start()
        for _ in range(10):
            self.begin_upload().close()
        with ThreadPoolExecutor(50) as pool:
            answers = list(pool.map(lambda _: self.request(body=XID), range(50)))
        self.assertEqual({(status, verdict.get("sub_domain")) for status, verdict in answers}, {(200, "gpu_off_bus")})

    def test_the_timeout_ends_an_analysis_and_frees_its_place(self):
        self.start("--timeout", "5s", "--threads", "1")
        self.assertEqual(self.request(body=ENDLESS)[0], 504)
        self.assertEqual(self.request(body=XID)[0], 200)

    def test_an_abandoned_request_gives_up_its_place(self):
        self.start("--timeout", "1h", "--threads", "1")
        client = self.begin_upload(ENDLESS, len(ENDLESS))
        time.sleep(1)
        client.close()
        self.assertEqual(self.request(body=XID)[0], 200)

    def test_slow_headers_have_a_deadline(self):
        self.start("--timeout", "2s")
        client = self.send(b"GET /healthz HTTP/1.1\r\nX: ")
        with self.assertRaises(ConnectionError):
            for _ in range(300):
                client.sendall(b"x")
                time.sleep(0.1)

    def test_slow_headers_do_not_block_the_health_check(self):
        self.start()
        clients = [self.send(b"GET /healthz HTTP/1.1\r\nX: ") for _ in range(300)]
        with ThreadPoolExecutor(1) as pool:
            health = pool.submit(self.request, "/healthz")
            while not health.done():
                for client in clients:
                    with suppress(ConnectionError):
                        client.sendall(b"x")
                time.sleep(0.1)
        self.assertEqual(health.result()[0], 200)
        for client in clients:
            client.close()
