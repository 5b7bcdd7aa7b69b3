"""What is written over one of Riak's protocols, read over the other."""

import base64

from support.process import Server
from support.rest import b64
from support.riak import Riak
from support.riak_pb import Fields, PbConnection, map_update, new_key


def path(key: Fields, route: str) -> str:
    return f"/types/{key['type']}/buckets/{key['bucket']}/{route}/{key['key']}"


def test_a_context_is_the_same_bytes(pb: PbConnection, riak: Riak) -> None:
    key = new_key("sets")
    context = pb.call("DtUpdateReq", **key, op={"set_op": {"adds": ["a", "b", "c"]}}, return_body=True)["context"]
    assert riak.get(path(key, "datatypes")).json()["context"] == b64(context)
    pb.call("DtUpdateReq", **key, op={"set_op": {"adds": ["a"]}})
    riak.post(path(key, "datatypes"), {"remove_all": ["a", "b"], "context": b64(context)}).expect(204)
    assert pb.call("DtFetchReq", **key)["value"] == {"set_value": [b"a", b"c"]}


def test_map_fields_have_suffixes_only_over_http(pb: PbConnection, riak: Riak) -> None:
    key = new_key("maps")
    pb.call("DtUpdateReq", **key, op=map_update("n_set", "COUNTER", counter_op={"increment": 2}))
    riak.post(path(key, "datatypes"), {"update": {"n_set_counter": 3}}).expect(204)
    assert riak.get(path(key, "datatypes")).json()["value"] == {"n_set_counter": 5}
    (entry,) = pb.call("DtFetchReq", **key)["value"]["map_value"]
    assert entry == {"field": {"name": b"n_set", "type": "COUNTER"}, "counter_value": 5}


def test_a_member_that_is_not_utf8(pb: PbConnection, riak: Riak) -> None:
    key = new_key("sets")
    pb.call("DtUpdateReq", **key, op={"set_op": {"adds": ["a", b"\xff"]}})
    riak.get(path(key, "datatypes")).expect(406, "UTF-8")
    riak.post(path(key, "datatypes"), {"add": "b"}).expect(204)
    assert pb.call("DtFetchReq", **key)["value"] == {"set_value": [b"a", b"b", b"\xff"]}


def test_a_vclock_is_the_same_bytes(pb: PbConnection, riak: Riak) -> None:
    key = new_key("siblings")
    vclock = pb.call("RpbPutReq", **key, content={"value": "one"}, return_head=True)["vclock"]
    assert base64.b64decode(riak.get(path(key, "keys")).headers["X-Riak-Vclock"]) == vclock
    riak.put(path(key, "keys"), b"two", x_riak_vclock=b64(vclock)).expect(204)
    assert [content["value"] for content in pb.call("RpbGetReq", **key)["content"]] == [b"two"]


def test_metadata_written_over_http(pb: PbConnection, riak: Riak) -> None:
    key = new_key("default")
    headers = {"content-type": "text/plain; charset=utf-8", "x-riak-meta-color": "blue", "x-riak-index-n_int": "5"}
    riak.put(path(key, "keys"), b"v", headers).expect(204)
    (content,) = pb.call("RpbGetReq", **key)["content"]
    assert (content["content_type"], content["charset"]) == (b"text/plain", b"utf-8")
    assert content["usermeta"] == [{"key": b"X-Riak-Meta-Color", "value": b"blue"}]
    assert content["indexes"] == [{"key": b"n_int", "value": b"5"}]


def test_metadata_written_over_protobuf_stays_text_over_http(pb: PbConnection, riak: Riak) -> None:
    key = new_key("default")
    breaking = "x\r\nSet-Cookie: a=b"
    usermeta = {"color": "blue", "X-Riak-Meta-Size": "9", "Content-Length": "0", "note": breaking, breaking: "v"}
    content = {
        "value": "body",
        **dict.fromkeys(("content_type", "charset", "content_encoding"), breaking),
        "usermeta": [{"key": name, "value": value} for name, value in usermeta.items()],
        "indexes": [{"key": "t_bin", "value": breaking}, {"key": f"{breaking}_bin", "value": "v"}],
        "links": [{"bucket": breaking, "key": breaking, "tag": breaking}],
    }
    pb.call("RpbPutReq", **key, content=content)
    reply = riak.get(path(key, "keys"))
    assert (reply.status, reply.body, reply.headers["Set-Cookie"]) == (200, b"body", None)
    assert (reply.headers["X-Riak-Meta-Color"], reply.headers["X-Riak-Meta-Size"]) == ("blue", "9")


def test_stats_count_protobuf_connections(riak_server: Server, riak: Riak) -> None:
    before = riak.get("/stats").json()["pbc_connects_total"]
    with PbConnection(riak_server.riak_pb_port) as pb:
        pb.ping()
        stats = riak.get("/stats").json()
    assert stats["pbc_connects_total"] == before + 1
    assert stats["pbc_active"] >= 1
