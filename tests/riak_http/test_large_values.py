"""Reading parts of a set, and values that are larger than the server's memory allows for one request."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.data_types import Key
from support.process import MIB, Launch, Server
from support.riak import Riak
from support.waiting import in_parallel, wait_until


def numbers(count: int) -> list[str]:
    return [f"{number:07}" for number in range(count)]


@pytest.mark.parametrize("bucket_type", ["sets", "gsets"])
def test_one_member_and_the_size(riak: Riak, bucket_type: str) -> None:
    key = Key(riak, bucket_type)
    for query in ("?member=a", "?view=size", "?max_results=1"):
        key.get(query).expect(404, "notfound")
    key.update({"add_all": ["", "a b", "é", "a b"]})
    key.update({"add": "é"})
    assert key.get("?view=size").json()["size"] == 3
    for member, present in [
        ("", True),
        ("a+b", True),
        ("%C3%A9", True),
        ("a", False),
        ("%FF", False),
        ("x" * 70_000, False),
    ]:
        assert key.get(f"?member={member}").json()["present"] is present


def test_the_context_of_any_read_removes(riak: Riak) -> None:
    key = Key(riak, "sets")
    queries = ["?view=context", "?view=size", "?member=0", "?max_results=1"]
    key.update({"add_all": queries})
    for left, query in zip([3, 2, 1, 0], queries, strict=True):
        key.update({"remove": query, "context": key.get(query).json()["context"]})
        assert key.get("?view=size").json()["size"] == left


@pytest.mark.parametrize(
    ("bucket_type", "query"),
    [
        ("maps", "?view=size"),
        ("maps", "?member=a"),
        ("hlls", "?max_results=1"),
        ("counters", "?view=context"),
        ("sets", "?view=all"),
        ("sets", "?max_results=0"),
        ("sets", "?continuation=!"),
        ("sets", "?member=a&view=size"),
    ],
)
def test_a_read_that_makes_no_sense_is_refused(riak: Riak, bucket_type: str, query: str) -> None:
    Key(riak, bucket_type).get(query).expect(400)


@pytest.mark.parametrize("page_size", [1, 700, 12_000, 50_000])
def test_pages_hold_each_member_once(riak: Riak, page_size: int) -> None:
    members = ["", *numbers(min(page_size * 3, 36_000) - 1)]
    key = Key(riak, "sets")
    key.in_batches("add_all", members)
    pages = [key.get(f"?max_results={page_size}").json()]
    while "continuation" in pages[-1]:
        # The member that the next page starts at may go.
        key.update({"remove": pages[-1]["value"][-1]})
        pages.append(key.get(f"?max_results={page_size}&continuation={pages[-1]['continuation']}").json())
    assert [page["value"] for page in pages] == [
        members[at : at + page_size] for at in range(0, len(members), page_size)
    ]


@pytest.mark.parametrize("size", [255, 256, 257, 30_000])
def test_a_whole_read_has_every_member(riak: Riak, size: int) -> None:
    key = Key(riak, "sets")
    key.in_batches("add_all", numbers(size))
    assert key.value() == numbers(size)


def test_a_set_larger_than_memory_streams_from_one_instant(launch_without_slack: Launch) -> None:
    server = launch_without_slack("--memory", "128MiB")
    members = [number + "x" * 1000 for number in numbers(150_000)]
    with Riak(server.riak_http_port) as reader, Riak(server.riak_http_port) as writer:
        key = Key(writer, "sets")
        for at in range(0, len(members), 2000):
            key.update({"add_all": members[at : at + 2000]})
        reader.connection.request("GET", key.path)
        response = reader.connection.getresponse()
        assert response.headers["Transfer-Encoding"] == "chunked"
        key.update({"remove_all": members[-2000:], "add": "new"})
        assert json.loads(response.read())["value"] == members
    assert server.peak_memory() < 128 * MIB


def test_updates_that_wait_for_memory_hold_none(launch_without_slack: Launch) -> None:
    server = launch_without_slack("--memory", "128MiB")
    members = [number + "x" * 120 for number in numbers(16_000)]

    def update(_: int) -> int:
        with Riak(server.riak_http_port) as riak:
            key = Key(riak, "sets")
            key.update({"add_all": members})
            return int(key.get("?view=size").json()["size"])

    assert in_parallel(32, update) == [len(members)] * 32
    assert server.peak_memory() < 128 * MIB


def test_a_large_field_goes_at_once_while_others_add_to_it(riak_server: Server, riak: Riak) -> None:
    key = Key(riak, "maps")
    old = numbers(40_000)
    for at in range(0, len(old), 10_000):
        key.update({"update": {"m_map": {"update": {"s_set": {"add_all": old[at : at + 10_000]}, "z_counter": 1}}}})
    context = key.context()
    new = old[::2000]

    def add_and_read() -> list[int]:
        sizes = []
        with Riak(riak_server.riak_http_port) as other:
            same = Key(other, "maps", key.bucket)
            for member in new:
                same.update({"update": {"m_map": {"update": {"s_set": {"add": member}}}}})
                sizes.append(len(same.value()["m_map"]["s_set"]))
        return sizes

    with ThreadPoolExecutor(1) as pool:
        sizes = pool.submit(add_and_read)
        key.update({"remove": "m_map", "context": context})
    assert all(size in (len(old), added) for added, size in enumerate(sizes.result(), 1))
    assert key.value() == {"m_map": {"s_set": new}}


def test_a_set_larger_than_memory_can_be_deleted(launch_without_slack: Launch) -> None:
    server = launch_without_slack("--memory", "128MiB")
    # They differ only at the end, so that the store cannot shorten its keys.
    members = ["x" * 1000 + number for number in numbers(80_000)]
    with Riak(server.riak_http_port) as riak:
        key = Key(riak, "sets")
        for at in range(0, len(members), 2000):
            key.update({"add_all": members[at : at + 2000]})
        key.delete()
        key.get().expect(404, "notfound")
    assert server.peak_memory() < 128 * MIB


def test_a_large_set_is_deleted_at_once_while_others_use_it(riak_server: Server, riak: Riak) -> None:
    key = Key(riak, "sets")
    old = numbers(60_000)
    key.in_batches("add_all", old)

    def delete() -> None:
        with Riak(riak_server.riak_http_port) as other:
            Key(other, "sets", key.bucket).delete()

    with ThreadPoolExecutor(1) as pool:
        deleted = pool.submit(delete)
        while (size := key.get("?view=size")).status == 200:
            assert size.json()["size"] == len(old)
        assert key.get(f"?member={old[-1]}").status == 404
        new = old[::-6000]
        for count, member in enumerate(new, 1):
            key.update({"add": member})
            assert key.get("?view=size").json()["size"] == count
            assert key.get("?max_results=2").json()["value"] == sorted(new[:count])[:2]
            assert key.value() == sorted(new[:count])
        deleted.result()
    assert key.value() == sorted(new)
    assert key.get("?view=size").json()["size"] == len(new)


@pytest.mark.parametrize("query", ["", "?max_results=2"])
def test_a_large_set_is_not_found_while_it_is_swept(riak_server: Server, riak: Riak, query: str) -> None:
    key = Key(riak, "sets")
    key.in_batches("add_all", numbers(30_000))
    with ThreadPoolExecutor(1) as pool, Riak(riak_server.riak_http_port) as other:
        deleted = pool.submit(Key(other, "sets", key.bucket).delete)
        wait_until(lambda: key.get("?view=size").status == 404, "the delete")
        key.get(query).expect(404, "notfound")
        deleted.result()
