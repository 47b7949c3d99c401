"""A loopback proxy in front of the live server, at which a test can meddle with one request."""

import http.client
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Exchange(BaseHTTPRequestHandler):
    def forward(self):
        """Pass the request on, and return the site's status and body."""
        with closing(http.client.HTTPConnection(self.server.upstream)) as site:
            site.request(self.command, self.path, self.body, dict(self.headers))
            answer = site.getresponse()
            return answer.status, answer.read()

    def reply(self, status, body, **headers):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        line = f"{self.command} {self.path.removeprefix('/api/v1/')}"
        self.server.log.append((line, self.body))
        traps = self.server.traps
        if traps and line.startswith(traps[0][0]):
            traps.pop(0)[1](self)
        else:
            self.reply(*self.forward())

    do_POST = do_PUT = do_GET

    def log_message(self, *args):
        pass


class Proxy(ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.upstream = upstream.removeprefix("http://")
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.log, self.traps = [], []

    def trap(self, beginning, handle):
        """Give the next request that begins so to `handle`. Unless that replies, the line drops."""
        self.traps.append((beginning, handle))

    def writes(self):
        return [entry for entry in self.log if not entry[0].startswith("GET")]


@contextmanager
def proxy_for(upstream):
    with Proxy(upstream) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
