"""Writes of objects, and deletes, that carry an Idempotency-Key."""

import http.client
import time

import pytest

from support.process import Launch, Server
from support.proxy import DroppingProxy
from support.riak import Json, Reply, Riak
from support.waiting import in_parallel


def test_a_retried_write_makes_no_sibling_and_keeps_its_index(riak: Riak, bucket: str) -> None:
    sibling_key = f"/types/siblings/buckets/{bucket}/keys/k"
    for _ in range(2):
        reply = riak.put(f"{sibling_key}?returnbody=true", "v", {"X-Riak-Index-t_bin": "x"}, idempotency_key=bucket)
        assert reply.expect(200).body == b"v"
    assert riak.get(f"/types/siblings/buckets/{bucket}/index/t_bin/x").json() == {"keys": ["k"]}
    riak.put(sibling_key, "w", {"X-Riak-Index-t_bin": "x"}, idempotency_key=bucket).expect(422)
    riak.put(sibling_key, "v", {"X-Riak-Index-t_bin": "y"}, idempotency_key=bucket).expect(422)


def test_a_retried_post_gets_the_same_key(riak: Riak, bucket: str) -> None:
    keys = f"/buckets/{bucket}/keys"
    locations = [riak.post(keys, "v", idempotency_key=bucket + n).expect(201).headers["Location"] for n in "aab"]
    assert locations[0] == locations[1] != locations[2]
    assert len(riak.get(f"{keys}?keys=true").json()["keys"]) == 2


def test_a_retry_gets_the_first_answer_whatever_happened_since(riak: Riak, bucket: str) -> None:
    key = f"/buckets/{bucket}/keys/k"
    for _ in range(2):
        riak.put(key, "one", if_none_match="*", idempotency_key=f"{bucket}-create").expect(204)
    riak.delete(key, idempotency_key=f"{bucket}-delete").expect(204)
    riak.put(key, "two").expect(204)
    riak.delete(key, idempotency_key=f"{bucket}-delete").expect(204)
    assert riak.get(key).body == b"two"


def test_a_refusal_is_an_answer_too(riak: Riak, bucket: str) -> None:
    key = f"/buckets/{bucket}/keys/k"
    riak.delete(key, idempotency_key=f"{bucket}-delete").expect(404)
    riak.put(key, "one").expect(204)
    riak.delete(key, idempotency_key=f"{bucket}-delete").expect(404)
    riak.put(key, "two", if_none_match="*", idempotency_key=f"{bucket}-create").expect(412)
    riak.delete(key).expect(204)
    riak.put(key, "two", if_none_match="*", idempotency_key=f"{bucket}-create").expect(412)
    riak.get(key).expect(404)


def test_a_retried_delete_of_a_data_type_spares_later_updates(riak: Riak, bucket: str) -> None:
    counter = f"/types/counters/buckets/{bucket}/datatypes/k"
    for amount in (5, 2):
        riak.post(counter, {"increment": amount}).expect(204)
        riak.delete(f"/types/counters/buckets/{bucket}/keys/k", idempotency_key=bucket).expect(204)
    assert riak.get(counter).json()["value"] == 2


def test_a_retried_update_of_an_old_counter_applies_once(riak: Riak, bucket: str) -> None:
    riak.put(f"/buckets/{bucket}/props", {"props": {"allow_mult": True}}).expect(204)
    counter = f"/buckets/{bucket}/counters/k?returnvalue=true"
    assert [riak.post(counter, "5", idempotency_key=bucket + n).json() for n in "aaba"] == [5, 5, 10, 5]


def test_attempts_that_race_or_lose_their_replies_make_one_sibling(
    riak_server: Server, riak: Riak, bucket: str
) -> None:
    keys = [f"/types/siblings/buckets/{bucket}/keys/{n:02}" for n in range(30)]

    def until_answered(port: int, key: str) -> Reply:
        while True:
            try:
                with Riak(port) as own:
                    return own.put(key, "v", {"X-Riak-Index-t_bin": "x"}, idempotency_key=key)
            except (ConnectionError, http.client.HTTPException):
                continue

    with DroppingProxy(riak_server.riak_http_port, drop_rate=0.3) as proxy:
        in_parallel(3, lambda _: [until_answered(proxy.port, key).expect(204) for key in keys])
        assert proxy.dropped > 0
    assert {riak.get(key).status for key in keys} == {200}
    assert riak.get(f"/types/siblings/buckets/{bucket}/index/t_bin/x").json() == {"keys": [key[-2:] for key in keys]}


@pytest.mark.parametrize(("offset", "name"), [(-3600, "TokenExpiredException: "), (3600, "TokenFromFutureException: ")])
def test_a_token_outside_the_window_writes_nothing(riak: Riak, bucket: str, offset: int, name: str) -> None:
    token = f"t1.{int((time.time() + offset) * 1000)}.{bucket}"
    riak.put(f"/buckets/{bucket}/keys/k", "v", idempotency_key=token).expect(422, name)
    riak.get(f"/buckets/{bucket}/keys/k").expect(404)


def test_a_token_used_again_after_its_window_does_not_overwrite_the_key_that_it_made(launch: Launch) -> None:
    with Riak(launch("--token-window", "1").riak_http_port) as riak:
        location = riak.post("/buckets/b/keys", "first", idempotency_key="t").expect(201).headers["Location"]
        time.sleep(1.1)
        riak.post("/buckets/b/keys", "second", idempotency_key="t").expect(422, "already made the key")
        assert riak.get(location).body == b"first"


@pytest.mark.parametrize(("method", "body"), [("PUT", {"props": {"n_val": 2}}), ("DELETE", None)])
def test_a_change_of_properties_refuses_a_token(riak: Riak, bucket: str, method: str, body: Json) -> None:
    riak.send(method, f"/buckets/{bucket}/props", body, idempotency_key=bucket).expect(400, "Idempotency-Key")
