"""`cellar status`, on servers that are well, unwell and down."""

import json
import resource
import socket
import subprocess
from pathlib import Path

import pytest

from support.client import open_table, refused
from support.process import BINARY, HOST, Launch, Server, hbase_url
from support.waiting import PATIENCE_SECONDS


def run(*options: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [BINARY, "status", *map(str, options)], capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )


def status(*options: object) -> tuple[int, dict[str, str], set[str]]:
    """The exit code, what each check found, and those that are wrong, less the disk, which may really be full."""
    ended = run("--json", *options)
    report = json.loads(ended.stdout)
    assert report["well"] == (ended.returncode == 0) == all(check["well"] for check in report["checks"])
    assert all(check["well"] != bool(check["fix"]) for check in report["checks"])
    wrong = {c["name"] for c in report["checks"] if not c["well"] and " free at " not in c["found"]}
    return ended.returncode, {check["name"]: check["found"] for check in report["checks"]}, wrong


def admin(server: Server) -> list[str]:
    return ["--admin", f"{HOST}:{server.admin_port}"]


def test_a_server_that_is_well(server: Server, tmp_path: Path) -> None:
    (tmp_path / "cellar.toml").write_text(f"admin = '{HOST}:{server.admin_port}'")
    _, found, wrong = status("--config", tmp_path / "cellar.toml")
    assert not wrong
    assert found["thrift"] == f"listening on {server.address}"
    assert str(server.data) in found["disk"]
    assert ("HBase" if hbase_url() else "embedded") in found["engine"]


def test_a_low_file_limit_comes_with_its_fix(launch: Launch) -> None:
    server = launch()
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (1024, 1024))
    code, _, wrong = status(*admin(server))
    assert (code, wrong) == (1, {"files"})
    assert "of at most 1024\n             fix:   raise the hard limit" in run(*admin(server)).stdout


@pytest.mark.embedded_only("a gateway has no store")
def test_a_store_that_cannot_write(launch: Launch) -> None:
    server = launch()
    with open_table(server.address) as table:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, 0))
        with refused("TIOError"):
            table.put("r", {"f:a": "1"})
    code, _, wrong = status(*admin(server))
    assert (code, wrong) == (1, {"engine"})


def test_another_port_is_told_from_the_admin_port(server: Server) -> None:
    code, found, _ = status("--admin", f"{HOST}:{server.riak_http_port}")
    assert code == 1
    assert "is not Cellar's admin port" in found["server"]


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind((HOST, 0))
        yield reserved.getsockname()[1]


def test_what_keeps_a_server_from_starting(closed_port: int, tmp_path: Path) -> None:
    config = tmp_path / "cellar.toml"
    with socket.create_server((HOST, 0)) as taken:
        config.write_text(f"""
            data = "cellar.toml"
            admin = "{HOST}:{closed_port}"
            thrift = "{HOST}:{taken.getsockname()[1]}"
            rest = "{HOST}:0"
            riak-http = "off"
            riak-pb = "off"
            hbase = "rpc://{HOST}:{closed_port}"
            hbase-timeout = 1
            users = "cellar.toml"
        """)
        code, found, wrong = status("--config", config)
    assert (code, wrong) == (4, {"server", "thrift", "admin", "disk", "engine", "security"})
    assert "is free" in found["rest"]

    config.write_text("memroy = 1")
    code, found, _ = status("--config", config, "--admin", f"{HOST}:{closed_port}")
    assert code == 4
    assert "unknown key 'memroy'" in found["options"]


@pytest.mark.embedded_only("gateways share their directory")
def test_a_server_at_another_address_is_noticed_by_its_directory(server: Server, closed_port: int) -> None:
    _, found, _ = status("--data", server.data, "--admin", f"{HOST}:{closed_port}")
    assert "a server is using" in found["engine"]
