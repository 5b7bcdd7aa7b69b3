"""What other servers say reaches the terminal only as text, and their silence has its exit codes."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support.process import HOST
from support.stores import cellar, fails, succeeds

CLEARS = "\x1b[2J"
PEER = {"name": "us", "id": None, "address": "us:1", "state": "refused", "lag_seconds": 1.5, "problem": f"{CLEARS}\nno"}


class Admin(BaseHTTPRequestHandler):
    def answer(self, status: int, body: str) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self) -> None:
        self.answer(200, json.dumps({"site": "a-site-with-a-long-name", "id": "1f", "peers": [PEER]}))

    def do_DELETE(self) -> None:
        self.answer(400, CLEARS)

    def do_PUT(self) -> None:
        if self.path == "/tokens/busy":
            self.answer(503, "not now")


@pytest.fixture
def admin():
    with HTTPServer((HOST, 0), Admin) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"{HOST}:{server.server_port}"
        server.shutdown()


def test_sites_are_listed_in_columns(admin: str) -> None:
    headings, own, peer = succeeds("site", "list", "--admin", admin).splitlines()
    assert headings.index("STATE") == own.index("this site") == peer.index("refused")
    assert peer.split() == ["us", "-", "us:1", "refused", "1.500s", r"\x1b[2J\x0ano"]


def test_a_refusal_is_escaped(admin: str) -> None:
    assert fails("site", "retire", "us", "--admin", admin) == "cellar: \\x1b[2J\n"


@pytest.mark.parametrize(
    "command",
    [
        "backup --admin {address}",
        "bucket-type list --admin {address}",
        "tokens enable t --admin {address}",
        "site list --admin {address}",
        "site retire us --admin {address}",
        "copy --from rpc://{address} --to {folder} --hbase-timeout 1",
    ],
)
def test_a_server_that_is_down_gives_4(command: str, tmp_path) -> None:
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        address = f"{HOST}:{deaf.getsockname()[1]}"
        ended = cellar(*(word.format(address=address, folder=tmp_path) for word in command.split()))
    assert ended.returncode == 4
    assert address in ended.stderr


def test_a_busy_server_gives_4_and_an_unanswered_change_5(admin: str) -> None:
    assert cellar("tokens", "enable", "busy", "--admin", admin).returncode == 4
    assert cellar("tokens", "enable", "unanswered", "--admin", admin).returncode == 5
