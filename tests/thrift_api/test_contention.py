"""Many clients changing one row."""

import itertools

from support.client import Connection, Table, open_table, pack, unpack
from support.locks import assert_no_grant_is_lost
from support.process import Server
from support.waiting import in_parallel


def test_four_clients_sharing_a_lock_lose_no_grant(server: Server, table: Table) -> None:
    assert_no_grant_is_lost(table, [server.address] * 4)


def test_64_clients_deducting_by_increment_end_on_the_exact_sum(server: Server, table: Table) -> None:
    opening, deductions = 1_000_000, 50
    table.put("account", {"f:balance": pack(opening)})

    def deduct(number: int) -> list[tuple[int, int]]:
        amount = number + 1
        with open_table(server.address, table.name) as own:
            return [(own.increment("account", "f:balance", -amount), amount) for _ in range(deductions)]

    balance = opening
    # The replies must form one chain: each is the one before it, less its own amount.
    for reported, amount in sorted(itertools.chain(*in_parallel(64, deduct)), reverse=True):
        balance -= amount
        assert reported == balance
    assert unpack(table.get("account")["f:balance"]) == opening - deductions * sum(range(1, 65))


def test_64_clients_deducting_by_check_and_put_never_overdraw(server: Server, table: Table) -> None:
    opening = 600
    table.put("account", {"f:balance": str(opening)})

    def spend(number: int) -> int:
        price, spent = number % 5 + 1, 0
        with open_table(server.address, table.name) as own:
            while (balance := int(own.get("account")["f:balance"])) >= price:
                if own.check_and_put("account", "f:balance", str(balance), str(balance - price)):
                    spent += price
        return spent

    assert sum(in_parallel(64, spend)) == opening
    assert table.get("account") == {"f:balance": "0"}


def test_racing_appends_all_land_in_each_clients_order(server: Server, table: Table) -> None:
    def append(number: int) -> None:
        with open_table(server.address, table.name) as own:
            for step in range(100):
                own.append("log", "f:text", f"{number}.{step} ")

    in_parallel(8, append)
    entries = table.get("log")["f:text"].split()
    assert sorted(entries, key=lambda entry: entry[0]) == [f"{n}.{step}" for n in range(8) for step in range(100)]


def test_no_reader_sees_half_a_change(server: Server, table: Table) -> None:
    sides = (["f:left", "g:left"], ["f:right", "g:right"])
    table.put("r", dict.fromkeys(sides[0], "first"))

    def write(number: int) -> None:
        with Connection(1, server.address) as thrift1:
            for step in range(300):
                deletes = [{"column": name, "isDelete": True} for name in sides[step % 2]]
                puts = [{"column": name, "value": f"{number}.{step}"} for name in sides[1 - step % 2]]
                thrift1.mutateRow(tableName=table.name, row="r", mutations=[*deletes, *puts])

    def read(_: int) -> None:
        with open_table(server.address, table.name) as own:
            for _ in range(200):
                for values in (own.get("r"), own.contents()["r"]):
                    assert sorted(values) in sides
                    assert len(set(values.values())) == 1

    in_parallel(4, lambda number: (write if number < 2 else read)(number))


def test_batches_that_cross_in_opposite_orders_all_finish(server: Server, table: Table) -> None:
    rows = [f"{number:03}" for number in range(100)]

    def write(number: int) -> None:
        with open_table(server.address, table.name) as own:
            for step in range(20):
                own.put_rows({row: {f"f:{number}": str(step)} for row in sorted(rows, reverse=bool(number % 2))})

    in_parallel(4, write)
    assert table.contents() == {row: {f"f:{number}": "19" for number in range(4)} for row in rows}
