"""Framing: pieces, pipelines, and frames that cannot be served."""

import http.client
import random
import socket
import struct
from contextlib import closing

import pytest

from support.process import HOST, MIB, Launch, Server
from support.riak_pb import CODES, PbConnection, RiakError, encode, frame, map_update, new_key, request

INCREMENT = {"op": {"counter_op": {"increment": 1}}, "return_body": True}


def test_a_call_may_arrive_a_byte_at_a_time(pb: PbConnection, riak_server: Server) -> None:
    with PbConnection(riak_server.riak_pb_port) as other:
        for byte in request("DtUpdateReq", **new_key("counters"), **INCREMENT):
            pb.socket.sendall(bytes([byte]))
            other.ping()
    assert pb.receive() == {"counter_value": 1}


def test_pipelined_calls_are_answered_in_order_after_a_half_close(pb: PbConnection) -> None:
    calls = request("DtUpdateReq", **new_key("counters"), **INCREMENT) + frame(23, b"job") + request("RpbPingReq")
    pb.socket.sendall(calls * 200)
    pb.socket.shutdown(socket.SHUT_WR)
    for count in range(1, 201):
        assert pb.receive() == {"counter_value": count}
        assert [pb.receive_frame()[0] for _ in range(2)] == ["RpbErrorResp", "RpbPingResp"]
    assert pb.stream.read() == b""


def test_a_call_cut_short_applies_nothing(pb: PbConnection, riak_server: Server) -> None:
    key = new_key("counters")
    with PbConnection(riak_server.riak_pb_port) as cut:
        # What is sent would be a whole message without its last field.
        cut.socket.sendall(request("DtUpdateReq", **key, **INCREMENT)[:-2])
        cut.socket.shutdown(socket.SHUT_WR)
        assert cut.stream.read() == b""
    assert pb.call("DtFetchReq", **key) == {"type": "COUNTER"}


@pytest.mark.parametrize(
    ("code", "feature"),
    [(23, "MapReduce"), (27, "Search"), (56, "Search"), (70, "coverage"), (90, "TS"), (255, "TLS"), (2, "code 2")],
)
def test_an_unserved_message_is_named(pb: PbConnection, code: int, feature: str) -> None:
    with pytest.raises(RiakError, match=f"{feature}.* is not supported"):
        pb.exchange(frame(code, bytes(100_000)))
    pb.ping()


def test_a_frame_without_a_code(pb: PbConnection) -> None:
    with pytest.raises(RiakError, match="no message code"):
        pb.exchange(bytes(4))
    pb.ping()


def test_a_frame_over_the_limit_is_refused_at_once_and_skipped(pb: PbConnection) -> None:
    size = 128 * MIB + 1
    with pytest.raises(RiakError, match=f"over the limit of {128 * MIB} bytes"):
        pb.exchange(struct.pack(">I", size))
    pb.socket.sendall(bytes(size))
    pb.ping()


def test_only_a_message_that_stores_a_value_may_be_large(pb: PbConnection) -> None:
    with pytest.raises(RiakError, match="limit of 131072 bytes"):
        pb.call("RpbGetReq", bucket="b", key="k", if_modified=bytes(128 << 10))
    with pytest.raises(RiakError, match="limit is 255"):
        pb.call("RpbSetClientIdReq", client_id=bytes(256))


def test_http_is_sent_to_its_own_port(riak_server: Server) -> None:
    with closing(http.client.HTTPConnection(HOST, riak_server.riak_pb_port, timeout=10)) as connection:
        connection.request("GET", "/ping")
        response = connection.getresponse()
        assert (response.status, b"--riak-http" in response.read()) == (400, True)


def test_every_damaged_message_gets_one_reply(launch: Launch) -> None:
    inner = map_update("s", "SET", set_op={"adds": ["a"], "removes": ["b"]})
    content = {"value": "v", "usermeta": [{"key": "a", "value": "b"}], "indexes": [{"key": "n_int", "value": "5"}]}
    whole = {
        "DtUpdateReq": {**new_key("maps"), "op": map_update("m", "MAP", **inner), "return_body": True},
        "RpbPutReq": {**new_key("default"), "content": content, "return_body": True},
        "RpbSetBucketReq": {"bucket": new_key("default")["bucket"], "props": {"n_val": 2, "repl": "TRUE", "r": 1}},
    }
    # A server of its own, as some of these create buckets with any bytes for a name.
    with PbConnection(launch().riak_pb_port) as pb:
        rng = random.Random(5)
        for message, fields in whole.items():
            for _ in range(400):
                payload = bytearray(encode(message, fields))
                payload[rng.randrange(len(payload))] = rng.randrange(256)
                pb.socket.sendall(frame(CODES[message], bytes(payload)))
                name, reply = pb.receive_frame()
                assert name in ("RpbErrorResp", message.replace("Req", "Resp"))
                assert b"internal error" not in reply
        pb.ping()
