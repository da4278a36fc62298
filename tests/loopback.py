"""A real HTTP server on the loopback address, to stand where a live back end would."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2


@contextmanager
def serve(handler, pages=None):
    """Yields the server's URL and the POSTs that it receives. `pages` is the JSON of each GET."""
    received = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            request = httpx2.Request(
                "POST", url + self.path, headers=self.headers.items(), content=body
            )
            received.append(request)
            self.answer(handler(request))

        def do_GET(self):
            page = (pages or {}).get(self.path.partition("?")[0], httpx2.Response(404))
            self.answer(httpx2.Response(200, json=page) if isinstance(page, dict) else page)

        def answer(self, response):
            content = response.read()
            self.send_response(response.status_code)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield url, received
        finally:
            server.shutdown()
