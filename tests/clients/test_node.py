"""The npm package `hbase`, which speaks the REST API."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.client import Json, unique_name
from support.process import HOST, Server
from support.waiting import PATIENCE_SECONDS

FOLDER = Path(__file__).with_name("node")


def run_scenario(name: str, server: Server) -> Json:
    if not (shutil.which("node") and (FOLDER / "node_modules" / "hbase").is_dir()):
        pytest.fail("Node or the npm packages are missing; `./run test` installs them")
    command = ["node", str(FOLDER / "client.js"), HOST, str(server.rest_port), unique_name(), name]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert outcome.returncode == 0, outcome.stderr
    return json.loads(outcome.stdout)


def test_tables(server: Server) -> None:
    assert run_scenario("tables", server) == {
        "exists at first": False,
        "families": [["f", "1"], ["g", "3"]],
        "listed": True,
        "regions": 1,
        "api": "0.0.3",
        "nodes": 1,
        "exists at last": False,
    }


def test_rows(server: Server) -> None:
    assert run_scenario("rows", server) == {
        "newest": [{"column": "f:q", "timestamp": 30, "$": "v30"}],
        "between": ["v20", "v10"],
        "glob": [["many1", "1"], ["many2", "✓"]],
        "missing family": 404,
        "exists after delete": False,
    }


def test_scans(server: Server) -> None:
    assert run_scenario("scans", server) == {
        "streamed": 2400,
        "range": ["5", "6", "7"],
        "filtered": [str(number) for number in range(110, 120)],
        "missing family": 404,
    }
