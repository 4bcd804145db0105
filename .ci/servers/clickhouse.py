"""Serves ClickHouse's engine at a port, from a folder. chDB has all of the server but its HTTP interface."""

import gzip
import re
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb.session import Session

PORT, FOLDER = int(sys.argv[1]), sys.argv[2]


def run(query: str, settings: dict[str, str]) -> bytes:
    with Session(FOLDER) as session:
        for name, value in settings.items():
            session.query(f"SET {name} = {value!r}")
        return bytes(session.query(query, "TabSeparated").bytes())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        settings = dict(parse_qsl(urlsplit(self.path).query))
        settings.pop("wait_end_of_query", None)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        try:
            answer = run(settings.pop("query", "") + "\n" + body.decode(), settings)
            self.send_response(200)
        except RuntimeError as failure:
            answer = str(failure).encode()
            self.send_response(500)
            self.send_header("X-ClickHouse-Exception-Code", re.findall(r"Code: (\d+)", str(failure))[0])
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


with Session(FOLDER):  # keeps the engine running between requests
    HTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
