"""Strangers cannot keep connections, and users can."""

import socket
from contextlib import ExitStack, suppress
from pathlib import Path

from support.logs import await_line
from support.metrics import Metrics
from support.process import HOST
from support.raw import encode
from support.riak_pb import request
from support.security import Secured, basic
from support.waiting import PATIENCE_SECONDS

TIMEOUT_SECONDS = 5


def await_close(stream: socket.socket) -> None:
    with suppress(ConnectionResetError):
        while stream.recv(4096):
            pass


def test_only_connections_without_a_user_are_closed(tmp_path: Path) -> None:
    secured = Secured(tmp_path, "--login-timeout", str(TIMEOUT_SECONDS))
    server = secured.server
    list_tables = encode(1, "binary", "getTableNames", {})
    with ExitStack() as stack:
        stack.callback(server.kill)
        keep = stack.enter_context

        def having_sent(port: int, data: bytes = b"", source: str = HOST) -> socket.socket:
            stream = keep(socket.create_connection((HOST, port), PATIENCE_SECONDS, (source, 0)))
            stream.sendall(data)
            return stream

        thrift, pb = keep(secured.thrift("reader")), keep(secured.pb("reader"))
        http = [
            (keep(secured.rest("root")), "/version"),
            (keep(secured.riak("root")), "/ping"),
            (keep(secured.admin("root")), "/metrics"),
        ]
        for client, path in http:
            client("GET", path).expect(200)
        silent_users = [
            having_sent(server.port, source="127.0.0.2"),
            keep(secured.tls_socket(server.port, secured.authority.context(secured.robot))),
        ]

        revoked = keep(secured.rest("writer"))
        revoked("GET", "/version").expect(200)
        del secured.users["writer"]
        secured.reload()
        strangers = [
            revoked.connection.sock,
            having_sent(server.port),
            having_sent(server.port, list_tables),
            having_sent(server.port, list_tables[:-3]),
            having_sent(server.rest_port, source="127.0.0.2"),
            having_sent(server.rest_port, b"\x16\x03\x01"),
            having_sent(server.riak_http_port, b"GET /ping HTTP/1.1\r\n"),
            having_sent(server.riak_pb_port, request("RpbStartTls")),
            having_sent(server.admin_port, b"GET /health HTTP/1.1\r\n\r\n"),
            keep(secured.tls_socket(server.port)),
        ]
        for stranger in strangers:
            await_close(stranger)
        await_line(server, rf"\(denied\): nobody logged in within {TIMEOUT_SECONDS} s")
        metrics, closed = Metrics(server, **basic("prometheus")), "cellar_connections_closed_total"
        assert metrics.total(closed) == metrics.total(closed, reason="denied") == len(strangers)

        assert thrift.exists(table=secured.table, tget={"row": "r"})
        pb.call("RpbPingReq")
        for client, path in http:
            client("GET", path).expect(200)
        for stream in silent_users:
            stream.sendall(list_tables)
            assert secured.table.encode() in stream.recv(4096)
