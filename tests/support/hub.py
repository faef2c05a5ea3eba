"""A stand-in for Hugging Face on loopback, whose downloads can be made to fail."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0ffee" * 6 + "c0de"


class Hub(ThreadingHTTPServer):
    """`faults` is used up one GET of weights at a time; `down` fails every request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.requests, self.faults = {}, [], []
        self.down = False
        self.token = None  # if set, requests need it
        self.states_sizes = self.states_hashes = True
        self.stalling, self.release = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def weight_requests(self):
        """The first byte that each download of weights asked for."""
        return [s for method, name, s in self.requests if method == "GET" and ".safet" in name]

    def stop(self):
        self.release.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        repository, _, rest = self.path[1:].partition("/resolve/")
        name = rest.partition("/")[2]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        hub.requests.append((self.command, name, start))
        data = hub.repositories.get(repository, {}).get(name)
        wants_weights = self.command == "GET" and name.endswith(".safetensors")
        fault = hub.faults.pop(0) if wants_weights and hub.faults else None
        if hub.down:
            return
        if self.headers.get("Authorization") != (hub.token and f"Bearer {hub.token}"):
            fault = 401
        if fault == "rate-limit":
            self.send_response(429)
            self.send_header("RateLimit", '"resolvers";r=0;t=55')
            self.end_headers()
            return
        if data is None or isinstance(fault, int):
            self.send_response(fault or 404)
            self.send_header("Retry-After", "0")
            self.end_headers()
            return

        is_partial = start and fault != "no-range"
        start = 0 if fault in ("no-range", "wrong-range") else start
        data += b"more" if fault == "too-long" else b""
        self.send_response(206 if is_partial else 200)
        if is_partial:
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        if hub.states_sizes:
            self.send_header("Content-Length", str(len(data) - start))
        if hub.states_hashes:
            self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            with suppress(ConnectionError):
                self.send_body(data[start:], fault)

    do_HEAD = do_GET

    def send_body(self, body, fault):
        if fault == "corrupt":
            body = body[:-1] + bytes([body[-1] ^ 1])
        self.wfile.write(body[: len(body) // 2])
        if fault == "stall":
            self.server.stalling.set()
            self.server.release.wait(60)
        if fault != "truncate":
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass
