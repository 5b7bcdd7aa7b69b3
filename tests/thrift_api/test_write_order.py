"""Writes that name no timestamp take effect in the order made, even within one millisecond."""

import random

import pytest

from support.client import Connection, Json, Table, column, pack, tdelete, tput, values_of
from support.process import Server
from support.raw import RawConnection
from support.waiting import now_ms

DELETES = {
    "row": tdelete("r"),
    "family": tdelete("r", "f", deleteType="DELETE_FAMILY"),
    "column": tdelete("r", "f:a"),
    "newest": tdelete("r", "f:a", deleteType="DELETE_COLUMN"),
}
# Unsynced writes are quick enough for several to share a millisecond on any disk.
QUICK = {"durability": "ASYNC_WAL"}


@pytest.mark.parametrize("kind", DELETES)
def test_a_put_straight_after_a_delete_is_visible(thrift2: Connection, table: Table, kind: str) -> None:
    for number in range(200):
        table.put("r", {"f:a": str(number)}, **QUICK)
        assert table.get("r") == {"f:a": str(number)}
        thrift2.deleteSingle(table=table.name, tdelete=DELETES[kind] | QUICK)
        assert table.get("r") == {}


@pytest.mark.parametrize("kind", DELETES)
def test_a_put_after_a_delete_in_one_call_is_visible(thrift2: Connection, table: Table, kind: str) -> None:
    table.put("r", {"f:a": "old"})
    mutations = [{"deleteSingle": DELETES[kind]}, {"put": tput("r", {"f:a": "new"})}]
    thrift2.mutateRow(table=table.name, trowMutations={"row": "r", "mutations": mutations})
    assert table.get("r") == {"f:a": "new"}


def test_thrift1_mutations_apply_in_the_order_given(thrift1: Connection, table: Table) -> None:
    choose = random.Random(6)
    expected: dict[str, str] = {}
    for round_number in range(150):
        mutations: list[Json] = []
        for step in range(4):
            name = choose.choice(["f:a", "f:b", "g:a", "f"])
            if name == "f" or choose.random() < 0.3:
                mutations.append({"column": name, "isDelete": True})
                expected = {key: value for key, value in expected.items() if not key.startswith(name)}
            else:
                expected[name] = f"{round_number}.{step}"
                mutations.append({"column": name, "value": expected[name]})
        if round_number % 2:
            thrift1.mutateRow(tableName=table.name, row="r", mutations=mutations)
        else:
            thrift1.mutateRows(tableName=table.name, rowBatches=[{"row": "r", "mutations": [m]} for m in mutations])
        assert table.get("r") == expected, mutations


def test_quick_increments_do_not_outrun_the_clock(thrift1: Connection, table: Table) -> None:
    thrift1.incrementRows(increments=[{"table": table.name, "row": "r", "column": "f:n", "ammount": 1}] * 2000)
    [(_, value, stamp)] = table.versions("r")
    assert value == pack(2000)
    assert stamp <= now_ms()


def test_a_put_resets_a_counter_that_was_just_incremented(server: Server, table: Table) -> None:
    increment = {"table": table.name, "tincrement": {"row": "r", "columns": [column("f:n")], **QUICK}}
    reset = {"table": table.name, "tput": tput("r", {"f:n": pack(0)}, **QUICK)}
    with RawConnection(server.port) as connection:
        connection.socket.sendall(
            (connection.request("increment", increment) * 5 + connection.request("put", reset)) * 50
        )
        for _ in range(50):
            totals = [values_of(connection.receive("increment")["result"])["f:n"] for _ in range(5)]
            assert totals == [pack(total) for total in range(1, 6)]
            connection.receive("put")


@pytest.mark.embedded_only("HBase does not say who dated a cell")
def test_writes_after_an_increment_of_a_future_cell_take_effect(thrift2: Connection) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 3})
    table.put("r", {"f:n": pack(100)}, timestamp=now_ms() + 3_600_000)
    assert table.increment("r", "f:n", -30) == 70
    table.put("r", {"f:n": pack(5)})
    assert table.get("r") == {"f:n": pack(5)}
    table.delete("r")
    assert table.versions("r") == []
