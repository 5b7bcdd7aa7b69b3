"""Bounded increments, and the calls that say what a server offers."""

from typing import Any

import pytest

from support.client import Connection, Table, column, open_table, pack, refused, token
from support.process import Launch, Server
from support.raw import RawConnection
from support.rest import Rest
from support.waiting import in_parallel, now_ms, wait_until

pytestmark = pytest.mark.usefixtures("token_tables")

Json = Any
MOST, LEAST = 2**63 - 1, -(2**63)


@pytest.mark.parametrize("is_text", [False, True])
@pytest.mark.parametrize(
    ("before", "amount", "bounds", "applies"),
    [
        (100, -100, {"minimum": 0}, True),
        (100, -101, {"minimum": 0}, False),
        (100, 1, {"maximum": 101}, True),
        (100, 2, {"minimum": 0, "maximum": 101}, False),
        (100, -200, {}, True),
        (100, 0, {"minimum": 100, "maximum": 100}, True),
        (-50, 20, {"minimum": 0}, False),
        (-50, 50, {"minimum": 0}, True),
        (None, 5, {"minimum": 0}, True),
        (None, -5, {"minimum": 0}, False),
        (MOST, 1, {}, False),
        (LEAST, -1, {"maximum": MOST}, False),
        (0, LEAST, {}, True),
    ],
)
def test_only_a_result_within_the_bounds_applies(
    table: Table, before: int | None, amount: int, bounds: Json, applies: bool, is_text: bool
) -> None:
    def row_with(number: int | None) -> dict[str, str]:
        return {} if number is None else {"f:n": str(number) if is_text else pack(number)}

    if before is not None:
        table.put("r", row_with(before))
    after = (before or 0) + amount if applies else before
    assert table.increment_within("r", "f:n", amount, decimalText=is_text, **bounds) == (applies, after or 0)
    assert table.get("r") == row_with(after)


@pytest.mark.parametrize("value", ["", "12.50", " 12", "12 ", "+12", "1e3", "-", str(MOST + 1), pack(12)])
def test_text_that_is_no_whole_number_is_left_alone(table: Table, value: str) -> None:
    table.put("r", {"f:n": value})
    with refused("TIOError", "not a whole decimal number"):
        table.increment_within("r", "f:n", 1, decimalText=True)
    assert table.get("r") == {"f:n": value}


def test_mistakes_are_refused(table: Table) -> None:
    table.put("r", {"f:n": "12"})
    with refused("TIOError", "a counter has 8"):
        table.increment_within("r", "f:n", 1)
    with refused("TIOError", "above the maximum"):
        table.increment_within("r", "f:m", 1, minimum=2, maximum=1)
    with refused("TIOError", "NoSuchColumnFamilyException"):
        table.increment_within("r", "missing:n", -1, minimum=0)
    with refused("TIOError", "row key"):
        table.increment_within("", "f:n", 1)
    assert table.contents() == {"r": {"f:n": "12"}}


def test_a_balance_dated_in_the_future_is_still_replaced(table: Table) -> None:
    table.put("r", {"f:n": "10"}, timestamp=now_ms() + 10**9)
    answers = [table.increment_within("r", "f:n", -4, minimum=0, decimalText=True) for _ in range(3)]
    assert answers == [(True, 6), (True, 2), (False, 2)]


def test_a_counter_keeps_its_lifetime(table: Table) -> None:
    table.increment_within("r", "f:n", 1, attributes={"_ttl": pack(1000)})
    table.increment_within("r", "f:n", 1)
    wait_until(lambda: table.get("r") == {}, "the counter to expire")


def test_a_retry_of_a_declined_increment_is_declined(table: Table) -> None:
    attributes = token()
    assert table.increment_within("r", "f:n", -1, minimum=0, attributes=attributes) == (False, 0)
    table.increment("r", "f:n", 10)
    assert table.increment_within("r", "f:n", -1, minimum=0, attributes=attributes) == (False, 0)
    with refused("TIOError", "TokenReusedException: "):
        table.increment_within("r", "f:n", -1, minimum=1, attributes=attributes)


def test_pipelining_clients_never_overdraw(server: Server, table: Table) -> None:
    table.increment("r", "f:n", 1000)
    args = {"table": table.name, "increment": {"row": "r", **column("f:n"), "amount": -1, "minimum": 0}}

    def deduct(_: int) -> list[Json]:
        with RawConnection(server.port) as raw:
            raw.socket.sendall(raw.request("cellarIncrementWithin", args) * 300)
            return [raw.receive("cellarIncrementWithin")["result"] for _ in range(300)]

    results = [result for results in in_parallel(4, deduct) for result in results]
    assert sorted(result["value"] for result in results if result["applied"]) == list(range(1000))
    assert table.get("r") == {"f:n": pack(0)}


def test_the_server_says_what_it_offers(launch: Launch) -> None:
    server = launch("--token-window", "60")
    with Connection(2, server.address) as thrift2, Rest(server.rest_port) as rest:
        start = now_ms()
        infos = [thrift2.cellarInfo(), rest.get("/-/info").json()]
        assert all(start <= info.pop("nowMs") <= now_ms() for info in infos)
        assert infos[0] == infos[1]
        assert (infos[0]["clusterId"], infos[0]["tokenWindowMs"]) == (thrift2.getClusterId(), 60_000)
        assert {"tokens", "bounded-increments"} <= set(infos[0]["features"])


def test_a_table_that_exists_takes_tokens(server: Server) -> None:
    with open_table(server.address) as table:
        assert table.connection.cellarTakesTokens(table=table.name) is True
        with refused("TIOError", "TableNotFoundException"):
            table.connection.cellarTakesTokens(table="missing")
