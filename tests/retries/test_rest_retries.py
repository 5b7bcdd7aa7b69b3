"""Retry tokens and bounded increments over REST."""

from typing import Any

import pytest

from support.client import Table, pack, token
from support.process import Server
from support.raw import RawConnection, http_head
from support.rest import RAW, Rest, cell_set
from support.waiting import now_ms

pytestmark = pytest.mark.usefixtures("token_tables")

Json = Any
BEFORE = {"f:a": "old", "f:n": pack(5)}
OLD, NEW = (b"r", b"f:a", b"old"), (b"r", b"f:a", b"new")
WRITES = {
    "put": ("PUT", "r", cell_set(NEW)),
    "rows": ("POST", "r", cell_set((b"q", b"f:a", b"new"), NEW)),
    "check-put": ("PUT", "r?check=put", cell_set(NEW, OLD)),
    "check-delete": ("PUT", "r?check=delete", cell_set(OLD)),
    "increment": ("PUT", "r?check=increment&rr=true", cell_set((b"r", b"f:n", b"1"))),
    "append": ("PUT", "r?check=append", cell_set(NEW)),
    "delete": ("DELETE", "r", None),
}


@pytest.mark.parametrize("prefix", ["", "/-/once"])
@pytest.mark.parametrize("write", WRITES)
def test_a_write_applies_once(rest: Rest, table: Table, write: str, prefix: str) -> None:
    method, path, body = WRITES[write]
    table.put("r", BEFORE)
    first = rest.send(method, f"{prefix}/{table.name}/{path}", body, idempotency_key=table.name).expect(200)
    assert table.get("r") != BEFORE
    for row in table.contents():
        table.delete(row)
    table.put("r", BEFORE)
    again = rest.send(method, f"{prefix}/{table.name}/{path}", body, idempotency_key=table.name).expect(200)
    assert again.body == first.body
    assert table.contents() == {"r": BEFORE}


def test_a_key_may_be_quoted_and_crosses_protocols(rest: Rest, table: Table) -> None:
    key = f'{table.name} "a\\b'
    for spelling in (key, f'"{table.name} \\"a\\\\b"'):
        reply = rest.send("POST", f"/-/increment/{table.name}/r/f:n?by=3", idempotency_key=spelling)
        assert reply.json() == {"applied": True, "value": 3}
    assert table.increment_within("r", "f:n", 3, attributes=token(key)) == (True, 3)


def test_a_retried_delete_of_all_times_is_the_same_request(rest: Rest, table: Table) -> None:
    table.put("r", BEFORE, timestamp=now_ms() + 10**9)
    for _ in range(2):
        rest.send("DELETE", f"/{table.name}/r//0,{2**63 - 1}", idempotency_key=table.name).expect(200)
    assert table.contents() == {}


def test_errors_about_tokens(rest: Rest, table: Table) -> None:
    def put(value: bytes, key: str, status: int, mention: str = "") -> None:
        rest.put(f"/{table.name}/r/f:a", value, content_type=RAW, idempotency_key=key).expect(status, mention)

    put(b"first", table.name, 200)
    put(b"second", table.name, 422, "TokenReusedException: ")
    put(b"second", "t1.1.id", 422, "TokenExpiredException: ")
    put(b"second", f"t1.{now_ms() * 2}.id", 422, "TokenFromFutureException: ")
    put(b"second", "", 400, "empty")
    put(b"second", '""', 400, "empty")
    rest.put(f"/-/once/{table.name}/r", cell_set(NEW)).expect(400, "Idempotency-Key")
    assert table.get("r") == {"f:a": "first"}


def test_two_keys_are_refused(server: Server, table: Table) -> None:
    table.put("r", BEFORE)
    with RawConnection(server.rest_port) as raw:
        keys = ["Idempotency-Key: one", "Idempotency-Key: two"]
        raw.socket.sendall(http_head(*keys, method="DELETE", path=f"/{table.name}/r"))
        assert raw.http_response().status == 400
    assert table.get("r") == BEFORE


def test_a_route_that_cannot_honour_a_key_refuses_it(rest: Rest, table: Table) -> None:
    table.put("r", BEFORE)
    scanner = rest.open_scanner(table.name)
    for method, path in [
        ("DELETE", f"/{table.name}/schema"),
        ("POST", "/namespaces/keyed"),
        ("PUT", f"/{table.name}/scanner"),
        ("GET", scanner),
    ]:
        rest.send(method, path, idempotency_key="key").expect(400, "Idempotency-Key")
    assert rest.get(scanner).cells() == rest.get(f"/{table.name}/r", idempotency_key="key").cells()


def test_bounded_increments(rest: Rest, table: Table) -> None:
    def add(query: str) -> Json:
        return rest.send("POST", f"/-/increment/{table.name}/a%2Fb/f:n?text=true&{query}").json()

    assert add("by=100&max=100") == {"applied": True, "value": 100}
    assert add("by=-70&min=0") == {"applied": True, "value": 30}
    assert add("by=-70&min=0") == {"applied": False, "value": 30}
    assert table.contents() == {"a/b": {"f:n": "30"}}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("r/f:n", None),
        ("r/f:n?by=", None),
        ("r/f:n?by=1.5", None),
        ("r/f:n?by=1&min=", None),
        ("r/f:n?by=1&minimum=5", None),
        ("r/f:n?by=1&min=5&min=0", None),
        ("r/f:n?by=1&min=1&max=0", None),
        ("r/f:n?by=1", {"min": 5}),
        ("r/f?by=1", None),
        ("r/f:n,f:m?by=1", None),
        ("r*/f:n?by=1", None),
    ],
)
def test_a_bound_is_never_dropped(rest: Rest, table: Table, path: str, body: Json) -> None:
    rest.send("POST", f"/-/increment/{table.name}/{path}", body).expect(400)
    assert table.contents() == {}
