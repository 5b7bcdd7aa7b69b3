"""Both services are whole, and one port tells them apart."""

from contextlib import closing

import pytest
from thrift.Thrift import TApplicationException

from support.client import Json, Table, unique_name
from support.process import Server
from support.raw import RawConnection
from wire import CELLAR_CALLS, MODES, SCALARS, Client, load_schema, split_type

CALLS = [(api, call) for api in (1, 2) for call in load_schema(api)["calls"]]


def sample(schema: Json, kind: str, text: str) -> Json:
    """The least value of a type that has every required field."""
    if kind in SCALARS:
        return text if kind in ("string", "binary") else 1
    if kind in schema["enums"]:
        return next(iter(schema["enums"][kind]))
    if kind in schema["structs"]:
        return {f[1]: sample(schema, f[2], text) for f in schema["structs"][kind] if f[3] == "required"}
    return {} if split_type(kind)[0] == "map" else []


def test_the_field_tables_have_the_97_calls_of_hbase() -> None:
    assert len(set(CALLS) - {(1, "getRowOrBefore")} - {(2, call) for call in CELLAR_CALLS}) == 97


@pytest.mark.parametrize(("api", "call"), CALLS)
def test_call_gets_a_result_or_a_declared_exception(server: Server, api: int, call: str) -> None:
    schema, text = load_schema(api), unique_name()
    args = {field[1]: sample(schema, field[2], text) for field in schema["calls"][call]["args"]}
    with closing(Client(api, server.address)) as client:
        reply = client.call(call, args)
    if "throws" in reply:
        assert reply["throws"] in [kind for _, _, kind in schema["calls"][call]["throws"]], reply
    else:
        assert (reply["result"] is None) == (schema["calls"][call]["returns"] == "void")


@pytest.mark.parametrize("mode", MODES)
def test_server_type_is_two_until_a_thrift1_call(server: Server, table: Table, mode: str) -> None:
    with RawConnection(server.port, mode) as connection:
        connection.call("getClusterId", {})
        connection.call("get", {"table": table.name, "tget": {"row": "r"}})
        assert connection.call("getThriftServerType", {}) == {"result": "TWO"}
        connection.api = 1
        connection.call("get", {"tableName": table.name, "row": "r", "column": "f:a"})
        assert connection.call("getThriftServerType", {}) == {"result": "ONE"}


@pytest.mark.parametrize("mode", MODES)
def test_one_connection_may_alternate_between_the_services(server: Server, table: Table, mode: str) -> None:
    table.put("r", {"f:a": "1"}, timestamp=10)
    with RawConnection(server.port, mode) as connection:
        for _ in range(2):
            connection.api = 1
            reply = connection.call("get", {"tableName": table.name, "row": "r", "column": "f:a"})
            assert reply == {"result": [{"value": "1", "timestamp": 10}]}
            connection.api = 2
            assert connection.call("get", {"table": table.name, "tget": {"row": "r"}})["result"]["row"] == "r"


@pytest.mark.parametrize("mode", MODES)
def test_protocol_mistakes_are_named_and_leave_the_connection_usable(server: Server, table: Table, mode: str) -> None:
    with RawConnection(server.port, mode) as connection:
        unknown = connection.call("noSuchCall", {})
        assert unknown["type"] == TApplicationException.UNKNOWN_METHOD
        assert "noSuchCall" in unknown["message"]

        incomplete = {"row": "r", "columnValues": [{"family": "f", "value": "1"}], "timestamp": 10}
        for field, call, args in [
            ("row", "get", {"table": table.name, "tget": {}}),
            ("tget", "exists", {"table": table.name}),
            ("qualifier", "put", {"table": table.name, "tput": incomplete}),
        ]:
            missing = connection.call(call, args)
            assert missing["type"] == TApplicationException.PROTOCOL_ERROR
            assert field in missing["message"]

        assert connection.call("exists", {"table": table.name, "tget": {"row": "r"}}) == {"result": False}
