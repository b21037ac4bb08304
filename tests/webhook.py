"""A webhook on loopback that keeps what it hears."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "s3cr3tT0ken"


class Webhook(ThreadingHTTPServer):
    """`refuses(path, message)` may be set to answer 500 instead."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.heard, self.refuses = [], lambda path, message: False
        self.url = f"json://me:{SECRET}@127.0.0.1:{self.server_port}/{SECRET}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def titles(self):
        """Those heard since the last call. The whole of the last one stays in `text`."""
        heard, self.heard = self.heard, []
        self.text = heard[-1]["message"] if heard else None
        return [message["title"].removeprefix("kwh: ") for message in heard]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_refused = self.server.refuses(self.path, message)
        if not is_refused:
            self.server.heard.append(message)
        self.send_response(500 if is_refused else 200)
        self.end_headers()

    def log_message(self, *arguments):
        pass
