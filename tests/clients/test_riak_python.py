"""The PyPI package `riak`, over both of its transports."""

import collections
import collections.abc
import warnings
from collections.abc import Iterator
from typing import Any
from unittest import mock

import pytest

from support.client import unique_name
from support.process import HOST, Server
from support.riak import create_type

# The package dates from 2016, and uses what Python has since removed. docs/riak.md gives users the same lines.
for moved in ("Iterable", "Mapping", "Sequence", "Set", "Sized"):
    setattr(collections, moved, getattr(collections.abc, moved))
namedtuple = collections.namedtuple
with (
    mock.patch("collections.namedtuple", lambda *fields, verbose=False, **rest: namedtuple(*fields, **rest)),
    warnings.catch_warnings(action="ignore", category=DeprecationWarning),
):
    import riak

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(params=["pbc", "http"])
def client(request: pytest.FixtureRequest, riak_server: Server) -> Iterator[Any]:
    node = {"host": HOST, "pb_port": riak_server.riak_pb_port, "http_port": riak_server.riak_http_port}
    connected = riak.RiakClient(protocol=request.param, nodes=[node])
    yield connected
    connected.close()


@pytest.fixture
def bucket(client: Any) -> Any:
    return client.bucket(unique_name())


def new(client: Any, bucket_type: str) -> Any:
    return client.bucket_type(bucket_type).bucket(unique_name()).new("k")


def test_objects(client: Any, bucket: Any) -> None:
    assert client.ping()
    stored = bucket.new("a/b c", data={"name": "Zoë"})
    stored.usermeta = {"color": "blue"}
    stored.add_link(("people", "ann", "friend")).store()
    fetched = bucket.get("a/b c")
    assert (fetched.data, fetched.usermeta) == ({"name": "Zoë"}, {"color": "blue"})
    assert fetched.links == [("people", "ann", "friend")]
    with pytest.raises(riak.RiakError):
        bucket.new("a/b c", data="again").store(if_none_match=True)
    assert bucket.get(bucket.new(data=[1]).store().key).data == [1]
    fetched.delete()
    assert not bucket.get("a/b c").exists


def test_siblings_and_properties(bucket: Any) -> None:
    bucket.allow_mult = True
    for side in ("left", "right"):
        bucket.new("k", data=side).store(return_body=False)
    both = bucket.get("k")
    assert sorted(sibling.data for sibling in both.siblings) == ["left", "right"]
    both.siblings = both.siblings[:1]
    both.data = "merged"
    both.store()
    assert bucket.get("k").data == "merged"
    bucket.clear_properties()
    assert (bucket.allow_mult, bucket.r) == (False, "quorum")


def test_indexes(bucket: Any) -> None:
    for key, age in {"ann": 30, "bob": 4, "cat": 100, "dan": 30}.items():
        bucket.new(key, data=age).add_index("age_int", age).add_index("name_bin", key).store()
    assert bucket.get("bob").indexes == {("age_int", 4), ("name_bin", "bob")}
    assert list(bucket.get_index("age_int", 30)) == ["ann", "dan"]
    assert list(bucket.get_index("name_bin", "a", "z", term_regex="an")) == ["ann", "dan"]
    pages = bucket.paginate_index("age_int", 0, 200, return_terms=True, max_results=3)
    assert [list(page) for page in pages] == [[(4, "bob"), (30, "ann"), (30, "dan")], [(100, "cat")]]
    assert [key for part in bucket.stream_index("age_int", 0, 30) for key in part] == ["bob", "ann", "dan"]


def test_listings(client: Any, riak_server: Server) -> None:
    # The client cannot list the odd names that other tests give their buckets.
    own = client.bucket_type(unique_name())
    create_type(riak_server, own.name)
    bucket = own.bucket("b")
    for key in "cab":
        bucket.new(key, data=1).store()
    assert sorted(bucket.get_keys()) == ["a", "b", "c"]
    assert sorted(key for part in bucket.stream_keys() for key in part) == ["a", "b", "c"]
    assert own.get_buckets() == [bucket]
    assert [each for part in own.stream_buckets() for each in part] == [bucket]


def test_counters(client: Any, bucket: Any) -> None:
    counter = new(client, "counters")
    counter.increment(5)
    counter.store()
    counter.decrement(7)
    assert counter.store().value == -2
    bucket.allow_mult = True
    bucket.update_counter("old", 3)
    assert bucket.get_counter("old") == 3


def test_a_stale_remove_spares_a_member_added_again(client: Any) -> None:
    tags = new(client, "sets")
    tags.add("a")
    tags.add("b")
    stale = tags.store().bucket.get("k")
    tags.add("a")
    tags.store()
    stale.discard("a")
    stale.discard("b")
    assert stale.store().value == {"a"}


def test_maps(client: Any) -> None:
    profile = new(client, "maps")
    profile.counters["visits"].increment(2)
    profile.flags["active"].enable()
    profile.maps["inner"].registers["name"].assign("Zoë")
    profile.maps["inner"].sets["tags"].add("x")
    profile.store()
    del profile.flags["active"]
    profile.store()
    assert profile.reload().value == {
        ("visits", "counter"): 2,
        ("inner", "map"): {("name", "register"): "Zoë", ("tags", "set"): {"x"}},
    }
    profile.delete()
    assert profile.bucket.get_keys() == []


def test_hyperloglogs(client: Any) -> None:
    visitors = new(client, "hlls")
    for name in "abac":
        visitors.add(name)
    assert visitors.store().value == 3


def test_mapreduce_is_refused_clearly(client: Any, bucket: Any) -> None:
    with pytest.raises(riak.RiakError, match="not supported"):
        client.add(bucket.name, "k").run()
    assert client.ping()
