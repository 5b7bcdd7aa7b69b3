"""The npm package `basho-riak-client`, which speaks Riak's protobuf API."""

from support.node import run_scenario
from support.process import Server


def test_objects(riak_server: Server) -> None:
    assert run_scenario("riak.js", riak_server.riak_pb_port, "objects") == {
        "value": {"name": "Zoë"},
        "meta": [{"key": "color", "value": "blue"}],
        "second create": "match_found",
        "generated": ["anonymous"],
        "deleted": True,
    }


def test_siblings(riak_server: Server) -> None:
    assert run_scenario("riak.js", riak_server.riak_pb_port, "siblings") == {
        "both": ["left", "right"],
        "merged": ["merged"],
        "reset": False,
    }


def test_indexes_and_listings(riak_server: Server) -> None:
    assert run_scenario("riak.js", riak_server.riak_pb_port, "queries") == {
        "exact": ["ann", "dan"],
        "pages": [[[4, "bob"], [30, "ann"], [30, "dan"]], [[100, "cat"]]],
        "keys": ["ann", "bob", "cat", "dan"],
        "listed": True,
    }


def test_data_types(riak_server: Server) -> None:
    assert run_scenario("riak.js", riak_server.riak_pb_port, "dataTypes") == {
        "counter": -2,
        "set": ["a"],
        "map": [{"n": 2}, {"on": True}, {"tags": ["x"]}, "Zoë"],
        "hll": 2,
        "missing": True,
    }
