"""A webhook on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

SILENT = 0


@contextmanager
def webhook_server(statuses=()):
    """Answers with each of `statuses` in turn, and then with 200. `SILENT` is no answer."""
    hook = SimpleNamespace(statuses=list(statuses), calls=[], delivered=[], headers=[])
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = hook.statuses.pop(0) if hook.statuses else 200
            hook.calls.append(event)
            hook.headers.append(self.headers)
            if status == SILENT:
                over.wait()
                return
            hook.delivered += [event] * (status == 200)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hook.address = f"http://127.0.0.1:{server.server_port}/secret"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield hook
        finally:
            over.set()
            server.shutdown()
