"""What the recordings leave out."""

import re

import pytest

from support.process import MIB
from support.riak_pb import Fields, PbConnection, RiakError, delimited, encode, frame, map_update, new_key

ADD = {"set_op": {"adds": ["a"]}}
INCREMENT = {"counter_op": {"increment": 1}}


def test_server_info_names_cellar_and_the_api_version(pb: PbConnection) -> None:
    info = pb.call("RpbGetServerInfoReq")
    assert re.fullmatch(rb"cellar-[\d.]+@127\.0\.0\.1", info["node"])
    assert info["server_version"] == b"3.2.0"


@pytest.mark.parametrize(("n_val", "entries"), [(1, 1), (5, 5), (2_000_000_000, 16)])
def test_a_preflist_names_one_shard_of_this_server(pb: PbConnection, n_val: int, entries: int) -> None:
    key = new_key("default")
    pb.call("RpbSetBucketReq", bucket=key["bucket"], props={"n_val": n_val})
    preflist = pb.call("RpbGetBucketKeyPreflistReq", **key)["preflist"]
    assert preflist == [preflist[0]] * entries
    assert preflist[0]["node"] == pb.call("RpbGetServerInfoReq")["node"]
    assert 0 <= preflist[0]["partition"] < 16


def test_properties_that_were_read_can_be_written_back(pb: PbConnection) -> None:
    bucket = new_key("hlls")["bucket"]
    props = pb.call("RpbGetBucketReq", type="hlls", bucket=bucket)["props"] | {"hll_precision": 10, "backend": b"x"}
    pb.call("RpbSetBucketReq", type="hlls", bucket=bucket, props=props)
    assert pb.call("RpbGetBucketReq", type="hlls", bucket=bucket)["props"] == props


@pytest.mark.parametrize(
    "props",
    [
        {"precommit": [{"name": "check"}]},
        {"postcommit": [{"modfun": {"module": "m", "function": "f"}}]},
        {"linkfun": {"module": "m", "function": "f"}},
        {"search_index": "people"},
        {"repl": "REALTIME"},
        {"n_val": 2**32 - 2},
        {"backend": b"\xff"},
    ],
)
def test_a_property_that_cannot_be_kept_is_refused(pb: PbConnection, props: Fields) -> None:
    bucket = new_key("default")["bucket"]
    before = pb.call("RpbGetBucketReq", bucket=bucket)
    with pytest.raises(RiakError, match=f"property {next(iter(props))}"):
        pb.call("RpbSetBucketReq", bucket=bucket, props=props | {"allow_mult": True})
    assert pb.call("RpbGetBucketReq", bucket=bucket) == before


@pytest.mark.parametrize("bucket_type", ["registers", "flags"])
def test_registers_and_flags_outside_maps_have_no_form(pb: PbConnection, bucket_type: str) -> None:
    with pytest.raises(RiakError, match="use HTTP"):
        pb.call("DtFetchReq", **new_key(bucket_type))
    with pytest.raises(RiakError, match="use HTTP"):
        pb.call("DtUpdateReq", **new_key(bucket_type), op=INCREMENT)


@pytest.mark.parametrize(
    ("op", "message"),
    [
        (ADD | map_update("s", "SET", **ADD), "exactly one operation"),
        (map_update("s", "SET"), "exactly one operation"),
        (map_update("s", "SET", **ADD, **INCREMENT), "exactly one operation"),
        (map_update("m", "MAP", **map_update("s", "FLAG", **ADD)), "'s' is a flag, and its operation is for a set"),
    ],
)
def test_an_unclear_operation_applies_nothing(pb: PbConnection, op: Fields, message: str) -> None:
    key = new_key("maps")
    with pytest.raises(RiakError, match=message):
        pb.call("DtUpdateReq", **key, op=op)
    assert pb.call("DtFetchReq", **key) == {"type": "MAP"}


def test_removing_what_is_absent_creates_nothing(pb: PbConnection) -> None:
    key = new_key("sets")
    reply = pb.call("DtUpdateReq", **key, op={"set_op": {"removes": ["a"]}}, return_body=True, include_context=False)
    assert (reply, pb.call("DtFetchReq", **key)) == ({}, {"type": "SET"})


def nested_update(key: Fields, depth: int) -> bytes:
    """Increments a counter inside that many maps. Built from the inside, as Python's recursion has a limit too."""
    map_op = encode("MapOp", map_update("n", "COUNTER", **INCREMENT)["map_op"])
    for _ in range(depth - 1):
        map_op = delimited(2, encode("MapUpdate", {"field": {"name": "m", "type": "MAP"}}) + delimited(6, map_op))
    return frame(82, encode("DtUpdateReq", key | {"return_body": True}) + delimited(5, delimited(3, map_op)))


def test_maps_nest_up_to_the_limit(pb: PbConnection) -> None:
    key = new_key("maps")
    for depth in (33, 5000):
        with pytest.raises(RiakError, match="at most 32 deep"):
            pb.exchange(nested_update(key, depth))
    entry = pb.exchange(nested_update(key, 32))
    for _ in range(32):
        (entry,) = entry["map_value"]
    assert entry["counter_value"] == 1


def test_nested_values_of_every_length_come_back(pb: PbConnection) -> None:
    key = new_key("maps")
    for size in [*range(100, 135), 16_383, 16_384, 3 * MIB]:
        op = map_update("m", "MAP", **map_update("r", "REGISTER", register_op=bytes(size)))
        pb.call("DtUpdateReq", **key, op=op)
        assert pb.call("DtFetchReq", **key)["value"]["map_value"][0]["map_value"][0]["register_value"] == bytes(size)


def test_an_empty_vclock_is_none(pb: PbConnection) -> None:
    key = new_key("siblings")
    for value in "ab":
        pb.call("RpbPutReq", **key, vclock="", content={"value": value})
    with pytest.raises(RiakError, match=r"^modified$"):
        pb.call("RpbPutReq", **key, content={"value": "c"}, if_not_modified=True)
    assert [content["value"] for content in pb.call("RpbGetReq", **key)["content"]] == [b"a", b"b"]


def test_long_listings_come_in_several_frames(pb: PbConnection) -> None:
    bucket = new_key("default")["bucket"]
    keys = [b"%04d" % number + b"k" * 4000 for number in range(400)]
    content = {"value": "", "indexes": [{"key": "t_bin", "value": "x"}]}
    for key in keys:
        pb.call("RpbPutReq", bucket=bucket, key=key, content=content)
    query = {"bucket": bucket, "index": "t_bin", "qtype": "eq", "key": "x"}
    for frames in (
        pb.call_streamed("RpbListKeysReq", bucket=bucket),
        pb.call_streamed("RpbIndexReq", **query, stream=True),
    ):
        assert len(frames) > 2
        assert [key for part in frames for key in part.get("keys", [])] == keys
    assert pb.call("RpbIndexReq", **query) == {"keys": keys}
    with pytest.raises(RiakError, match="not supported"):
        pb.call("RpbIndexReq", **query, return_body=True)
