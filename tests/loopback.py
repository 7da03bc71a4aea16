"""A publisher on loopback, which can be told to misbehave."""

import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import utime
from time import time

from flarecat_ingest.fetching.download import mirror_path


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, request, address, server):
        super().__init__(request, address, server, directory=server.root)

    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.headers.append(self.headers)
        for fragment, answer in self.server.faults.items():
            if fragment in self.path and answer(self) is not False:
                return
        self.path = self.path.replace("?", "@")
        super().do_GET()

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, code="-", size="-"):
        self.server.statuses.append(int(code))

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """It serves on a free port while its `with` block runs."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Publisher(LoopbackServer):
    """`faults` maps a piece of a path to a function of the handler; returning False serves it."""

    def __init__(self, root):
        super().__init__(_Handler)
        root.mkdir(exist_ok=True)
        self.root = root
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.headers, self.statuses, self.faults = [], [], [], {}
        self._versions = 0

    def handle_error(self, *_):
        pass  # Clients hang up on purpose.

    def put(self, url, content):
        """Publish `content` at a publisher's address, as a version newer than any before."""
        path = self.root / mirror_path(url)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        self._versions += 2  # Last-Modified has whole seconds.
        utime(path, (time() + self._versions,) * 2)
        return path
