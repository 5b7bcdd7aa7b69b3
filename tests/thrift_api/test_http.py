"""Thrift over HTTP."""

from collections.abc import Iterator

import pytest

from support.client import Table, tput
from support.process import Server
from support.raw import RawConnection, encode, http_head


@pytest.fixture
def connection(server: Server) -> Iterator[RawConnection]:
    with RawConnection(server.port, "http-binary") as opened:
        yield opened


@pytest.fixture
def put(table: Table) -> bytes:
    return encode(2, "binary", "put", {"table": table.name, "tput": tput("r", {"f:a": "1"})})


def test_a_request_from_a_web_page_is_forbidden(connection: RawConnection, table: Table, put: bytes) -> None:
    connection.socket.sendall(http_head("Origin: http://page.example", f"Content-Length: {len(put)}") + put)
    assert connection.http_response().status == 403
    assert table.contents() == {}


@pytest.mark.parametrize("method", ["GET", "PUT", "DELETE", "OPTIONS"])
def test_only_post_is_allowed(connection: RawConnection, table: Table, put: bytes, method: str) -> None:
    connection.socket.sendall(http_head(f"Content-Length: {len(put)}", method=method) + put)
    assert connection.http_response().status == 405
    assert table.contents() == {}


def test_any_path_and_header_case_will_do(connection: RawConnection, table: Table, put: bytes) -> None:
    connection.socket.sendall(http_head(f"content-LENGTH: {len(put)}", path="/some/path?x=1") + put)
    assert connection.receive("put") == {"result": None}
    assert table.get("r") == {"f:a": "1"}


def test_a_chunked_body(connection: RawConnection, table: Table, put: bytes) -> None:
    chunks = [put[:1], put[1:30], put[30:], b""]
    body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    connection.socket.sendall(http_head("Transfer-Encoding: chunked") + body)
    assert connection.receive("put") == {"result": None}
    assert connection.call("exists", {"table": table.name, "tget": {"row": "r"}}) == {"result": True}


def test_a_client_that_expects_100_continue_gets_it(connection: RawConnection, table: Table, put: bytes) -> None:
    connection.socket.sendall(http_head("Expect: 100-continue", f"Content-Length: {len(put)}"))
    assert connection.stream.readline().startswith(b"HTTP/1.1 100 ")
    assert connection.stream.readline() == b"\r\n"
    connection.socket.sendall(put)
    assert connection.receive("put") == {"result": None}
    assert table.get("r") == {"f:a": "1"}


def test_the_connection_stays_open_until_the_client_says_close(connection: RawConnection, put: bytes) -> None:
    for headers in ([], ["Connection: keep-alive"], ["Connection: close"]):
        connection.socket.sendall(http_head(*headers, f"Content-Length: {len(put)}") + put)
        assert connection.receive("put") == {"result": None}
    assert connection.read_until_closed() == b""


def test_each_request_picks_its_own_protocol(connection: RawConnection, table: Table) -> None:
    for encoding in ("binary", "compact", "binary"):
        connection.encoding = encoding
        assert connection.call("exists", {"table": table.name, "tget": {"row": "r"}}) == {"result": False}
