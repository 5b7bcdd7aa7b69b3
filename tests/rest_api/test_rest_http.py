"""The HTTP under the API."""

import pytest

from support.client import Table
from support.process import HOST, Server
from support.raw import RawConnection, http_head
from support.rest import JSON, RAW, XML, Rest


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("TEXT/XML, application/json", XML),
        ("*/*, application/json", JSON),
        ("text/*", XML),
        ("application/octet-stream;q=0, */*", JSON),
        ("text/html, image/gif, *; q=.2", RAW),
    ],
)
def test_accept_chooses_the_format(rest: Rest, table: Table, accept: str, chosen: str) -> None:
    table.put("r", {"f:q": "v"})
    assert rest.get(f"/{table.name}/r/f:q", accept=accept).headers["Content-Type"] == chosen


def test_refusals_name_what_is_allowed(rest: Rest, table: Table) -> None:
    rest.get(f"/{table.name}/r", accept="application/xml").expect(406, XML)
    rest.put(f"/{table.name}/r", b"x", content_type="text/plain").expect(415, JSON)
    assert rest.get(f"/{table.name}/scanner").expect(405).headers["Allow"] == "PUT, POST, OPTIONS"


def test_a_web_page_cannot_use_the_api(rest: Rest, table: Table) -> None:
    rest.put(f"/{table.name}/r/f:q", b"v", content_type=RAW, origin="null").expect(403)
    assert table.contents() == {}
    rest.get(f"/{table.name}/schema", host="page.example:8080").expect(403, "web page")


@pytest.mark.parametrize("host", ["localhost:8080", "db.localhost", "[::1]:8080", "127.0.0.1", "workstation"])
def test_local_names_for_the_server_are_served(rest: Rest, table: Table, host: str) -> None:
    rest.get(f"/{table.name}/schema", host=host).expect(200)


def test_the_target_may_be_a_whole_url(rest: Rest, server: Server, table: Table) -> None:
    rest.get(f"http://{HOST}:{server.rest_port}/{table.name}/exists").expect(200)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (["Transfer-Encoding: chunked, identity"], b"400"),
        (["Transfer-Encoding: gzip, chunked"], b"400"),
        (["Transfer-Encoding: gzip", "Transfer-Encoding: chunked"], b"400"),
        (["Transfer-Encoding: chunked", "Content-Range: bytes 0-2/9", "Connection: close"], b"400"),
        (["Connection: close"], b"411"),
    ],
)
def test_a_body_that_may_not_be_the_value_is_refused(
    server: Server, table: Table, headers: list[str], status: bytes
) -> None:
    table.put("r", {"f:q": "old"})
    head = http_head(*headers, method="PUT", path=f"/{table.name}/r/f:q")
    with RawConnection(server.rest_port) as connection:
        connection.socket.sendall(head + b"3\r\nnew\r\n0\r\n\r\n")
        assert connection.read_until_closed().split()[1] == status
    assert table.get("r") == {"f:q": "old"}


def test_pipelined_requests_are_answered_in_order(server: Server, table: Table) -> None:
    path = f"/{table.name}/r/f:q"
    requests = [
        http_head("Content-Length: 3", method="PUT", path=path) + b"one",
        http_head("Content-Length: 3", method="PATCH", path=path) + b"two",
        http_head("Connection: close", method="GET", path=path),
    ]
    with RawConnection(server.rest_port) as connection:
        connection.socket.sendall(b"".join(requests))
        with connection.socket.makefile("rb") as stream:
            replies = stream.read().split(b"HTTP/1.1 ")[1:]
    assert [reply[:3] for reply in replies] == [b"200", b"405", b"200"]
    assert replies[-1].endswith(b"\r\n\r\none")
