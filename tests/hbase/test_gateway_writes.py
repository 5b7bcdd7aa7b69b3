"""What only a gateway has to get right when it writes."""

import pytest

from support.client import (
    Connection,
    Json,
    Table,
    column,
    open_table,
    pack,
    refused,
    tdelete,
    token,
    tput,
    unpack,
    values_of,
)
from support.process import Launch, Server
from support.raw import RawConnection
from support.waiting import now_ms, wait_until

HOUR_MS = 3_600_000


def pipelined(server: Server, calls: list[tuple[str, Json]]) -> list[Json]:
    """They reach the gateway together, so it sends them together."""
    with RawConnection(server.port) as connection:
        connection.socket.sendall(b"".join(connection.request(call, args) for call, args in calls))
        return [connection.receive(call) for call, _ in calls]


def increment(table: Table, row: str, name: str, amount: int = 1, **fields: Json) -> tuple[str, Json]:
    columns = [column(name) | {"amount": amount}]
    return "increment", {"table": table.name, "tincrement": {"row": row, "columns": columns, **fields}}


def total(reply: Json) -> int | None:
    return None if "throws" in reply else unpack(*values_of(reply["result"]).values())


@pytest.mark.usefixtures("token_tables")
@pytest.mark.parametrize("with_tokens", [False, True])
@pytest.mark.parametrize("rows", ["aaaaaa", "abcabc"])
def test_a_bad_write_fails_none_that_went_with_it(
    server: Server, thrift2: Connection, rows: str, with_tokens: bool
) -> None:
    table = Table.create(thrift2)
    table.put_rows({row: {"f:text": "no counter"} for row in rows})
    names = ["f:n", "f:text", "x:n", "f:n", "f:n", "g:n"]
    calls = [
        increment(table, row, name, 10**number, attributes=token() if with_tokens else {})
        for number, (row, name) in enumerate(zip(rows, names, strict=True))
    ]
    fifth = 11_001 if rows == "aaaaaa" else 10_000
    assert list(map(total, pipelined(server, calls))) == [1, None, None, 1001, fifth, 100_000]


@pytest.mark.usefixtures("token_tables")
def test_a_rewritten_counter_keeps_its_lifetime(thrift2: Connection) -> None:
    table = Table.create(thrift2)
    table.put("r", {"f:n": pack(1), "f:other": "stays"}, attributes={"_ttl": pack(3000)})
    table.put("r", {"f:other": "stays"})
    table.increment_within("r", "f:n", 1)
    table.increment("r", "f:n", attributes=token())
    wait_until(lambda: table.get("r") == {"f:other": "stays"}, "the counter to expire")


@pytest.mark.usefixtures("token_tables")
def test_a_counter_dated_in_the_future_counts_but_outlives_puts(thrift2: Connection) -> None:
    table = Table.create(thrift2)
    table.put("r", {"f:n": pack(100)}, timestamp=now_ms() + HOUR_MS)
    assert table.increment("r", "f:n") == 101
    assert table.increment("r", "f:n", attributes=token()) == 102
    assert table.increment_within("r", "f:n", 1) == (True, 103)
    table.put("r", {"f:n": pack(0), "f:other": "1"}, attributes=token())
    table.put("r", {"f:other": "2"})
    assert table.get("r") == {"f:n": pack(103), "f:other": "2"}


@pytest.mark.usefixtures("token_tables")
@pytest.mark.parametrize("with_tokens", [False, True])
def test_writes_that_go_with_a_future_counter_stay_in_the_present(
    server: Server, thrift2: Connection, with_tokens: bool
) -> None:
    def fields() -> Json:
        return {"attributes": token()} if with_tokens else {}

    table = Table.create(thrift2)
    table.put("r", {"f:n": pack(100)}, timestamp=now_ms() + HOUR_MS)
    bounded = {"row": "r", **column("f:n"), "amount": 1, **fields()}
    calls = [
        ("cellarIncrementWithin", {"table": table.name, "increment": bounded}),
        ("put", {"table": table.name, "tput": tput("r", {"f:a": "first"}, **fields())}),
        increment(table, "r", "f:m", **fields()),
    ]
    assert not any("throws" in reply for reply in pipelined(server, calls))
    table.put("r", {"f:a": "second", "f:m": pack(0)})
    assert table.get("r") == {"f:n": pack(101), "f:a": "second", "f:m": pack(0)}


@pytest.mark.usefixtures("token_tables")
def test_a_future_counter_counts_beside_its_like_in_another_family(thrift2: Connection) -> None:
    table = Table.create(thrift2)
    table.put("r", {"f:n": pack(5)})
    table.put("r", {"g:n": pack(5)}, timestamp=now_ms() + HOUR_MS)
    assert table.increment("r", "g:n", attributes=token()) == 6
    assert table.get("r") == {"f:n": pack(5), "g:n": pack(6)}


def replace_newest(table: Table, values: dict[str, str]) -> None:
    mutations = [{"deleteSingle": tdelete("r", *values, deleteType="DELETE_COLUMN")}, {"put": tput("r", values)}]
    table.connection.mutateRow(table=table.name, trowMutations={"row": "r", "mutations": mutations})


def test_newest_versions_are_replaced_though_absent(table: Table) -> None:
    replace_newest(table, {"f:a": "1", "f:b": "2"})
    assert table.get("r") == {"f:a": "1", "f:b": "2"}


def test_a_newest_version_in_the_future_is_replaced_in_the_present(table: Table) -> None:
    table.put("r", {"f:a": "future"}, timestamp=now_ms() + HOUR_MS)
    replace_newest(table, {"f:a": "1", "f:b": "1"})
    table.put("r", {"f:b": "2"})
    assert table.get("r") == {"f:a": "1", "f:b": "2"}


def test_a_long_key_on_many_cells_takes_bounded_memory(launch_without_slack: Launch) -> None:
    def cells(count: int) -> dict[str, str]:
        return {f"f:{number}": "" for number in range(count)}

    server = launch_without_slack("--memory", "128MiB")
    with open_table(server.address) as table:
        before = server.peak_memory()
        with refused("TIOError", "fewer cells"):
            table.put("k" * 30_000, cells(5000))
        # A missing family spares the cluster from storing them.
        with refused("TIOError", "NoSuchColumnFamily"):
            table.put_rows({f"{number:030000}": cells(50) | {"x:a": ""} for number in range(60)})
        assert server.peak_memory() - before < 50 << 20


def test_a_write_that_hbase_would_hang_up_on_is_refused(launch: Launch) -> None:
    with open_table(launch("--memory", "8GiB").address) as table, refused("TIOError", "fewer cells"):
        table.put("k" * 30_000, {f"f:{number}": "" for number in range(10_000)})


def test_a_delete_before_a_put_spares_only_what_is_dated_in_the_future(table: Table) -> None:
    table.put("r", {"f:future": "1"}, timestamp=now_ms() + HOUR_MS)
    table.put("r", {"f:a": "old", "g:a": "old"})
    mutations = [{"deleteSingle": tdelete("r")}, {"put": tput("r", {"f:a": "new"})}]
    table.connection.mutateRow(table=table.name, trowMutations={"row": "r", "mutations": mutations})
    assert table.get("r") == {"f:a": "new", "f:future": "1"}


def test_the_token_familys_name_is_reserved(thrift2: Connection) -> None:
    with refused("TIOError", "reserved"):
        Table.create(thrift2, {"name": "_cellar"})


@pytest.mark.usefixtures("token_tables")
def test_tokens_outlive_a_change_of_schema(thrift2: Connection) -> None:
    table = Table.create(thrift2)
    attributes = token()
    assert table.increment("r", "f:n", attributes=attributes) == 1
    thrift2.addColumnFamily(tableName=table.table_name, column={"name": "h"})
    table.put("r", {"h:a": "1"})
    table.delete("r")
    assert table.increment("r", "f:n", attributes=attributes) == 1
    assert table.get("r") == {}
