"""Secondary indexes, and listings of keys and buckets."""

import json
import random
import threading
import urllib.parse

import pytest

from riak_replay import Reply, decode
from support.client import unique_name
from support.process import Launch, Server
from support.riak import Json, Riak, create_type
from support.waiting import in_parallel

KEYS = [f"key-{n:05}" for n in range(5000)]


def fill(server: Server, objects: list[tuple[str, dict[str, str]]]) -> None:
    def write(writer: int) -> None:
        with Riak(server.riak_http_port) as own:
            for path, headers in objects[writer::16]:
                own.put(path, "v", headers).expect(204)

    in_parallel(16, write)


@pytest.fixture(scope="module")
def large(riak_server: Server) -> str:
    """A bucket that takes several pages to list."""
    bucket = f"/buckets/{unique_name()}"
    terms = [{"X-Riak-Index-n_int": str(-n), "X-Riak-Index-t_bin": f"{n % 2}, all"} for n in range(len(KEYS))]
    fill(riak_server, [(f"{bucket}/keys/{key}", headers) for key, headers in zip(KEYS, terms, strict=True)])
    return bucket


def streamed(riak: Riak, path: str, body_format: str) -> Json:
    reply = riak.get(path).expect(200)
    return decode(Reply(200, {"content-type": reply.headers["Content-Type"]}, reply.body), body_format)


def test_a_large_bucket_is_listed_in_order(riak: Riak, large: str) -> None:
    assert riak.get(f"{large}/keys?keys=true").json() == {"keys": KEYS}
    assert streamed(riak, f"{large}/keys?keys=stream", "json-stream") == {"keys": KEYS}


QUERIES = {
    "$bucket/_?": KEYS,
    "$key/key-001/key-04?": KEYS[100:4000],
    "$key/key-0/key-1?term_regex=77$&": KEYS[77::100],
    "n_int/-4000/-10?": KEYS[4000:9:-1],
    "t_bin/1?": KEYS[1::2],
    "t_bin/0/z?": KEYS[::2] + KEYS[1::2] + KEYS,
    "t_bin/0/z?term_regex=%5Ea&": KEYS,
}


@pytest.mark.parametrize("query", QUERIES)
def test_a_large_result_is_the_same_whole_streamed_and_paged(riak: Riak, large: str, query: str) -> None:
    path = f"{large}/index/{query}"
    assert riak.get(path).json() == {"keys": QUERIES[query]}
    assert streamed(riak, f"{path}stream=true", "multipart-json") == {"keys": QUERIES[query]}
    pages = [riak.get(f"{path}max_results=333").json()]
    while "continuation" in pages[-1]:
        assert len(pages[-1]["keys"]) == 333
        pages.append(riak.get(f"{path}max_results=333&continuation={pages[-1]['continuation']}").json())
    assert [key for page in pages for key in page["keys"]] == QUERIES[query]


@pytest.mark.parametrize("padding", [0, 700])
def test_terms_of_very_different_frequencies_are_listed_in_order(
    riak_server: Server, riak: Riak, bucket: str, padding: int
) -> None:
    rng = random.Random(padding)
    terms = {f"k{n}": "p" * padding + str(int(rng.paretovariate(0.4))) for n in range(1500)}
    fill(riak_server, [(f"/buckets/{bucket}/keys/{key}", {"X-Riak-Index-t_bin": term}) for key, term in terms.items()])
    expected = [{term: key} for term, key in sorted((term, key) for key, term in terms.items())]
    assert riak.get(f"/buckets/{bucket}/index/t_bin/0/z?return_terms=true").json() == {"results": expected}


def test_a_page_is_filled_past_entries_that_are_no_results(riak: Riak, bucket: str) -> None:
    base = f"/types/siblings/buckets/{bucket}"
    for n in range(40):
        for term in (n, 100 + n):
            riak.put(f"{base}/keys/{n}", "v", {"X-Riak-Index-n_int": str(term)}).expect(204)
    riak.put(f"{base}/props", {"props": {"allow_mult": False}}).expect(204)
    assert riak.get(f"{base}/index/n_int/0/999?max_results=7").json()["keys"] == [str(n) for n in range(7)]


def test_an_object_with_the_most_terms_is_found_by_each(riak: Riak, bucket: str) -> None:
    key = "k" * 2000
    for first in (0, 500):
        terms = [str(first + n) for n in range(1000)]
        riak.put(f"/buckets/{bucket}/keys/{key}", "v", {"X-Riak-Index-n_int": ", ".join(terms)}).expect(204)
        found = riak.get(f"/buckets/{bucket}/index/n_int/0/9999?return_terms=true").json()
        assert found == {"results": [{term: key} for term in terms]}


def test_a_continuation_belongs_to_its_index(riak: Riak, large: str) -> None:
    continuation = riak.get(f"{large}/index/t_bin/0?max_results=1").json()["continuation"]
    riak.get(f"{large}/index/n_int/0?continuation={continuation}").expect(400, "another index")


def test_buckets_are_listed_once_each_while_they_hold_a_key(riak_server: Server, riak: Riak, bucket: str) -> None:
    create_type(riak_server, bucket)
    sizes = {"a": 300, "a\0": 1, "ab": 40} | {f"small{n:03}": 1 for n in range(300)} | {"z": 2}
    base = f"/types/{bucket}/buckets"
    paths = [f"{base}/{urllib.parse.quote(name)}/keys/{n}" for name, size in sizes.items() for n in range(size)]
    fill(riak_server, [(path, {}) for path in paths])
    assert riak.get(f"{base}?buckets=true").json() == {"buckets": list(sizes)}
    riak.delete(f"{base}/small007/keys/0").expect(204)
    del sizes["small007"]
    assert streamed(riak, f"{base}?buckets=stream", "json-stream") == {"buckets": list(sizes)}


def test_integers_of_any_size_sort_as_numbers(riak: Riak, bucket: str) -> None:
    numbers = [-(10**30), -(2**63) - 1, -100, -99, -10, -9, -1, 0, 1, 9, 10, 2**64, 10**30]
    riak.put(f"/buckets/{bucket}/keys/k", "v", {"X-Riak-Index-n_int": ", ".join(map(str, numbers[::-1])) + ", -0, +09"})
    found = riak.get(f"/buckets/{bucket}/index/n_int/-{10**40}/{10**40}?return_terms=true").json()
    assert found == {"results": [{str(number): "k"} for number in numbers]}


def test_a_name_that_is_not_utf8_is_listed_without_loss(riak: Riak, bucket: str) -> None:
    keys = sorted([b'"\\', b"\x00\n", b"\xc3", b"\xc3\xa9", b"\xed\xa0\x80", b"\xff"])
    for key in keys:
        riak.put(f"/buckets/{bucket}%FE/keys/{urllib.parse.quote(key)}", "v").expect(204)
    listed = json.loads(riak.get(f"/buckets/{bucket}%FE/keys?keys=true&props=true").body.decode())
    assert [key.encode(errors="surrogateescape") for key in listed["keys"]] == keys
    assert listed["props"]["name"] == f"{bucket}\udcfe"


def test_a_refused_write_is_not_indexed(riak: Riak, bucket: str) -> None:
    riak.put(f"/buckets/{bucket}/keys/k", "v", {"X-Riak-Index-t_bin": "kept"}).expect(204)
    riak.put(f"/buckets/{bucket}/keys/k", "v", {"X-Riak-Index-t_bin": "kept, lost"}, if_none_match="*").expect(412)
    assert riak.get(f"/buckets/{bucket}/index/t_bin/a/z?return_terms=true").json() == {"results": [{"kept": "k"}]}


def test_a_term_that_every_racing_write_has_is_never_missed(riak_server: Server, riak: Riak, bucket: str) -> None:
    key, index = f"/buckets/{bucket}/keys/k", f"/buckets/{bucket}/index"
    riak.put(key, "v", {"X-Riak-Index-t_bin": "always"}).expect(204)

    def write_or_query(worker: int) -> None:
        choose = random.Random(worker).choice
        with Riak(riak_server.riak_http_port) as own:
            for _ in range(150):
                if worker < 2:
                    assert own.get(f"{index}/t_bin/always").json() == {"keys": ["k"]}
                else:
                    own.put(key, "v", {"X-Riak-Index-t_bin": "always", "X-Riak-Index-n_int": choose("12")}).expect(204)

    in_parallel(6, write_or_query)
    last = riak.get(key).headers["X-Riak-Index-n_int"]
    assert riak.get(f"{index}/n_int/0/9?return_terms=true").json() == {"results": [{last: "k"}]}


def test_after_a_crash_amid_writes_the_index_agrees_with_the_objects(launch: Launch, bucket: str) -> None:
    server = launch()
    acknowledged = threading.Semaphore(0)

    def write_or_kill(worker: int) -> None:
        if worker == 0:
            for _ in range(400):
                acknowledged.acquire(timeout=1)
            server.kill()
            return
        rng = random.Random(worker)
        with Riak(server.riak_http_port) as own, pytest.raises(OSError):  # noqa: PT011, PT012
            while True:
                own.put(
                    f"/buckets/{bucket}/keys/{rng.randrange(20)}", "v", {"X-Riak-Index-n_int": str(rng.randrange(5))}
                )
                acknowledged.release()

    in_parallel(9, write_or_kill)
    server.start()
    with Riak(server.riak_http_port) as riak:
        keys = riak.get(f"/buckets/{bucket}/keys?keys=true").json()["keys"]
        held = sorted((riak.get(f"/buckets/{bucket}/keys/{key}").headers["X-Riak-Index-n_int"], key) for key in keys)
        assert len(held) == 20
        found = riak.get(f"/buckets/{bucket}/index/n_int/0/9?return_terms=true").json()["results"]
        assert found == [{term: key} for term, key in held]
