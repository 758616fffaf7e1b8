"""Two ways in to the same core: `responses` callbacks, and a real server on loopback."""

import re
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import responses

from .protocol import ConnectionDropped

# The discard port: a request that escapes the mock reaches nothing.
IN_PROCESS_ORIGIN = "http://127.0.0.1:9"
METHODS = ("GET", "POST", "PATCH", "PUT", "DELETE")


@contextmanager
def intercept(github):
    def answer(request):
        try:
            return github.handle(request.method, request.url, request.headers, request.body)
        except ConnectionDropped:
            # This is the class that requests raises, as re-exported by responses.
            raise responses.ConnectionError("Remote end closed connection without response") from None

    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        for method in METHODS:
            mock.add_callback(
                method, re.compile(re.escape(IN_PROCESS_ORIGIN) + "/"), answer, content_type=None
            )
        github.mock = mock
        try:
            yield github
        finally:
            github.mock = None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = self.server.origin + self.path
        try:
            status, headers, body = self.server.github.handle(self.command, url, self.headers, body)
        except ConnectionDropped:
            self.close_connection = True
            return
        lines = [f"HTTP/1.1 {status} {self.responses.get(status, ('Unknown',))[0]}"]
        lines += [f"{name}: {value}" for name, value in (headers | {"Content-Length": len(body)}).items()]
        # A second write would wait for the client's delayed ACK.
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = answer

    def handle(self):
        # Tests kill their clients in mid-request.
        with suppress(ConnectionError):
            super().handle()


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, github):
        super().__init__(("127.0.0.1", 0), Handler)
        self.github = github
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.connections = set()

    def server_bind(self):
        # HTTPServer's own version asks DNS for the host's name.
        self.socket.bind(self.server_address)
        self.server_name, self.server_port = self.server_address = self.socket.getsockname()

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self.connections.discard(request)
        super().shutdown_request(request)

    def server_close(self):
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        super().server_close()


@contextmanager
def serve(github):
    """Yield the API URL. Meanwhile `github.url` and `github.environment()` point at the server."""
    with Server(github) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        previous, github.origin = github.origin, server.origin
        github.allow(server.origin)
        try:
            yield github.url
        finally:
            github.origin = previous
            server.shutdown()
            thread.join()
