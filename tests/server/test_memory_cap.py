"""The server lives under a cap, which fails any allocation past its budget, touched or not."""

import gzip
import json
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack

import pytest
from thrift.Thrift import TType
from thrift.transport.TTransport import TTransportException

from support.client import CallError, Connection, Json, Table, open_table, token, tput
from support.metrics import Metrics
from support.process import MIB, Launch, Server
from support.raw import RawConnection, encode, frame, http_head
from support.rest import JSON, PROTOBUF, RAW, XML, Rest
from support.riak_pb import PbConnection, RiakError, delimited, varint
from support.riak_pb import frame as pb_frame
from support.waiting import in_parallel, wait_until

BUDGET = 128 * MIB
REQUEST_LIMIT = BUDGET // 8
# Nearly as much as one request can bring.
HUGE = 15 * MIB


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with Server(tmp_path_factory.mktemp("capped"), "--memory", str(BUDGET), memory_cap=BUDGET) as capped:
        yield capped


def test_the_cap_stops_a_server_whose_budget_is_above_it(launch: Launch) -> None:
    def make_a_large_call(server: Server) -> None:
        with open_table(server.address) as table:
            table.put("r", {f"f:{number}": "x" * 8 * MIB for number in range(8)})

    make_a_large_call(launch("--memory", "4GiB"))
    with pytest.raises((CallError, TTransportException), match=r"bad_alloc|read 0 bytes|unexpected exception"):
        make_a_large_call(launch("--memory", "4GiB", memory_cap=BUDGET))


def thrift_start(encoding: str, field: bytes) -> bytes:
    return encode(2, encoding, "getClusterId", {})[:-1] + field


def upload_head(path: str, content_type: str, *headers: str) -> bytes:
    return http_head(f"Content-Type: {content_type}", *headers, path=path)


def declarations() -> Iterator[tuple[str, str, bytes]]:
    """A name, a port and the start of a request that claims to be huge."""
    fields = {
        "binary string": thrift_start("binary", struct.pack(">bhi", TType.STRING, 99, HUGE)),
        "binary list": thrift_start("binary", struct.pack(">bhbi", TType.LIST, 99, TType.STRUCT, 130_000)),
        "binary map": thrift_start("binary", struct.pack(">bhbbi", TType.MAP, 99, TType.STRING, TType.STRING, 60_000)),
        "compact string": thrift_start("compact", b"\x18" + varint(HUGE)),
        "compact list": thrift_start("compact", b"\x19\xfc" + varint(130_000)),
    }
    for name, start in fields.items():
        yield f"thrift {name}", "port", start
        yield f"thrift framed {name}", "port", struct.pack(">i", HUGE + 1000) + start
    yield "riak-pb", "riak_pb_port", struct.pack(">IB", HUGE, 11) + b"\x22" + varint(HUGE - 10)
    for port, path, content_type, first in [
        ("port", "/", "application/x-thrift", fields["binary string"]),
        ("rest_port", "/t/r/f:a", RAW, b"x"),
        ("rest_port", "/t/r", JSON, b"{"),
        ("riak_http_port", "/buckets/b/keys/k", RAW, b"x"),
        ("riak_http_port", "/types/sets/buckets/b/datatypes/k", JSON, b"{"),
        ("admin_port", "/replication", PROTOBUF, b"\n"),
    ]:
        name, length = f"{port} {path}", f"Content-Length: {HUGE + 1000}"
        yield f"{name} length", port, upload_head(path, content_type, length) + first
        chunk = b"%x\r\n" % (HUGE + 1000) + first
        yield f"{name} chunk", port, upload_head(path, content_type, "Transfer-Encoding: chunked") + chunk
        if content_type == JSON:
            yield f"{name} gzip", port, upload_head(path, JSON, length, "Content-Encoding: gzip") + b"\x1f\x8b"


def await_all_input_taken(server: Server) -> None:
    wait_until(lambda: not any(received for _, received in server.socket_queues()), "the server to read")


@pytest.mark.parametrize(("port", "start"), [pytest.param(*case[1:], id=case[0]) for case in declarations()])
def test_a_declared_length_takes_no_memory_or_disk(server: Server, port: str, start: bytes) -> None:
    before = server.allocated()
    with ExitStack() as stack:
        connections = [stack.enter_context(RawConnection(getattr(server, port))) for _ in range(40)]
        for connection in connections:
            connection.socket.sendall(start)
        await_all_input_taken(server)
        metrics = Metrics(server)
        assert server.allocated() - before < 8 * MIB
        assert metrics.total("cellar_memory_used_bytes", part="requests") == metrics.total("cellar_spooled_bytes") == 0
        # They are still waited for, not refused.
        assert not any(connection.answers_within(0) for connection in connections)


@pytest.mark.parametrize("framing", ["framed", "http"])
@pytest.mark.parametrize("kind", [TType.STRING, TType.LIST])
def test_a_whole_thrift_message_that_declares_more_than_it_holds(server: Server, framing: str, kind: int) -> None:
    sizes = struct.pack(">i", 2**31 - 1) if kind == TType.STRING else struct.pack(">bi", TType.STRUCT, 2**31 - 1)
    with RawConnection(server.port, f"{framing}-binary") as connection:
        connection.socket.sendall(frame(framing, thrift_start("binary", struct.pack(">bh", kind, 99) + sizes + b"\0")))
        assert connection.receive("getClusterId")["throws"] == "TApplicationException"


def test_a_whole_protobuf_message_that_declares_more_than_it_holds(server: Server, table: Table) -> None:
    body = b"\n" + varint(2**31 - 100) + b"x"
    with PbConnection(server.riak_pb_port) as pb, pytest.raises(RiakError, match="not valid protobuf"):
        pb.exchange(pb_frame(11, body))
    with Rest(server.rest_port) as rest, Rest(server.admin_port) as admin:
        rest.send("POST", f"/{table.name}/r", body, content_type=PROTOBUF).expect(400)
        assert b"not that of a Cellar site" in admin.send("POST", "/replication", body, content_type=PROTOBUF).body


Attempt = Callable[[Server, str], str]


def thrift(call: str, arguments: Callable[[str], Json]) -> Attempt:
    def attempt(server: Server, table: str) -> str:
        with Connection(2, server.address) as connection, pytest.raises(CallError) as caught:
            getattr(connection, call)(**arguments(table))
        return caught.value.message

    return attempt


def put(row: Callable[[], Json]) -> Attempt:
    return thrift("put", lambda table: {"table": table, "tput": row()})


def create(name: Callable[[], str] = lambda: "t", family: Callable[[], Json] = lambda: {"name": "f"}) -> Attempt:
    return thrift("createTable", lambda _: {"desc": {"tableName": {"qualifier": name()}, "columns": [family()]}})


def filtered(text: Callable[[], str]) -> Attempt:
    return thrift("get", lambda table: {"table": table, "tget": {"row": "r", "filterString": text()}})


def pattern(text: str, count: int = 1) -> Attempt:
    return filtered(lambda: " OR ".join([f"ValueFilter(=, 'regexstring:{text}')"] * count))


def http(port: str, path: str, body: Callable[[], bytes], content_type: str = JSON, **headers: str) -> Attempt:
    def attempt(server: Server, table: str) -> str:
        with Rest(getattr(server, port)) as connection:
            reply = connection.send(
                "PUT" if path.endswith("props") else "POST",
                path.format(table),
                body(),
                content_type=content_type,
                **headers,
            )
        assert 400 <= reply.status < 500
        return reply.body.decode()

    return attempt


def update(bucket_type: str, body: Callable[[], Json]) -> Attempt:
    path = f"/types/{bucket_type}/buckets/b/datatypes/k"
    return http("riak_http_port", path, lambda: json.dumps(body()).encode())


def protobuf(code: int, payload: Callable[[], bytes]) -> Attempt:
    def attempt(server: Server, _: str) -> str:
        with PbConnection(server.riak_pb_port) as pb, pytest.raises(RiakError) as caught:
            pb.exchange(pb_frame(code, payload()))
        return str(caught.value)

    return attempt


def call_larger_than_memory(server: Server, _: str) -> str:
    with RawConnection(server.port) as connection:
        connection.socket.sendall(thrift_start("binary", b""))
        for _piece in range(2 * BUDGET // MIB):
            connection.socket.sendall(struct.pack(">bhi", TType.STRING, 99, MIB) + bytes(MIB))
        return connection.receive("getClusterId")["message"]


def huge() -> str:
    return "x" * HUGE


def gzip_of_a_gibibyte() -> bytes:
    return gzip.compress(b" " * MIB) * 1024


def pb_put(bucket: bytes = b"b", key: bytes = b"k", content: bytes = delimited(1, b"v")) -> bytes:
    return delimited(1, bucket) + delimited(2, key) + delimited(4, content)


def pb_nested_maps(depth: int) -> bytes:
    operation = b""
    for _ in range(depth):
        operation = delimited(2, delimited(1, delimited(1, b"m") + b"\x10\x05") + delimited(6, operation))
    return delimited(1, b"b") + delimited(2, b"k") + delimited(3, b"maps") + delimited(5, delimited(3, operation))


SET = "/types/sets/buckets/b/datatypes/k"
# What the refusal must say, and a request that goes as far past the limit as the other limits let it.
EXCESSES: dict[str, tuple[object, Attempt]] = {
    "request": (REQUEST_LIMIT, call_larger_than_memory),
    "row key": (32767, put(lambda: tput(huge(), {"f:a": ""}))),
    "qualifier": (65535, put(lambda: tput("r", {"f:" + huge(): ""}))),
    "value": (10 * MIB, put(lambda: tput("r", {"f:a": huge()}))),
    "token": (255, put(lambda: tput("r", {"f:a": ""}, attributes=token(huge())))),
    "table name": (255, create(name=huge)),
    "family name": (127, create(family=lambda: {"name": huge()})),
    "schema": (MIB, create(family=lambda: {"name": "f", "attributes": {"a": huge()}})),
    "filter": (MIB, filtered(huge)),
    "filter parts": (10_000, filtered(lambda: " OR ".join(["KeyOnlyFilter()"] * 50_000))),
    "filter nesting": (100, filtered(lambda: "(" * MIB)),
    "patterns": (64, pattern("a.b", 9000)),
    "pattern": (16384, pattern("a" * 1_000_000)),
    "pattern expanded": (32768, pattern(r"\pL{1000}" * 1000)),
    "scanner": (
        "to describe",
        thrift(
            "openScanner",
            lambda table: {
                "table": table,
                "tscan": {"columns": [{"family": "f", "qualifier": f"{n:060000}"} for n in range(250)]},
            },
        ),
    ),
    "REST gzip": (REQUEST_LIMIT, http("rest_port", "/{}/r", gzip_of_a_gibibyte, content_encoding="gzip")),
    "REST JSON items": (131072, http("rest_port", "/{}/r", lambda: b'{"Row":[' + b"{}," * (HUGE // 3))),
    "REST XML items": (131072, http("rest_port", "/{}/r", lambda: b"<a>" * (HUGE // 3), XML)),
    "REST protobuf items": (131072, http("rest_port", "/{}/r", lambda: b"\n\0" * (HUGE // 2), PROTOBUF)),
    "REST JSON nesting": (16, http("rest_port", "/{}/r", lambda: b"[" * 100_000)),
    "HTTP head": (131072, http("rest_port", "/{}/r", bytes, x="x" * 140_000)),
    "HTTP headers": (128, http("riak_http_port", SET, bytes, **{f"h{n}": "" for n in range(5000)})),
    "Riak gzip": (REQUEST_LIMIT, http("riak_http_port", SET, gzip_of_a_gibibyte, content_encoding="gzip")),
    "member": (65535, update("sets", lambda: {"add": "x" * MIB})),
    "members": (16384, update("sets", lambda: {"add_all": list(map(str, range(130_000)))})),
    "register": (2 * MIB, update("registers", lambda: {"assign": "x" * 3 * MIB})),
    "JSON maps in maps": (
        32,
        http(
            "riak_http_port",
            "/types/maps/buckets/b/datatypes/k",
            lambda: b'{"update":{"m_map":' * 30_000 + b"{}" + b"}}" * 30_000,
        ),
    ),
    "protobuf maps in maps": (32, protobuf(82, lambda: pb_nested_maps(3000))),
    "bucket": (1024, protobuf(11, lambda: pb_put(bucket=bytes(HUGE)))),
    "key": (8192, protobuf(11, lambda: pb_put(key=bytes(HUGE)))),
    "object": (10 * MIB, protobuf(11, lambda: pb_put(content=delimited(1, bytes(HUGE))))),
    "metadata": (65536, protobuf(11, lambda: pb_put(content=delimited(1, b"") + delimited(2, b"x" * HUGE)))),
    "protobuf request": (131072, protobuf(9, lambda: delimited(1, bytes(HUGE)))),
    "properties": (
        16384,
        http("riak_http_port", "/buckets/b/props", lambda: json.dumps({"props": {"a": "x" * MIB}}).encode()),
    ),
}


@pytest.mark.parametrize("name", EXCESSES)
@pytest.mark.parametrize("clients", [1, pytest.param(8, marks=pytest.mark.slow)])
def test_far_past_a_limit_comes_a_refusal_that_names_it(server: Server, table: Table, name: str, clients: int) -> None:
    limit, attempt = EXCESSES[name]
    for refusal in in_parallel(clients, lambda _: attempt(server, table.name)):
        assert str(limit) in refusal
        assert len(refusal) < 1000
    assert table.contents() == {}


def test_a_body_that_the_cap_leaves_no_room_to_parse_is_not_called_malformed(launch: Launch) -> None:
    # The parser reserves about fifteen times the body, and touches little of that.
    server = launch("--memory", "4GiB", memory_cap=BUDGET)
    with Rest(server.riak_http_port) as riak:
        reply = riak.send("POST", SET, b'{"add":"a"}' + b" " * HUGE, content_type=JSON)
        assert (reply.status, b"refused the memory" in reply.body) == (503, True)
        assert riak.send("POST", SET, b'{"add":"a"}', content_type=JSON).status == 204
