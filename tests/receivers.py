"""A webhook and a mail server on loopback."""

import email
import email.policy
import json
import socket
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from aiosmtpd.controller import Controller

from tests.loopback import LoopbackServer

SECRETS = "hunter2", "t0kenInThePath"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.meanwhile()
        if self.server.status is None:
            return  # It hangs up.
        if self.server.status == 200:
            self.server.messages.append(message)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


class Webhook(LoopbackServer):
    """It answers with `status`, after calling `meanwhile`."""

    def __init__(self):
        super().__init__(_Handler)
        self.url = f"json://me:{SECRETS[0]}@127.0.0.1:{self.server_port}/{SECRETS[1]}"
        self.messages, self.status, self.meanwhile = [], 200, lambda: None

    @property
    def titles(self):
        return [message["title"] for message in self.messages]


class Mailbox:
    def __init__(self, port):
        self.url = f"mailto://127.0.0.1:{port}?from=job@example.org&to=duty@example.org"
        self.messages = []

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        return "250 OK"


@contextmanager
def mail_server():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    mailbox = Mailbox(port)
    controller = Controller(mailbox, "127.0.0.1", port, server_hostname="localhost")
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()
