"""Objects: conditions, limits and restarts."""

import random
import socket

import pytest

from support.client import unique_name
from support.process import HOST, MIB, Launch, Server
from support.raw import http_head
from support.riak import Riak, create_type
from support.waiting import in_parallel


@pytest.fixture
def key(bucket: str) -> str:
    return f"/buckets/{bucket}/keys/k"


@pytest.fixture
def sibling_key(key: str) -> str:
    return f"/types/siblings{key}"


def vtags(riak: Riak, path: str) -> list[str]:
    return riak.get(path).expect(300).body.decode().splitlines()[1:]


def test_of_racing_creators_exactly_one_wins(riak_server: Server, key: str) -> None:
    def create(_: int) -> list[int]:
        with Riak(riak_server.riak_http_port) as own:
            return [own.put(f"{key}{n}", "v", if_none_match="*").status for n in range(30)]

    for statuses in zip(*in_parallel(6, create), strict=True):
        assert sorted(statuses) == [204] + [412] * 5


@pytest.mark.parametrize(
    ("read", "condition", "refusal"), [("ETag", "If-Match", 412), ("X-Riak-Vclock", "X-Riak-If-Not-Modified", 409)]
)
def test_conditional_writes_lose_no_update(
    riak_server: Server, riak: Riak, key: str, read: str, condition: str, refusal: int
) -> None:
    def add(_: int) -> None:
        with Riak(riak_server.riak_http_port) as own:
            added = 0
            while added < 20:
                seen = own.get(key).expect(200)
                status = own.put(key, str(int(seen.body) + 1), {condition: seen.headers[read]}).status
                assert status in (204, refusal)
                added += status == 204

    riak.put(key, "0").expect(204)
    in_parallel(4, add)
    assert riak.get(key).body == b"80"


def test_a_delete_can_be_conditional(riak: Riak, key: str) -> None:
    old = riak.put(f"{key}?returnbody=true", "one").headers["ETag"]
    new = riak.put(f"{key}?returnbody=true", "two").headers["ETag"]
    riak.delete(key, if_match=old).expect(412, "modified")
    riak.delete(key, if_match=new).expect(204)


def test_a_condition_that_cannot_be_read_does_not_make_a_write_blind(riak: Riak, key: str) -> None:
    riak.put(key, "v", if_unmodified_since="yesterday").expect(400, "If-Unmodified-Since")
    riak.put(key, "v", x_riak_if_not_modified="").expect(400, "X-Riak-If-Not-Modified")
    riak.get(key).expect(404)


def test_a_vclock_from_before_a_delete_or_from_another_key_has_seen_nothing(riak: Riak, sibling_key: str) -> None:
    earlier = riak.put(f"{sibling_key}?returnbody=true", "old").headers["X-Riak-Vclock"]
    other = riak.put(f"{sibling_key}2?returnbody=true", "other").headers["X-Riak-Vclock"]
    riak.delete(sibling_key).expect(204)
    riak.put(sibling_key, "new").expect(204)
    riak.put(sibling_key, "late", x_riak_vclock=earlier).expect(204)
    riak.put(sibling_key, "astray", x_riak_vclock=other).expect(204)
    assert [riak.get(f"{sibling_key}?vtag={tag}").body for tag in vtags(riak, sibling_key)] == [
        b"new",
        b"late",
        b"astray",
    ]


def test_a_delete_that_saw_every_value_leaves_no_tombstone(riak: Riak, sibling_key: str) -> None:
    first = riak.put(f"{sibling_key}?returnbody=true", "one").headers["X-Riak-Vclock"]
    second = riak.put(f"{sibling_key}?returnbody=true", "two", x_riak_vclock=first).headers["X-Riak-Vclock"]
    for _ in range(3):
        riak.delete(sibling_key, x_riak_vclock=first).expect(204)
    assert len(vtags(riak, sibling_key)) == 2
    riak.delete(sibling_key, x_riak_vclock=second).expect(204)
    riak.get(sibling_key).expect(404)
    assert riak.get(sibling_key.removesuffix("/k") + "?keys=true").json() == {"keys": []}


def test_a_bucket_that_stops_keeping_siblings_shows_the_latest(riak: Riak, bucket: str, sibling_key: str) -> None:
    for value in ("one", "two"):
        riak.put(sibling_key, value, {"X-Riak-Index-t_bin": value}).expect(204)
    riak.put(f"/types/siblings/buckets/{bucket}/props", {"props": {"allow_mult": False}}).expect(204)
    assert riak.get(sibling_key).expect(200).body == b"two"
    terms = riak.get(f"/types/siblings/buckets/{bucket}/index/t_bin/a/z?return_terms=true")
    assert terms.json() == {"results": [{"two": "k"}]}


def test_each_sibling_can_be_read_alone(riak: Riak, sibling_key: str) -> None:
    values = [b"", b"small", random.Random(0).randbytes(2 * MIB + 1)] + [b"%d" % n for n in range(20)]
    for value in values:
        riak.put(sibling_key, value).expect(204)
    assert [riak.get(f"{sibling_key}?vtag={tag}").expect(200).body for tag in vtags(riak, sibling_key)] == values


@pytest.mark.parametrize("size", [2048, 2049, MIB - 1, MIB, MIB + 1, 10 * MIB])
def test_a_large_value_comes_back_whole_and_leaves_nothing_behind(riak: Riak, key: str, size: int) -> None:
    value = random.Random(size).randbytes(size)
    riak.put(key, value).expect(204)
    assert riak.get(key).body == value
    riak.put(key, "small").expect(204)
    assert riak.get(key).body == b"small"


def test_an_object_past_a_limit_is_refused(riak: Riak, key: str) -> None:
    riak.put(key, bytes(10 * MIB + 1)).expect(413, "limit is 10485760")
    riak.put(key, "v", x_riak_meta_a="x" * 66_000).expect(413, "limit is 65536")
    riak.put(key, "v", {"X-Riak-Index-n_int": ", ".join(map(str, range(1001)))}).expect(413, "1000")
    riak.put(key, "v", {"X-Riak-Index-t_bin": "x" * 8193}).expect(413, "8192")
    riak.put(key + "x" * 8192, "v").expect(413, "8192")
    riak.get(key).expect(404)


def test_the_longest_names_still_fit_an_index(riak: Riak) -> None:
    bucket, key, index, term = "%00" * 1024, "%00" * 8192, "i" * 251 + "_bin", "t" * 8192
    riak.put(f"/buckets/{bucket}/keys/{key}", "v", {f"X-Riak-Index-{index}": term}).expect(204)
    assert riak.get(f"/buckets/{bucket}/index/{index}/{term}").json() == {"keys": ["\0" * 8192]}
    riak.delete(f"/buckets/{bucket}/keys/{key}").expect(204)


def test_siblings_that_reach_a_limit_can_be_resolved_with_the_least_memory(launch: Launch, key: str) -> None:
    server = launch("--memory", "128MiB")
    create_type(server, "docs")
    path = f"/types/docs{key}"
    with Riak(server.riak_http_port) as riak:
        for size in [10 * MIB, 9 * MIB] + [MIB // 64] * 64:
            riak.put(path, bytes(size), x_riak_meta_a="x" * 15_000).expect(204)
        riak.put(path, "v").expect(409, "siblings")
        siblings = riak.get(path, accept="multipart/mixed").expect(300)
        assert siblings.body.count(0) == 20 * MIB
        riak.put(path, b"m" * 10 * MIB, x_riak_vclock=siblings.headers["X-Riak-Vclock"]).expect(204)
        assert riak.get(path).expect(200).body == b"m" * 10 * MIB


def test_many_writers_of_large_indexed_objects_stay_within_the_memory_budget(launch: Launch, key: str) -> None:
    server = launch("--memory", "128MiB")
    value, terms = random.Random(0).randbytes(5 * MIB), {"X-Riak-Index-n_int": ", ".join(map(str, range(200)))}

    def write(writer: int) -> None:
        with Riak(server.riak_http_port) as own:
            own.put(f"{key}{writer}{'k' * 4000}", value, terms).expect(204)

    in_parallel(40, write)
    assert server.peak_memory() < 200 * MIB


def test_many_readers_of_a_large_object_stay_within_the_memory_budget(launch: Launch, key: str) -> None:
    server = launch("--memory", "128MiB")

    def read(_: int) -> int:
        with Riak(server.riak_http_port) as own:
            return len(own.get(key).expect(200).body)

    with Riak(server.riak_http_port) as riak:
        riak.put(key, random.Random(0).randbytes(10 * MIB)).expect(204)
    assert in_parallel(32, read) == [10 * MIB] * 32
    assert server.peak_memory() < 200 * MIB


def test_a_data_type_bucket_holds_no_objects(riak: Riak, key: str) -> None:
    riak.put(f"/types/sets{key}", "v").expect(409, "data type")
    riak.get(f"/types/sets{key}").expect(409, "data type")


def test_a_stored_page_cannot_act_in_a_browser(riak: Riak, key: str) -> None:
    riak.put(key, "<script></script>", content_type="text/html").expect(204)
    assert riak.get(key).headers["Content-Security-Policy"] == "sandbox"
    riak.get(key, origin="null").expect(403, "web page")


def test_names_and_links_stay_inside_their_headers(riak: Riak, bucket: str) -> None:
    evil = "%0D%0AX-Evil%3A%201%22%3E"
    link = f'</buckets/{evil}/keys/{evil}>; riaktag="{evil}"'
    reply = riak.post(f"/buckets/{bucket}{evil}/keys?returnbody=true", "v", link=link).expect(201)
    assert "X-Evil" not in reply.headers
    assert reply.headers["Link"].count("%0D%0A") == 4
    assert riak.get(reply.headers["Location"]).body == b"v"


def test_everything_outlasts_a_crash(launch: Launch) -> None:
    server = launch()
    name = unique_name()
    create_type(server, name, n_val=5)
    bucket = f"/types/{name}/buckets/b"
    with Riak(server.riak_http_port) as riak:
        riak.put(f"{bucket}/props", {"props": {"w": 4}}).expect(204)
        vclock = riak.put(f"{bucket}/keys/k?returnbody=true", "one").headers["X-Riak-Vclock"]
        riak.put(f"{bucket}/keys/k", "two", {"X-Riak-Index-n_int": "2"}, idempotency_key="t").expect(204)
    server.kill()
    server.start()
    with Riak(server.riak_http_port) as riak:
        assert {"n_val": 5, "w": 4}.items() <= riak.get(f"{bucket}/props").json()["props"].items()
        assert riak.get(f"{bucket}/index/n_int/2").json() == {"keys": ["k"]}
        riak.put(f"{bucket}/keys/k", "two", {"X-Riak-Index-n_int": "2"}, idempotency_key="t").expect(204)
        riak.put(f"{bucket}/keys/k", "three", x_riak_vclock=vclock).expect(204)
        values = [riak.get(f"{bucket}/keys/k?vtag={tag}").body for tag in vtags(riak, f"{bucket}/keys/k")]
        assert values == [b"two", b"three"]


def test_a_trailer_is_not_taken_for_a_header(riak: Riak, riak_server: Server, key: str) -> None:
    head = http_head("Content-Type: text/plain", "Transfer-Encoding: chunked", method="PUT", path=key)
    with socket.create_connection((HOST, riak_server.riak_http_port)) as connection:
        connection.sendall(head + b"1\r\nv\r\n0\r\nX-Riak-Meta-Late: 1\r\nIf-Match: none\r\n\r\n")
        assert connection.makefile("rb").readline().startswith(b"HTTP/1.1 204")
    reply = riak.get(key).expect(200)
    assert (reply.body, reply.headers["X-Riak-Meta-Late"]) == (b"v", None)
