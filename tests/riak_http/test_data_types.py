"""What data types promise beyond the recordings: refusals, tokens, concurrency, restarts and privacy."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.data_types import Key
from support.process import Launch, Server
from support.rest import Rest
from support.riak import Json, Riak


def nested(depth: int, innermost: Json) -> Json:
    """An update of `depth` maps, counting the key's own."""
    update = {"update": innermost}
    for _ in range(depth - 1):
        update = {"update": {"m_map": update}}
    return update


@pytest.mark.parametrize(
    ("update", "status", "mention"),
    [
        ({"update": {"a_counter": 1, "full_counter": 1}}, 409, "overflow"),
        ({"update": {"a_counter": 1, "b_counter": 1 << 64}}, 400, "64 bits"),
        ({"update": {"a_counter": 1, "s_set": {"add": "x" * 65_536}}}, 413, "65535"),
        ({"update": {"a_counter": 1, "r_register": "x" * (8 << 20) + "x"}}, 413, "register"),
        ({"update": {"a_counter": 1, "g_gset": {"add": "x"}}}, 400, "cannot hold the type gset"),
        ({"update": {"a_counter": 1, "flags": {"f": {"enable": False}}}}, 400, "disable"),
        ({"update": {"a_counter": 1}, "context": "AAAAAAAAAAAAAAAAAAAAAAAA"}, 400, "garbled"),
        ({"remove": {"things": ["a"]}}, 400, "things"),
        (nested(33, {"a_counter": 1}), 413, "32 deep"),
        (b'{"update":{"m_map":' * 100_000, 413, "32 deep"),
        (b'{"update":{"r_register":"\\ud800"}}', 400, "not JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_update_applies_nothing(riak: Riak, update: Json, status: int, mention: str) -> None:
    key = Key(riak, "maps")
    key.update({"update": {"full_counter": (1 << 63) - 1}})
    before = key.get().body
    if isinstance(update, bytes) and update.endswith(b":"):
        update += b"{}" + b"}}" * update.count(b"m_map")
    key.send(update).expect(status, mention)
    assert key.get().body == before


def test_maps_nest_to_the_limit(riak: Riak) -> None:
    key = Key(riak, "maps")
    key.update(nested(32, {"n_counter": 7}))
    value = key.value()
    for _ in range(31):
        value = value["m_map"]
    assert value == {"n_counter": 7}


def test_a_bad_parameter_is_refused_before_the_write(riak: Riak) -> None:
    key = Key(riak, "sets")
    key.send({"add": "a"}, "?returnbody=true&include_context=maybe").expect(400, "include_context")
    key.get().expect(404)


def test_a_long_field_name_cannot_multiply_a_small_request(riak: Riak) -> None:
    key = Key(riak, "maps")
    key.send({"update": {"n" * 60_000 + "_set": {"add_all": [str(n) for n in range(50_000)]}}}).expect(413, "split it")


def test_a_body_saved_with_a_byte_order_mark_is_read(riak: Riak) -> None:
    key = Key(riak, "sets")
    key.update('{"add": "é"}\r\n'.encode("utf-8-sig"))
    assert key.value() == ["é"]


def test_any_text_comes_back_as_it_went(riak: Riak) -> None:
    texts = sorted(["", "\0", "\0\1", 'a"b\\', "\u2028", "😀", "x" * 10_000], key=str.encode)
    key = Key(riak, "maps")
    key.update({"update": {"sets": {text: {"add_all": texts} for text in texts}}})
    assert key.value() == {f"{text}_set": texts for text in texts}


def test_a_context_from_before_a_delete_removes_nothing_added_after_it(riak: Riak) -> None:
    key = Key(riak, "sets")
    key.update({"add_all": ["a", "old"]})
    context = key.context()
    key.delete()
    key.update({"add": "a"})
    key.update({"remove": "a", "context": context})
    assert key.value() == ["a"]


def test_an_old_counter_and_an_object_never_overwrite_each_other(riak: Riak, bucket: str) -> None:
    riak.put(f"/buckets/{bucket}/props", {"props": {"allow_mult": True}}).expect(204)
    riak.put(f"/buckets/{bucket}/keys/object", b"text").expect(204)
    riak.post(f"/buckets/{bucket}/counters/object", b"1").expect(409, "object")
    riak.post(f"/buckets/{bucket}/counters/counter", b"1").expect(204)
    riak.put(f"/buckets/{bucket}/keys/counter", b"text").expect(409)
    assert riak.get(f"/buckets/{bucket}/keys/object").body == b"text"
    assert riak.get(f"/buckets/{bucket}/counters/counter").body == b"1"


def test_each_concurrent_increment_is_told_its_own_total(riak_server: Server, bucket: str) -> None:
    def increment(_: int) -> list[int]:
        with Riak(riak_server.riak_http_port) as riak:
            key = Key(riak, "counters", bucket)
            return [key.send(1, "?returnbody=true").json()["value"] for _ in range(200)]

    with ThreadPoolExecutor(8) as pool:
        totals = [total for each in pool.map(increment, range(8)) for total in each]
    assert sorted(totals) == list(range(1, 1601))


def test_a_retry_with_its_token_gets_the_first_answer(riak: Riak, bucket: str) -> None:
    counter = Key(riak, "counters")
    for _ in range(2):
        assert counter.send(5, "?returnbody=true", idempotency_key=bucket).json()["value"] == 5
        counter.update(100)
    counter.send(6, idempotency_key=bucket).expect(422)
    assert counter.value() == 205
    counter.delete()
    counter.send(5, idempotency_key=bucket).expect(204)
    counter.get().expect(404)


def test_a_retried_condition_gets_the_first_outcome(riak: Riak, bucket: str) -> None:
    register = Key(riak, "registers")
    update = {"assign": "mine", "context": register.context()}
    first = register.send(update, "?returnbody=true", idempotency_key=f"won-{bucket}").json()
    register.send(update, idempotency_key=f"lost-{bucket}").expect(409, "changed")
    register.delete()
    assert register.send(update, "?returnbody=true", idempotency_key=f"won-{bucket}").json() == first
    register.send(update, idempotency_key=f"lost-{bucket}").expect(409, "changed")


def test_a_retry_generates_the_same_key(riak: Riak, bucket: str) -> None:
    root = f"/types/sets/buckets/{bucket}"
    replies = [riak.post(f"{root}/datatypes", {"add": "a"}, idempotency_key=bucket).expect(201) for _ in range(2)]
    assert replies[0].headers["Location"] == replies[1].headers["Location"]
    assert len(riak.get(f"{root}/keys?keys=true").json()["keys"]) == 1


def test_values_contexts_and_tokens_survive_a_kill(launch: Launch, bucket: str) -> None:
    server = launch()
    update = {"update": {"n_counter": 1, "s_set": {"add_all": ["a", "b"]}}}
    with Riak(server.riak_http_port) as riak:
        before = Key(riak, "maps", bucket).send(update, "?returnbody=true", idempotency_key="once").json()
    server.kill()
    server.start()
    with Riak(server.riak_http_port) as riak:
        key = Key(riak, "maps", bucket)
        assert key.send(update, "?returnbody=true", idempotency_key="once").json() == before
        key.update({"update": {"s_set": {"add": "b"}}})
        key.update({"remove": ["n_counter", "s_set"], "context": before["context"]})
        assert key.value() == {"s_set": ["b"]}


def test_hbase_clients_can_neither_see_nor_reach_the_tables(riak: Riak, rest: Rest) -> None:
    key = Key(riak, "counters")
    key.update(1)
    for listing in ("/", "/namespaces", "/status/cluster"):
        assert "cellar_internal" not in json.dumps(rest.get(listing).json())
    for method, path in [
        ("GET", "/cellar_internal:keys/*"),
        ("DELETE", "/cellar_internal:keys/schema"),
        ("POST", "/namespaces/cellar_internal"),
        ("DELETE", "/namespaces/cellar_internal"),
        ("GET", "/namespaces/cellar_internal/tables"),
    ]:
        assert 400 <= rest.send(method, path).status < 500, path
    assert key.value() == 1
