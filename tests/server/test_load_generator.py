"""The benchmark's load generator speaks every interface, and notices replies that are not what it loaded."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.process import HOST, REPOSITORY, Server

ROWS = 30
THRIFT = [
    f"{api}{call} --transport={transport} --compact={compact}"
    for api in ("", "thrift1-")
    for call, transport, compact in (
        ("get", "buffered", False),
        ("multi-get", "buffered", True),
        ("scan", "http", True),
        ("reverse-scan", "framed", False),
        ("ycsb-f", "http", False),
    )
]
REST = [f"rest-{call} --format={name}" for call in ("ycsb-a", "scan") for name in ("json", "xml", "protobuf", "raw")]


def generate(server: Server, arguments: str) -> subprocess.CompletedProcess[str]:
    ports = {"rest": server.rest_port, "riak": server.riak_http_port, "pb": server.riak_pb_port}
    return generate_at(ports.get(arguments.partition("-")[0], server.port), arguments)


def generate_at(port: int, arguments: str) -> subprocess.CompletedProcess[str]:
    address = f"{HOST}:{port}"
    command = [REPOSITORY / "build" / "cellar-bench", address, "--connections=2", "--duration=0.01", f"--rows={ROWS}"]
    return subprocess.run([*command, "--workload", *arguments.split()], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("load", "reads"),
    [
        ("load", [*THRIFT, "ycsb-d", "ycsb-e", "get --one-column"]),
        ("load --versions=3", ["get --read-versions=3"]),
        ("rest-load --format=json", [*REST, "rest-multi-get"]),
        ("riak-load", ["riak-get", "pb-get"]),
        ("pb-load", ["riak-get", "pb-get"]),
    ],
)
def test_reads_pass_only_on_what_was_loaded(launch, load, reads):
    server = launch(embedded=True)
    assert generate(server, load).stderr == ""
    for read in reads:
        right = generate(server, read)
        assert right.stderr == ""
        assert json.loads(right.stdout)["calls"] > 0
    # A mix may happen to start with writes, which would change the rows.
    for read in (read for read in reads if "ycsb" not in read):
        wrong = generate(server, f"{read} --value-size=99")
        assert wrong.returncode == 1
        assert "expected row" in wrong.stderr


@pytest.mark.parametrize(
    ("load", "puts"),
    [
        ("load", ["put", "put --one-column", "thrift1-put"]),
        ("rest-load", [f"rest-put --format={name}" for name in ("json", "xml", "protobuf", "raw")]),
        ("riak-load", ["riak-put", "pb-put"]),
    ],
)
def test_puts_are_read_back(launch, load, puts):
    server = launch(embedded=True)
    for workload in load, *puts:
        assert generate(server, workload).stderr == ""


def test_a_server_that_drops_puts_is_noticed():
    class Forgetful(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")

        def do_GET(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n" + b"x" * 100)

    with ThreadingHTTPServer((HOST, 0), Forgetful) as server:
        threading.Thread(target=server.serve_forever).start()
        outcome = generate_at(server.server_port, "rest-put")
        server.shutdown()
    assert outcome.returncode == 1
    assert "last put" in outcome.stderr
