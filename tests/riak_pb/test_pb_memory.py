"""Memory stays within its budget whatever a frame declares or decodes into."""

import struct
from contextlib import ExitStack

import pytest

from support.process import MIB, Launch, Server
from support.riak_pb import PbConnection, RiakError, delimited, encode, frame, map_update, new_key, request
from support.waiting import in_parallel

PEAK_LIMIT = 128 * MIB
ITEMS_MAX = 16 * MIB // 128


@pytest.fixture
def small(launch_without_slack: Launch) -> Server:
    return launch_without_slack("--memory", "128MiB")


def test_a_declared_length_takes_no_memory(small: Server) -> None:
    before = small.peak_memory()
    with ExitStack() as stack:
        for _ in range(200):
            connection = stack.enter_context(PbConnection(small.riak_pb_port))
            assert connection.exchange(request("RpbPingReq") + struct.pack(">IB", 15 * MIB, 11) + b"\n") == {}
        assert small.peak_memory() - before < 10 * MIB


EMPTY_ITEMS = {
    "members": frame(82, delimited(5, delimited(2, delimited(1, b"") * 4_000_000))),
    "updates": frame(82, delimited(5, delimited(3, delimited(2, delimited(6, delimited(2, b"") * 4_000_000))))),
    "links": frame(11, delimited(4, delimited(6, b"") * 4_000_000)),
}


@pytest.mark.parametrize("name", EMPTY_ITEMS)
def test_millions_of_empty_items_are_refused_undecoded(small: Server, name: str) -> None:
    with PbConnection(small.riak_pb_port) as pb, pytest.raises(RiakError, match=f"limit of {ITEMS_MAX} list"):
        pb.exchange(EMPTY_ITEMS[name])
    assert small.peak_memory() < 100 * MIB


def test_a_long_field_name_counts_for_each_member(small: Server) -> None:
    op = map_update("n" * 30_000, "SET", set_op={"adds": [str(number) for number in range(20_000)]})
    with PbConnection(small.riak_pb_port) as pb, pytest.raises(RiakError, match="split it or raise --memory"):
        pb.call("DtUpdateReq", **new_key("maps"), op=op)
    assert small.peak_memory() < 100 * MIB


@pytest.mark.parametrize(("count", "size"), [(16_384, 5), (32, 65_534)])
def test_an_update_at_a_limit_applies_and_one_past_it_does_not(small: Server, count: int, size: int) -> None:
    key, members = new_key("sets"), [b"%0*d" % (size, number) for number in range(count + 1)]
    with PbConnection(small.riak_pb_port) as pb:
        pb.call("DtUpdateReq", **key, op={"set_op": {"adds": members[:count]}})
        with pytest.raises(RiakError, match=f"limits are 16384 and {2 * MIB}"):
            pb.call("DtUpdateReq", **key, op={"set_op": {"adds": members}})
        assert pb.call("DtFetchReq", **key)["value"]["set_value"] == members[:count]
    assert small.peak_memory() < PEAK_LIMIT


def test_updates_that_grow_as_they_are_decoded_take_turns_and_apply_once(small: Server) -> None:
    key, clients = new_key("maps"), 32
    op = map_update("n" * 190, "SET", set_op={"adds": [str(number) for number in range(10_000)]})
    op["map_op"]["updates"] += map_update("calls", "COUNTER", counter_op={})["map_op"]["updates"]
    update = frame(82, encode("DtUpdateReq", key | {"op": op}))

    def send(_: int) -> None:
        with PbConnection(small.riak_pb_port) as pb:
            pb.exchange(update)

    in_parallel(clients, send)
    with PbConnection(small.riak_pb_port) as pb:
        calls, members = pb.call("DtFetchReq", **key)["value"]["map_value"]
    assert (calls["counter_value"], len(members["set_value"])) == (clients, 10_000)
    assert small.peak_memory() < PEAK_LIMIT


def test_many_clients_fetch_a_large_set_and_do_not_read(small: Server) -> None:
    key = new_key("sets")
    members = [b"%05d" % number * 200 for number in range(30_000)]
    with ExitStack() as stack:
        connections = [stack.enter_context(PbConnection(small.riak_pb_port)) for _ in range(8)]
        for start in range(0, len(members), 1000):
            connections[0].call("DtUpdateReq", **key, op={"set_op": {"adds": members[start : start + 1000]}})
        for connection in connections:
            connection.socket.sendall(request("DtFetchReq", **key))
        for connection in connections:
            assert connection.stream.peek(1)
        assert small.peak_memory() < PEAK_LIMIT
        assert connections[-1].receive()["value"]["set_value"] == members
