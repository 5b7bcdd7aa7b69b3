"""Retry tokens over Thrift."""

import time
from collections.abc import Callable
from typing import Any

import pytest

from support.client import (
    Connection,
    Table,
    column,
    noise,
    open_table,
    pack,
    refused,
    tdelete,
    token,
    tput,
    unique_name,
)
from support.process import MIB, Launch, Server
from support.raw import RawConnection
from support.waiting import in_parallel, now_ms, wait_until

pytestmark = pytest.mark.usefixtures("token_tables")

Json = Any
WINDOW_MS = 15 * 60 * 1000
BEFORE = {"f:a": "old", "f:n": pack(5)}
CHECK = {"row": "r", **column("f:a"), "value": "old"}
PUT_A = [{"column": "f:a", "value": "new"}]


def row_mutations(attributes: Json) -> Json:
    mutations = [{"put": tput("r", {"f:b": "new"})}, {"deleteSingle": tdelete("r", "f:a", attributes=attributes)}]
    return {"row": "r", "mutations": mutations}


def put_a(attributes: Json) -> Json:
    return tput("r", {"f:a": "new"}, attributes=attributes)


# The arguments of each call, given its attributes. All change a row that holds BEFORE.
THRIFT2: dict[str, Callable[[Json], Json]] = {
    "put": lambda a: {"tput": put_a(a)},
    "putMultiple": lambda a: {"tputs": [put_a(a)]},
    "deleteSingle": lambda a: {"tdelete": tdelete("r", attributes=a)},
    "deleteMultiple": lambda a: {"tdeletes": [tdelete("r", attributes=a)]},
    "mutateRow": lambda a: {"trowMutations": row_mutations(a)},
    "checkAndPut": lambda a: CHECK | {"tput": put_a(a)},
    "checkAndDelete": lambda a: CHECK | {"tdelete": tdelete("r", attributes=a)},
    "checkAndMutate": lambda a: CHECK | {"compareOp": "EQUAL", "rowMutations": row_mutations(a)},
    "increment": lambda a: {"tincrement": {"row": "r", "columns": [column("f:n"), column("g:m")], "attributes": a}},
    "append": lambda a: {"tappend": {"row": "r", "columns": [column("f:a") | {"value": "er"}], "attributes": a}},
    "cellarIncrementWithin": lambda a: {"increment": {"row": "r", **column("f:n"), "amount": -1, "attributes": a}},
}
LATER = {"timestamp": 2**50}
THRIFT1: dict[str, Json] = {
    "mutateRow": {"row": "r", "mutations": PUT_A},
    "mutateRowTs": {"row": "r", "mutations": PUT_A} | LATER,
    "mutateRows": {"rowBatches": [{"row": "r", "mutations": PUT_A}]},
    "mutateRowsTs": {"rowBatches": [{"row": "r", "mutations": PUT_A}]} | LATER,
    "deleteAll": {"row": "r", "column": "f:a"},
    "deleteAllTs": {"row": "r", "column": "f:a"} | LATER,
    "deleteAllRow": {"row": "r"},
    "deleteAllRowTs": {"row": "r"} | LATER,
    "checkAndPut": {"row": "r", "column": "f:a", "value": "old", "mput": PUT_A[0]},
}


TRUNCATES = pytest.mark.embedded_only("on HBase a token's record goes with its table")


def assert_applies_once(table: Table, send: Callable[[], Json], is_dated: bool = False) -> None:
    table.put("r", BEFORE)
    answer = send()
    assert table.get("r") != BEFORE
    if is_dated:
        table.truncate()
    else:
        table.delete("r")
    table.put("r", BEFORE)
    assert send() == answer
    assert table.get("r") == BEFORE


@pytest.mark.parametrize("is_timed", [True, False])
@pytest.mark.parametrize("call", THRIFT2)
def test_a_thrift2_write_applies_once(table: Table, call: str, is_timed: bool) -> None:
    args = THRIFT2[call](token() if is_timed else token(table.name))
    assert_applies_once(table, lambda: getattr(table.connection, call)(table=table.name, **args))


@pytest.mark.parametrize("call", [pytest.param(c, marks=[TRUNCATES] if c.endswith("Ts") else []) for c in THRIFT1])
def test_a_thrift1_write_applies_once(table: Table, thrift1: Connection, call: str) -> None:
    args = THRIFT1[call] | {"attributes": token()}
    assert_applies_once(
        table, lambda: getattr(thrift1, call)(tableName=table.name, **args), is_dated="timestamp" in args
    )


def test_a_failed_condition_is_the_answer_to_its_retries(table: Table) -> None:
    args = THRIFT2["checkAndPut"](token())
    assert table.connection.checkAndPut(table=table.name, **args) is False
    table.put("r", BEFORE)
    assert table.connection.checkAndPut(table=table.name, **args) is False
    assert table.get("r") == BEFORE


def test_an_error_is_not_recorded(table: Table) -> None:
    attributes = token()
    table.put("r", {"f:n": "text"})
    with refused("TIOError", "cannot increment"):
        table.increment("r", "f:n", attributes=attributes)
    table.delete("r")
    assert table.increment("r", "f:n", attributes=attributes) == 1


def test_a_record_is_unseen_and_outlasts_its_row(table: Table) -> None:
    attributes = token()
    assert table.increment("r", "f:n", 7, attributes=attributes) == 7
    assert table.contents() == {"r": {"f:n": pack(7)}}
    table.delete("r")
    assert table.increment("r", "f:n", 7, attributes=attributes) == 7
    assert table.contents() == {}


@TRUNCATES
def test_a_record_outlasts_its_table(table: Table) -> None:
    attributes = token()
    assert table.increment("r", "f:n", 7, attributes=attributes) == 7
    table.drop()
    assert table.increment("r", "f:n", 7, attributes=attributes) == 7


def test_a_token_serves_one_request(table: Table) -> None:
    attributes = token()
    table.increment("r", "f:n", 1, attributes=attributes)
    misuses: list[Callable[[], object]] = [
        lambda: table.increment("r", "f:n", 2, attributes=attributes),
        lambda: table.increment("r", "f:m", 1, attributes=attributes),
        lambda: table.increment("r", "f:n", 1, attributes=attributes, returnResults=False),
        lambda: table.increment("r", "f:n", 1, attributes=attributes | {"_ttl": pack(10**9)}),
        lambda: table.increment_within("r", "f:n", 1, attributes=attributes),
        lambda: table.put("r", {"f:n": pack(1)}, attributes=attributes),
    ]
    for misuse in misuses:
        with refused("TIOError", "TokenReusedException: "):
            misuse()
    assert table.contents() == {"r": {"f:n": pack(1)}}
    assert table.increment("r", "f:n", 1, attributes=attributes, durability="ASYNC_WAL") == 1


@pytest.mark.embedded_only("on HBase a token's record is in its row")
def test_a_token_serves_one_row(table: Table) -> None:
    attributes, other = token(), Table.create(table.connection)
    table.increment("r", "f:n", 1, attributes=attributes)
    for target, row in [(table, "s"), (other, "r")]:
        with refused("TIOError", "TokenReusedException: "):
            target.increment(row, "f:n", 1, attributes=attributes)
    assert (table.contents(), other.contents()) == ({"r": {"f:n": pack(1)}}, {})


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("", "is empty"),
        ("k" * 256, "limit of 255"),
        ("t1.0.id", "TokenExpiredException: "),
        (f"t1.{now_ms() - WINDOW_MS - 1}.id", "TokenExpiredException: "),
        (f"t1.{now_ms() + 100 * WINDOW_MS}.id", "TokenFromFutureException: "),
        (f"t1.{10**30}.id", "TokenFromFutureException: "),
    ],
    ids=["empty", "long", "ancient", "old", "future", "beyond 64 bits"],
)
def test_a_bad_token_is_refused(table: Table, text: str, mention: str) -> None:
    with refused("TIOError", mention):
        table.put("r", BEFORE, attributes=token(text))
    assert table.contents() == {}


def test_the_mutations_of_a_row_must_agree_on_the_token(table: Table) -> None:
    def mutate(*attributes: Json) -> None:
        mutations = [{"put": put_a(each)} for each in attributes]
        table.connection.mutateRow(table=table.name, trowMutations={"row": "r", "mutations": mutations})

    with refused("TIOError", "different tokens"):
        mutate(token(), token())
    assert table.contents() == {}
    mutate(*[token()] * 2)
    assert table.get("r") == {"f:a": "new"}


def test_a_resent_batch_writes_only_the_missing_rows(table: Table, thrift1: Connection) -> None:
    columns = {"a": "f:q", "b": "late:q", "c": "f:q"}
    batches = [{"row": row, "mutations": [{"column": name, "value": "v"}]} for row, name in columns.items()]
    call = {"tableName": table.name, "attributes": token()}
    with refused("IOError", "1 of the 3 rows were written"):
        thrift1.mutateRows(**call, rowBatches=batches)
    table.delete("a")
    table.connection.addColumnFamily(tableName=table.table_name, column={"name": "late"})
    thrift1.mutateRows(**call, rowBatches=batches)
    assert list(table.contents()) == ["b", "c"]

    with refused("IOError", "TokenReusedException: "):
        thrift1.mutateRows(**call, rowBatches=[*batches, {"row": "d", "mutations": PUT_A}])
    assert list(table.contents()) == ["b", "c"]


@pytest.mark.embedded_only("on HBase a token's record is in its row")
def test_each_mutation_of_a_thrift2_batch_needs_its_own_token(table: Table) -> None:
    with refused("TIOError", "TokenReusedException: ", "1 of the 2 rows were written"):
        table.put_rows({"a": BEFORE, "b": BEFORE}, attributes=token())
    assert list(table.contents()) == ["a"]


def test_pipelined_duplicates_get_the_first_answer(server: Server, table: Table) -> None:
    requests = [{"table": table.name, **THRIFT2["increment"](token())} for _ in range(50)]
    with RawConnection(server.port) as raw:
        raw.socket.sendall(b"".join(raw.request("increment", request) * 2 for request in requests))
        replies = [raw.receive("increment") for _ in range(100)]
    assert replies[0::2] == replies[1::2]
    assert table.get("r", "f:n") == {"f:n": pack(50)}


def test_racing_duplicates_all_get_one_answer(server: Server, table: Table) -> None:
    tokens = [token() for _ in range(200)]

    def send_all(_: int) -> list[int]:
        with open_table(server.address, table.name) as own:
            return [own.increment("r", "f:n", attributes=attributes) for attributes in tokens]

    assert in_parallel(6, send_all) == [list(range(1, 201))] * 6


def test_a_large_result_is_replayed_whole(table: Table) -> None:
    attributes = token()
    table.put("r", {"f:a": "x" * (5 * MIB)})
    first = table.append("r", "f:a", "y", attributes=attributes)
    assert table.append("r", "f:a", "y", attributes=attributes) == first == "x" * (5 * MIB) + "y"


def test_a_retry_after_a_crash_gets_the_first_answer(launch: Launch) -> None:
    server, attributes = launch(), token()
    with open_table(server.address) as table:
        assert [table.increment("r", "f:n", attributes=attributes), table.increment("r", "f:n")] == [1, 2]
    server.kill()
    server.start()
    with open_table(server.address, table.name) as table:
        assert [table.increment("r", "f:n", attributes=attributes), table.increment("r", "f:n")] == [1, 3]


def test_after_the_window_a_timed_token_is_refused_and_a_bare_key_is_new(launch: Launch) -> None:
    with open_table(launch("--token-window", "2").address) as table:
        timed, bare = token(), token(unique_name())
        assert [table.increment("r", "f:n", attributes=each) for each in (timed, bare)] == [1, 2]
        time.sleep(2.1)
        with refused("TIOError", "TokenExpiredException: "):
            table.increment("r", "f:n", attributes=timed)
        assert table.increment("r", "f:n", attributes=bare) == 3


@pytest.mark.parametrize("is_timed", [True, False])
@pytest.mark.embedded_only("measures the data directory")
def test_an_idle_server_reclaims_expired_records(launch: Launch, is_timed: bool) -> None:
    server = launch("--token-window", "3")
    with open_table(server.address) as table:
        # Each record holds the whole value.
        table.put("r", {"f:a": noise(1, MIB)})

        def piles_up() -> bool:
            table.append("r", "f:a", "y", attributes=token() if is_timed else token(unique_name()))
            return server.disk_usage() > 10 * MIB

        wait_until(piles_up, "the records to pile up")
    wait_until(lambda: server.disk_usage() < 5 * MIB, "the records to go")
