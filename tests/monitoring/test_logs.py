"""What the log says of refusals, closes and slow requests, and what it never says."""

import re
import socket
import ssl
import struct
import subprocess

import pytest

from support import riak_pb
from support.client import CallError, open_table, unique_name
from support.logs import await_line
from support.process import HOST, serve_command
from support.raw import RawConnection, encode, frame
from support.rest import RAW, Rest
from support.riak import Riak
from support.waiting import PATIENCE_SECONDS

SECRET = "hunter2"
CLIENT = r"127\.0\.0\.1:\d+"
THRIFT_CALL = ("getTableNames", {})


def ports_of(server):
    return {
        "thrift": server.port,
        "rest": server.rest_port,
        "riak-http": server.riak_http_port,
        "riak-pb": server.riak_pb_port,
        "admin": server.admin_port,
    }


def send_until_closed(port, data):
    """Returns the client's own port."""
    with RawConnection(port) as connection:
        connection.socket.sendall(data)
        connection.read_until_closed()
        return connection.socket.getsockname()[1]


def test_a_refusal_names_its_operation_table_client_and_reason(own):
    name = unique_name()
    with open_table(own.address, name) as table, pytest.raises(CallError):
        table.get("r")
    await_line(own, rf"refused thrift2 get on '{name}' from {CLIENT} \(table_not_found\): table does not exist")
    with Rest(own.rest_port) as rest:
        rest.get(f"/{name}/r").expect(404)
        rest.send("PATCH", f"/{name}/r").expect(405)
    await_line(own, rf"refused rest get_rows on '{name}' from {CLIENT} \(table_not_found\)")
    await_line(own, rf"refused rest request from {CLIENT} \(unsupported\): nothing is served for its method")
    with Riak(own.riak_http_port) as riak:
        riak.get("/types/nope/buckets/b/keys/k").expect(404)
    await_line(own, r"refused riak-http get_object on 'nope/b' .*there is no bucket type")
    with riak_pb.PbConnection(own.riak_pb_port) as pb:
        with pytest.raises(riak_pb.RiakError):
            pb.call("RpbGetReq", type=b"nope", bucket=b"b", key=b"k")
        with pytest.raises(riak_pb.RiakError):
            pb.exchange(riak_pb.frame(23))
    await_line(own, r"refused riak-pb get_object on 'nope/b' .*there is no bucket type")
    await_line(own, r"refused riak-pb request .*MapReduce is not supported")


def test_keys_values_filters_and_headers_stay_out_of_the_log(launch):
    server = launch("--slow-ms", "0")
    with open_table(server.address) as table:
        table.put(SECRET, {f"f:{SECRET}": f"{SECRET}!!"})
        with pytest.raises(CallError, match=SECRET):
            table.increment_within(SECRET, f"f:{SECRET}", 1, decimalText=True)
        with pytest.raises(CallError, match=SECRET):
            table.scan(filterString=f"ValueFilter(=, '{SECRET}')")
    with Rest(server.rest_port) as rest:
        rest.get(f"/{table.name}/{SECRET}?v={SECRET}", authorization=SECRET).expect(400, SECRET)
    with Riak(server.riak_http_port) as riak:
        path = f"/types/counters/buckets/{table.name}/datatypes/{SECRET}"
        riak.post(path, {"increment": 2**63 - 1}).expect(204)
        riak.post(path, {"increment": 2**63 - 1}).expect(409, str(2**63 - 1))
    server.stop()
    log = server.log.read_text()
    assert log.count(" refused ") == 4
    assert "adding ? to a counter at ? would overflow" in log
    assert SECRET not in log
    assert str(2**63 - 1) not in log


def test_a_client_cannot_forge_a_line(own):
    forged = "x\n2030-01-01T00:00:00.000+00:00 error: forged\x1b[2J"
    with open_table(own.address, forged) as table, pytest.raises(CallError):
        table.get("r")
    assert r"'x\n2030" in await_line(own, "refused thrift2 get")
    own.stop()
    assert not re.search(r"^2030|\x1b", own.log.read_text(), re.MULTILINE)


def test_a_flood_of_refusals_is_a_few_lines_and_hides_no_other(own):
    with Rest(own.rest_port) as rest:
        for _ in range(500):
            rest.get("/missing/r").expect(404)
        rest.get("/missing/schema").expect(404)
    own.stop()
    log = own.log.read_text()
    assert 5 <= log.count("refused rest get_rows") < 50
    assert "refused rest get_schema" in log


def test_a_log_that_nobody_reads_does_not_stop_the_server(tmp_path):
    with subprocess.Popen(serve_command(tmp_path, "--slow-ms", "0"), stderr=subprocess.PIPE, pipesize=4096) as process:
        try:
            line = next(line for line in process.stderr if b"rest listening on" in line)
            with Rest(int(line.rpartition(b":")[2])) as rest:
                for path in ("r", "schema", "regions", "multiget?row=r", "r*") * 5:
                    rest.get(f"/{'t' * 90}/{path}").expect(404)
                rest.get("/version").expect(200)
        finally:
            process.kill()


def test_slow_requests_are_logged_from_the_threshold_on(launch):
    for threshold, expected in (("0", 1), ("86400000", 0)):
        server = launch("--slow-ms", threshold)
        with open_table(server.address) as table:
            table.put("r", {"f:q": "v"})
        server.stop()
        lines = re.findall(rf"slow thrift2 put on '{table.name}' from {CLIENT}: [\d.]+ ms", server.log.read_text())
        assert len(lines) == expected


@pytest.mark.parametrize(
    ("right", "messages"),
    [
        (
            "thrift",
            [
                frame(framing, encode(1, encoding, *THRIFT_CALL))
                for framing in ("buffered", "framed")
                for encoding in ("binary", "compact")
            ],
        ),
        ("riak-pb", [riak_pb.frame(1), riak_pb.request("DtFetchReq", type=b"sets", bucket=b"b", key=b"k")]),
    ],
    ids=["thrift", "riak-pb"],
)
def test_a_binary_client_on_the_wrong_port_is_told_the_right_one(own, right, messages):
    others = ports_of(own)
    right_port = others.pop(right)
    for name, port in others.items():
        for message in messages:
            source = send_until_closed(port, message)
            line = await_line(own, rf"closed {name} connection from {HOST}:{source} \(wrong_protocol\)")
            assert line.endswith(f"the {right} port is {HOST}:{right_port}")


def test_tls_on_a_plain_port_is_named(own):
    for name, port in ports_of(own).items():
        plain = socket.create_connection((HOST, port), PATIENCE_SECONDS)
        with plain, pytest.raises((ssl.SSLError, ConnectionError)):
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(plain, server_hostname="localhost")
        await_line(own, rf"closed {name} connection .*speaks TLS")


def test_an_http_client_on_the_wrong_port_is_told_the_right_one(own):
    ports = ports_of(own)
    for asked, path, right in [
        ("riak-pb", "/ping", "riak-http"),
        ("rest", "/types/sets/buckets/b/datatypes/k", "riak-http"),
        ("thrift", "/version/cluster", "rest"),
        ("riak-http", "/metrics", "admin"),
        ("admin", "/accounts/schema", "rest"),
    ]:
        with Rest(ports[asked]) as client:
            assert client.get(path).status >= 400
        await_line(own, rf"refused {asked} .*the {right} port is {HOST}:{ports[right]}$")


def test_a_close_has_its_reason(own):
    send_until_closed(own.rest_port, b"GET / HTTP/9\r\n\r\n")
    await_line(own, r"closed rest connection .*\(bad_request\): malformed HTTP")
    send_until_closed(own.port, b"\xf0" * 16)
    await_line(own, r"closed thrift connection .*\(bad_request\): malformed Thrift message: it does not start")
    with Rest(own.rest_port) as rest:
        rest.put("/t/r/f:q", b"v", content_type=RAW, origin="http://page.example").expect(403)
    await_line(own, r"closed rest connection .*\(denied\): .*web page")
    with RawConnection(own.port) as leaving:
        leaving.socket.sendall(leaving.request("get", {"table": "t", "tget": {"row": "r"}})[:-3])
    await_line(own, r"closed thrift connection .*\(client_left\)")


def test_a_health_check_that_resets_its_connection_is_not_logged(own):
    with Rest(own.admin_port) as checker:
        checker.get("/health").expect(200)
        checker.connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    own.stop()
    assert "closed" not in own.log.read_text()
