"""The benchmark's load generator speaks every interface, and notices replies that are not what it loaded."""

import json
import subprocess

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
    address = f"{HOST}:{ports.get(arguments.partition('-')[0], server.port)}"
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
