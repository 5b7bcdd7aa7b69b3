"""Gateways keep no data of their own, so clients may use any of them."""

import random
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

import pytest

from support.client import CallError, Table, open_table, tdelete, token, tput, unique_name
from support.data_types import Key
from support.locks import assert_no_grant_is_lost
from support.process import Launch, Server
from support.riak import Riak, create_type
from support.waiting import PATIENCE_SECONDS, in_parallel, wait_until
from support.zookeeper import ZooKeeper

T = TypeVar("T")
CLIENTS = 8
ROUNDS = 40


def on_riak(gateways: list[Server], work: Callable[[Riak, int], T]) -> list[T]:
    """Runs CLIENTS clients at once, spread over the gateways."""

    def client(number: int) -> T:
        with Riak(gateways[number % len(gateways)].riak_http_port) as own:
            return work(own, number)

    return in_parallel(CLIENTS, client)


def on_table(gateways: list[Server], table: Table, work: Callable[[Table], T]) -> list[T]:
    def client(number: int) -> T:
        with open_table(gateways[number % len(gateways)].address, table.name) as own:
            return work(own)

    return in_parallel(CLIENTS, client)


@pytest.fixture
def riaks(gateways: list[Server]) -> Iterator[list[Riak]]:
    with Riak(gateways[0].riak_http_port) as first, Riak(gateways[1].riak_http_port) as second:
        yield [first, second]


def test_a_lock_loses_no_grant(gateways: list[Server], table: Table) -> None:
    assert_no_grant_is_lost(table, [gateway.address for gateway in gateways] * 2)


def test_a_lock_freed_with_its_busy_row_loses_no_grant(gateways: list[Server], table: Table) -> None:
    finished = threading.Barrier(CLIENTS // 2, action=(over := threading.Event()).set)

    def client(number: int) -> None:
        with open_table(gateways[number % 2].address, table.name) as own:
            if number >= finished.parties:
                while not over.is_set():
                    own.put("lock", {"g:busy": ""})
                return
            check = {"table": own.name, "row": "lock", "family": "f", "qualifier": "owner", "value": str(number)}
            try:
                for _ in range(ROUNDS):
                    wait_until(lambda: own.check_and_put("lock", "f:owner", "", str(number)), "the lock")
                    assert own.connection.checkAndDelete(**check, tdelete=tdelete("lock"))
            finally:
                finished.wait()

    in_parallel(CLIENTS, client)


def test_one_of_the_racers_to_delete_a_value_wins(gateways: list[Server], table: Table) -> None:
    rows = [str(number) for number in range(4 * ROUNDS)]
    table.put_rows({row: {"f:job": "waiting"} for row in rows})
    taken = on_table(gateways, table, lambda own: [r for r in rows if own.check_and_delete(r, "f:job", "waiting")])
    assert sorted(row for each in taken for row in each) == sorted(rows)


def test_a_put_follows_a_delete_that_the_other_has_answered(gateways: list[Server], table: Table) -> None:
    with open_table(gateways[1].address, table.name) as other:
        for number in range(300):
            table.delete(str(number))
            other.put(str(number), {"f:a": "v"})
    assert len(table.scan()) == 300


def test_two_replacements_of_a_row_do_not_mix(gateways: list[Server], table: Table) -> None:
    rows = [str(number) for number in range(ROUNDS)]
    table.put_rows({row: {"f:old": "v"} for row in rows})
    together = threading.Barrier(2, timeout=PATIENCE_SECONDS)

    def replace(number: int) -> None:
        with open_table(gateways[number].address, table.name) as own:
            for row in rows:
                mutations = [{"deleteSingle": tdelete(row)}, {"put": tput(row, {f"f:{number}": "v"})}]
                together.wait()
                own.connection.mutateRow(table=own.name, trowMutations={"row": row, "mutations": mutations})

    in_parallel(2, replace)
    assert {tuple(table.get(row)) for row in rows} <= {("f:0",), ("f:1",)}


def test_a_row_is_deleted_with_a_family_that_the_other_has_just_added(gateways: list[Server], table: Table) -> None:
    def writes_between_deletes(own: Table) -> bool:
        own.delete("r")
        try:
            own.put("r", {"h:a": "v"})
        except CallError:
            return False
        own.delete("r")
        return True

    gateways[0].enable_tokens(table.name)
    with open_table(gateways[1].address, table.name) as other:
        jobs = [
            lambda: table.connection.addColumnFamily(tableName=table.table_name, column={"name": "h"}),
            lambda: wait_until(lambda: writes_between_deletes(other), "the family"),
        ]
        in_parallel(len(jobs), lambda number: jobs[number]())
    assert table.get("r") == {}


def test_each_increment_of_a_hot_cell_gets_its_own_answer(gateways: list[Server], table: Table) -> None:
    answers = on_table(gateways, table, lambda own: [own.increment("r", "f:n") for _ in range(ROUNDS)])
    assert sorted(total for each in answers for total in each) == list(range(1, CLIENTS * ROUNDS + 1))


def test_bounded_deductions_never_overdraw(gateways: list[Server], table: Table) -> None:
    opening = CLIENTS * ROUNDS // 2
    table.increment("r", "f:n", opening)
    answers = on_table(
        gateways, table, lambda own: [own.increment_within("r", "f:n", -1, minimum=0) for _ in range(ROUNDS)]
    )
    assert sorted(left for each in answers for applied, left in each if applied) == list(range(opening))


def test_duplicates_racing_through_both_get_one_answer(gateways: list[Server], table: Table) -> None:
    with open_table(gateways[1].address, table.name) as other:
        assert other.connection.cellarTakesTokens(table=table.name) is False
    gateways[0].enable_tokens(table.name)
    tokens = [token() for _ in range(ROUNDS)]
    answers = on_table(gateways, table, lambda own: [own.increment("r", "f:n", attributes=each) for each in tokens])
    assert answers == [list(range(1, ROUNDS + 1))] * CLIENTS


def test_a_table_made_again_through_one_is_new_to_the_other(gateways: list[Server], table: Table) -> None:
    with open_table(gateways[1].address, table.name) as other:
        other.put("r", {"f:a": "old"})
        table.drop()
        table.connection.createTable(desc={"tableName": table.table_name, "columns": [{"name": "h"}]}, splitKeys=["m"])
        other.put("r", {"h:a": "new"})
        assert other.contents() == table.contents() == {"r": {"h:a": "new"}}


def test_a_counter_counts_every_update(gateways: list[Server], bucket: str) -> None:
    def count(riak: Riak, _: int) -> list[int]:
        key = Key(riak, "counters", bucket)
        return [key.send({"increment": 1}, "?returnbody=true").json()["value"] for _ in range(ROUNDS)]

    assert sorted(total for each in on_riak(gateways, count) for total in each) == list(range(1, CLIENTS * ROUNDS + 1))


def test_a_map_keeps_every_clients_changes(gateways: list[Server], riaks: list[Riak], bucket: str) -> None:
    def change(riak: Riak, number: int) -> None:
        for step in range(ROUNDS):
            members = {"add": f"{number}.{step}"} | ({"remove": f"{number}.{step - 1}"} if step % 2 else {})
            Key(riak, "maps", bucket).update({"update": {"n_counter": 1, "s_set": members}})

    on_riak(gateways, change)
    kept = sorted(f"{number}.{step}" for number in range(CLIENTS) for step in range(1, ROUNDS, 2))
    for riak in riaks:
        assert Key(riak, "maps", bucket).value() == {"n_counter": CLIENTS * ROUNDS, "s_set": kept}


def test_a_context_from_one_gateway_holds_at_the_other(riaks: list[Riak], bucket: str) -> None:
    first, second = (Key(riak, "sets", bucket) for riak in riaks)
    first.update({"add_all": ["seen", "again"]})
    context = first.context()
    second.update({"add": "again"})
    second.update({"remove_all": ["seen", "again"], "context": context})
    assert first.value() == ["again"]


def test_a_key_deleted_through_one_starts_afresh_at_the_other(riaks: list[Riak], bucket: str) -> None:
    keys = [Key(riak, "sets", bucket) for riak in riaks]
    for step in range(ROUNDS):
        writer, deleter = keys[step % 2], keys[1 - step % 2]
        writer.update({"add_all": ["always", str(step)]})
        assert deleter.value() == [str(step), "always"]
        deleter.delete()


def test_one_of_the_racers_for_a_register_wins(gateways: list[Server], riak: Riak) -> None:
    for _ in range(10):
        key = Key(riak, "registers")
        context = key.context()

        def assign(own: Riak, number: int, bucket: str = key.bucket, context: str = context) -> int:
            return Key(own, "registers", bucket).send({"assign": str(number), "context": context}).status

        statuses = on_riak(gateways, assign)
        assert sorted(statuses) == [204] + [409] * (CLIENTS - 1)
        assert key.value() == str(statuses.index(204))


def test_a_type_made_through_one_keeps_siblings_from_both(
    gateways: list[Server], riaks: list[Riak], bucket: str
) -> None:
    key = f"/types/{bucket}/buckets/b/keys/k"
    riaks[1].get(key).expect(404, "no bucket type")
    create_type(gateways[0], bucket, allow_mult=True)
    on_riak(gateways, lambda riak, number: riak.put(key, f"value {number}").expect(204))
    siblings = riaks[0].get(key, accept="multipart/mixed")
    assert [siblings.body.count(b"value %d" % number) for number in range(CLIENTS)] == [1] * CLIENTS
    riaks[1].put(key, "merged", x_riak_vclock=siblings.headers["X-Riak-Vclock"]).expect(204)
    assert riaks[0].get(key).expect(200).body == b"merged"


def test_an_index_follows_objects_that_both_rewrite(gateways: list[Server], riaks: list[Riak], bucket: str) -> None:
    root, keys = f"/buckets/{bucket}", ["a", "b", "c"]

    def put(riak: Riak, key: str, term: int) -> None:
        riak.put(f"{root}/keys/{key}", "v", {"X-Riak-Index-t_bin": "always", "X-Riak-Index-n_int": str(term)}).expect(
            204
        )

    def rewrite(riak: Riak, number: int) -> None:
        rng = random.Random(number)
        for _ in range(ROUNDS):
            put(riak, rng.choice(keys), rng.randrange(3))
            assert riak.get(f"{root}/index/t_bin/always").json() == {"keys": keys}

    for key in keys:
        put(riaks[0], key, 0)
    on_riak(gateways, rewrite)
    riaks[0].delete(f"{root}/keys/{keys.pop()}").expect(204)
    held = sorted((riaks[0].get(f"{root}/keys/{key}").headers["X-Riak-Index-n_int"], key) for key in keys)
    for riak in riaks:
        found = riak.get(f"{root}/index/n_int/0/9?return_terms=true").json()
        assert found == {"results": [{term: key} for term, key in held]}
        assert riak.get(f"{root}/keys?keys=true").json() == {"keys": keys}


def test_all_the_gateways_of_a_cluster_are_announced(launch: Launch, zookeeper: ZooKeeper) -> None:
    root = f"/{unique_name()}"
    addresses = {launch("--announce", zookeeper.url(root)).address for _ in range(2)}
    wait_until(lambda: {node["thrift"] for node in zookeeper.announced(root)} == addresses, "both to be announced")
    assert len({node["clusterId"] for node in zookeeper.announced(root)}) == 1
