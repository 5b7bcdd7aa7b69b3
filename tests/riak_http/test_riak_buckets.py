"""Bucket types, properties, and what the server says about itself."""

import json
import socket
import subprocess

import pytest

from support.process import BINARY, HOST, Launch, Server
from support.riak import Json, Riak, bucket_type, create_type
from support.waiting import PATIENCE_SECONDS


@pytest.mark.embedded_only("needs an empty store")
def test_a_new_server_has_the_built_in_types(launch: Launch) -> None:
    listed = bucket_type(launch(), "list").stdout
    assert listed == "counters\tcounter\ndefault\tobject\nflags\tflag\nmaps\tmap\nregisters\tregister\nsets\tset\n"


def test_a_type_can_be_used_as_soon_as_it_is_created(riak_server: Server, riak: Riak, bucket: str) -> None:
    key = f"/types/{bucket}/buckets/b/keys/k"
    riak.put(key, "v").expect(404, "no bucket type")
    assert bucket_type(riak_server, "create", bucket).stdout == f"created bucket type {bucket}\n"
    riak.put(key, "v").expect(204)
    assert f"{bucket}\tobject\n" in bucket_type(riak_server, "list").stdout


@pytest.mark.parametrize(
    ("name", "body", "mention"),
    [
        ("sets", '{"props":{}}', "already exists"),
        ("default", '{"props":{}}', "already exists"),
        ("siblings", '{"props":{}}', "already exists"),
        ("two words", '{"props":{}}', "without spaces"),
        ("", '{"props":{}}', "empty"),
        ("refused", '{"datatype":"hll"}', '{"props":{...}}'),
        ("refused", '{"props":{"datatype":"list"}}', "counter, set, map"),
        ("refused", '{"props":{"datatype":"set","allow_mult":false}}', "allow_mult"),
        ("refused", '{"props":{"datatype":"hll","hll_precision":17}}', "4 to 16"),
        ("refused", '{"props":{"hll_precision":10}}', "datatype hll"),
        ("refused", '{"props":{"consistent":true}}', "conditional writes"),
    ],
)
def test_a_bad_type_is_refused(riak_server: Server, name: str, body: str, mention: str) -> None:
    outcome = bucket_type(riak_server, "create", name, body)
    assert (outcome.returncode, outcome.stdout) == (1, "")
    assert mention in outcome.stderr
    assert "refused" not in bucket_type(riak_server, "list").stdout


def test_the_command_says_when_it_has_not_reached_an_admin_port(riak_server: Server) -> None:
    def failure(address: str) -> tuple[int, str]:
        command = [str(BINARY), "bucket-type", "list", "--admin", address]
        outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        return outcome.returncode, outcome.stderr

    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        address = f"{HOST}:{deaf.getsockname()[1]}"
        assert failure(address) == (4, f"cellar: cannot connect to {address}: Connection refused\n")
    assert "admin port?" in failure(f"{HOST}:{riak_server.riak_http_port}")[1]
    assert failure("off")[0] == 2


@pytest.mark.parametrize(
    "props",
    [
        {"precommit": [{"mod": "validate", "fun": "json"}]},
        {"postcommit": [{"name": "notify"}]},
        {"chash_keyfun": {"mod": "my", "fun": "hash"}},
        {"search": True},
        {"search_index": "people"},
        {"consistent": True},
        {"repl": False},
    ],
)
def test_a_property_that_cannot_work_is_refused(riak: Riak, bucket: str, props: Json) -> None:
    path = f"/buckets/{bucket}/props"
    riak.put(path, {"props": {"n_val": 2} | props}).expect(400, "can only be")
    assert riak.get(path).json()["props"]["n_val"] == 3


@pytest.mark.parametrize("path", ["/buckets/{}/props", "/types/hlls/buckets/{}/props", "/types/{}/props"])
def test_properties_can_be_written_back_as_read(riak_server: Server, riak: Riak, bucket: str, path: str) -> None:
    create_type(riak_server, bucket, datatype="hll", hll_precision=16)
    before = riak.get(path.format(bucket)).json()
    riak.put(path.format(bucket), before).expect(204)
    assert riak.get(path.format(bucket)).json() == before


def test_properties_may_come_as_an_editor_saved_them(riak: Riak, bucket: str) -> None:
    path = f"/buckets/{bucket}/props"
    riak.put(path, b'\xef\xbb\xbf{"props":\r\n{"n_val":2}}\r\n', content_type="application/json").expect(204)
    assert riak.get(path).json()["props"]["n_val"] == 2


def test_a_change_applies_at_once_on_every_connection(riak_server: Server, riak: Riak, bucket: str) -> None:
    create_type(riak_server, bucket)
    key = f"/types/{bucket}/buckets/b/keys/k?w=4"

    def statuses() -> set[int]:
        with Riak(riak_server.riak_http_port) as one, Riak(riak_server.riak_http_port) as two:
            return {each.put(key, "v").status for each in (one, two, riak)}

    assert statuses() == {400}
    riak.put(f"/types/{bucket}/props", {"props": {"n_val": 4}}).expect(204)
    assert statuses() == {204}
    riak.put(f"/types/{bucket}/buckets/b/props", {"props": {"n_val": 1}}).expect(204)
    assert statuses() == {400}
    riak.delete(f"/types/{bucket}/buckets/b/props").expect(204)
    assert statuses() == {204}


def test_stats_count_reads_and_writes(launch: Launch) -> None:
    with Riak(launch().riak_http_port) as riak:
        riak.put("/buckets/b/keys/k", "v").expect(204)
        for _ in range(3):
            riak.get("/buckets/b/keys/k").expect(200)
        stats = riak.get("/stats").json()
    assert (stats["node_puts_total"], stats["node_gets_total"]) == (1, 3)
    assert 0 < stats["node_put_fsm_time_median"] == stats["node_put_fsm_time_100"]


@pytest.mark.parametrize("path", ["/mapred", "/search/query/people", "/solr/b/select", "/buckets/b/keys/k/_,_,_"])
def test_mapreduce_and_search_are_not_supported(riak: Riak, path: str) -> None:
    riak.post(path, {"inputs": "b"}).expect(501, "not supported")


def test_every_error_is_json(riak_server: Server, riak: Riak) -> None:
    riak.get('/no"such').expect(404, "nothing is served")
    riak.get("/buckets/%zz/keys/k").expect(400, "percent")
    assert riak.send("OPTIONS", "/buckets/b/keys/k").expect(405).headers["Allow"] == "GET, HEAD, PUT, POST, DELETE"
    for head, status in [(b"Content-Length: 9999999999", b"413"), (b"no colon", b"400")]:
        with socket.create_connection((HOST, riak_server.riak_http_port), PATIENCE_SECONDS) as raw:
            raw.sendall(b"PUT /buckets/b/keys/k HTTP/1.1\r\n" + head + b"\r\n\r\n")
            reply = raw.makefile("rb").read()
        assert reply.split()[1] == status
        assert json.loads(reply.partition(b"\r\n\r\n")[2])["error"]
