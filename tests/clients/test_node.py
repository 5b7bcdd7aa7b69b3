"""The npm package `hbase`, which speaks the REST API."""

from support.node import run_scenario
from support.process import Server


def test_tables(server: Server) -> None:
    assert run_scenario("client.js", server.rest_port, "tables") == {
        "exists at first": False,
        "families": [["f", "1"], ["g", "3"]],
        "listed": True,
        "regions": 1,
        "api": "0.0.3",
        "nodes": 1,
        "exists at last": False,
    }


def test_rows(server: Server) -> None:
    assert run_scenario("client.js", server.rest_port, "rows") == {
        "newest": [{"column": "f:q", "timestamp": 30, "$": "v30"}],
        "between": ["v20", "v10"],
        "glob": [["many1", "1"], ["many2", "✓"]],
        "missing family": 404,
        "exists after delete": False,
    }


def test_scans(server: Server) -> None:
    assert run_scenario("client.js", server.rest_port, "scans") == {
        "streamed": 2400,
        "range": ["5", "6", "7"],
        "filtered": [str(number) for number in range(110, 120)],
        "missing family": 404,
    }
