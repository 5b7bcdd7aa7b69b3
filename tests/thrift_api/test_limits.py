"""Each limit admits what is just inside it, and is named when a call exceeds it."""

import random
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

import pytest
from thrift.Thrift import TType

from support.client import Table, noise, open_table, refused, tput
from support.process import MIB, Launch, Server, largest_value
from support.raw import RawConnection, encode, frame
from wire import FRAMINGS, MODES

MESSAGE_LIMIT = 128 * MIB // 8
ELEMENT_LIMIT = MESSAGE_LIMIT // 128


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    smallest = Server(tmp_path_factory.mktemp("limits"), "--memory", "128MiB")
    yield smallest
    smallest.stop()


@pytest.fixture
def table(server: Server) -> Iterator[Table]:
    with open_table(server.address) as created:
        yield created


def with_unknown_field(wire_type: int, payload: bytes) -> bytes:
    """A binary getClusterId call with one more argument."""
    return encode(2, "binary", "getClusterId", {})[:-1] + struct.pack(">bh", wire_type, 99) + payload + b"\0"


def nested_structs(depth: int) -> bytes:
    return with_unknown_field(TType.STRUCT, struct.pack(">bh", TType.STRUCT, 1) * (depth - 1) + b"\0" * depth)


def test_http_body_size(server: Server) -> None:
    with RawConnection(server.port) as connection:
        connection.socket.sendall(f"POST / HTTP/1.1\r\nContent-Length: {MESSAGE_LIMIT + 1}\r\n\r\n".encode())
        reply = connection.read_until_closed()
    assert reply.startswith(b"HTTP/1.1 413 ")
    assert str(MESSAGE_LIMIT).encode() in reply


@pytest.mark.parametrize("mode", [mode for mode in MODES if not mode.startswith("http")])
def test_message_size(server: Server, table: Table, mode: str) -> None:
    def put_of(row: str, size: int) -> dict[str, object]:
        return {"table": table.name, "tput": tput(row, dict.fromkeys(("f:a", "f:b"), "x" * (size // 2)))}

    with RawConnection(server.port, mode) as connection:
        reply = connection.call("put", put_of("over", MESSAGE_LIMIT))
        assert reply["throws"] == "TApplicationException"
        assert str(MESSAGE_LIMIT) in reply["message"] or "16 MiB" in reply["message"]
        assert connection.call("put", put_of("under", MESSAGE_LIMIT - 1000)) == {"result": None}
    assert table.connection.existsAll(table=table.name, tgets=[{"row": "over"}, {"row": "under"}]) == [False, True]


@pytest.mark.parametrize("mode", ["buffered-binary", "framed-compact", "http-binary"])
@pytest.mark.embedded_only("the limit is the same on a gateway, and that many gets are slow")
def test_element_count(server: Server, table: Table, mode: str) -> None:
    with RawConnection(server.port, mode, api=1) as connection:
        reply = connection.call("getRows", {"tableName": table.name, "rows": ["r"] * (ELEMENT_LIMIT + 1)})
        assert reply["throws"] == "TApplicationException"
        assert str(ELEMENT_LIMIT) in reply["message"]
        assert connection.call("getRows", {"tableName": table.name, "rows": ["r"] * ELEMENT_LIMIT}) == {"result": []}


def test_a_size_hidden_in_a_list_of_the_wrong_type_allocates_nothing(launch: Launch) -> None:
    """Read as the TGet that is expected, the number starts an unknown field: a string of 512 MiB."""
    own = launch()
    number = struct.pack(">bhix", TType.STRING, 99, 512 * MIB)
    gets = struct.pack(">bhbi", TType.LIST, 2, TType.I64, 1) + number
    with RawConnection(own.port, "buffered-binary") as connection:
        connection.socket.sendall(b"\x80\x01\0\x01" + struct.pack(">i11si", 11, b"getMultiple", 1) + gets + b"\0")
        assert "wrong type" in connection.receive("getMultiple")["message"]
    assert own.peak_memory() < 256 * MIB


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("depth", [40, 100_000])
def test_deep_nesting_is_refused(server: Server, framing: str, depth: int) -> None:
    with RawConnection(server.port, f"{framing}-binary") as connection:
        connection.socket.sendall(frame(framing, nested_structs(30)))
        assert connection.receive("getClusterId")["result"]
        connection.socket.sendall(frame(framing, nested_structs(depth)))
        assert "limit of 32" in connection.receive("getClusterId")["message"]


@pytest.mark.parametrize(
    "garbage",
    [
        pytest.param(b"\xff" * 64, id="no-known-transport"),
        pytest.param(b"\x80\x01\x00\x01\xff\xff\xff\xff" + b"\0" * 16, id="negative-name-length"),
        pytest.param(b"\x82\x21" + b"\xff" * 32, id="endless-varint"),
        pytest.param(with_unknown_field(99, b"\0" * 8), id="unknown-wire-type"),
        pytest.param(with_unknown_field(TType.STRING, struct.pack(">i", -1)), id="negative-string-length"),
        pytest.param(with_unknown_field(TType.LIST, struct.pack(">bi", TType.I32, -1)), id="negative-list-size"),
        pytest.param(frame("framed", encode(2, "binary", "getClusterId", {})[:-1]), id="frame-ends-mid-message"),
    ],
)
def test_garbage_closes_the_connection(server: Server, table: Table, garbage: bytes) -> None:
    with RawConnection(server.port) as connection:
        connection.socket.sendall(garbage)
        assert table.connection.getClusterId().encode() not in connection.read_until_closed()


@pytest.mark.parametrize("encoding", ["binary", "compact"])
@pytest.mark.parametrize("framing", FRAMINGS)
def test_damaged_calls_leave_the_server_running(server: Server, table: Table, framing: str, encoding: str) -> None:
    damage = random.Random(4)
    put = tput("r", {"f:a": "1", "g:b": "2"}, attributes={"a": "b"}, timestamp=10, durability="ASYNC_WAL")
    intact = encode(2, encoding, "putMultiple", {"table": table.name, "tputs": [put, put]})
    for _ in range(300):
        message = bytearray(intact)
        for _ in range(damage.randint(1, 3)):
            message[damage.randrange(len(message))] = damage.randrange(256)
        with RawConnection(server.port) as connection:
            connection.socket.sendall(frame(framing, bytes(message)))
            with suppress(OSError):  # The server may have hung up already.
                connection.socket.shutdown(socket.SHUT_WR)
            connection.read_until_closed()
    assert table.increment("after", "f:n") == 1


def test_row_key_length(table: Table) -> None:
    longest = noise(1, 32_767)
    table.put(longest, {"f:a": "1"})
    with refused("TIOError", "32767"):
        table.put(longest + "x", {"f:a": "1"})
    with refused("TIOError"):
        table.put("", {"f:a": "1"})
    assert table.contents() == {longest: {"f:a": "1"}}


def test_qualifier_length(table: Table) -> None:
    longest = "f:" + noise(2, 65_535)
    table.put("r", {longest: "1"})
    with refused("TIOError", "65535"):
        table.put("r", {longest + "x": "1"})
    assert table.get("r") == {longest: "1"}


def test_value_length(table: Table) -> None:
    largest = noise(3, largest_value("r", "f:a"))
    table.put("r", {"f:a": largest})
    with refused("TIOError"):
        table.put("r", {"f:a": largest + "x"})
    with refused("TIOError"):
        table.append("r", "f:a", "x")
    intact = table.get("r") == {"f:a": largest}  # pytest would take minutes to explain a difference this large.
    assert intact


@pytest.mark.embedded_only("10,000 regions are too many for a small cluster")
def test_split_key_count(table: Table) -> None:
    descriptor = {"tableName": {"qualifier": f"{table.name}_split"}, "columns": [{"name": "f"}]}
    keys = [str(number) for number in range(10_001)]
    with refused("TIOError", "10000"):
        table.connection.createTable(desc=descriptor, splitKeys=keys)
    table.connection.createTable(desc=descriptor, splitKeys=keys[1:])


@pytest.mark.embedded_only("a delete on HBase passes over no cells")
def test_cells_that_deletes_pass_over(table: Table) -> None:
    table.put("r", {f"f:{number}": "" for number in range(10_000)}, timestamp=5000)
    versions = [{"family": "f", "timestamp": number} for number in range(4000, 5001)]
    delete = {"row": "r", "deleteType": "DELETE_FAMILY_VERSION"}
    with refused("TIOError", "8388608"):
        table.connection.deleteSingle(table=table.name, tdelete=delete | {"columns": versions[:-1]})
    assert table.get("r", "f:0") == {"f:0": ""}
    table.connection.deleteSingle(table=table.name, tdelete=delete | {"columns": versions[-800:]})
    assert table.get("r") == {}
