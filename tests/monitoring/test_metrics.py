"""/metrics counts exactly what clients did."""

import re

import pytest

from support import riak_pb
from support.client import CallError, Connection, noise, open_table, token, tput, unique_name
from support.data_types import Key
from support.metrics import Metrics
from support.process import MIB, REPOSITORY, hbase_url
from support.raw import RawConnection
from support.rest import Rest
from support.riak import Riak
from support.waiting import in_parallel, wait_until


def test_every_thrift_method_of_the_idl_is_an_operation(server):
    operations = Metrics(server).operations()
    for api in (1, 2):
        with Connection(api, server.address) as connection:
            declared = set(connection.client.schema["calls"])
        if api == 1:
            # Their bytes are those of Thrift 2's.
            declared -= {"getThriftServerType", "getClusterId"}
        assert {name for protocol, name in operations if protocol == f"thrift{api}"} == declared


def test_requests_of_many_threads_are_counted_exactly(own):
    with open_table(own.address) as table:

        def work(number):
            with open_table(own.address, table.name) as mine:
                for _ in range(50):
                    mine.put(f"r{number}", {"f:q": "v"})
                    mine.get(f"r{number}")

        in_parallel(4, work)
    metrics = Metrics(own)
    for operation in ("get", "put"):
        labels = {"protocol": "thrift2", "operation": operation}
        assert metrics.total("cellar_requests_total", **labels) == 200
        assert metrics.total("cellar_request_duration_seconds_count", **labels) == 200
        buckets = [
            (float(sample.labels["le"]), sample.value)
            for sample in metrics.samples
            if sample.name == "cellar_request_duration_seconds_bucket" and labels.items() <= sample.labels.items()
        ]
        assert buckets[-1] == (float("inf"), 200)
        # The sum lies where the buckets put it.
        bounds, counts = zip((0, 0), *buckets, strict=True)
        inside = [(bounds[i], bounds[i + 1], counts[i + 1] - counts[i]) for i in range(len(buckets))]
        least = sum(low * count for low, _, count in inside)
        most = sum(high * count for _, high, count in inside if count)
        assert least <= metrics.total("cellar_request_duration_seconds_sum", **labels) <= most
    assert metrics.total("cellar_request_errors_total") == 0


@pytest.mark.parametrize("mode", ["framed-compact", "http-binary"])
def test_each_pipelined_call_counts_once_with_its_own_outcome(own, mode):
    with open_table(own.address) as table, RawConnection(own.port, mode) as raw:
        families = ["f", "missing", "f"]
        puts = [raw.request("put", {"table": table.name, "tput": tput("r", {f"{f}:q": "v"})}) for f in families]
        raw.socket.sendall(b"".join(puts))
        assert ["throws" in raw.receive("put") for _ in puts] == [False, True, False]
    metrics = Metrics(own)
    assert metrics.total("cellar_requests_total", operation="put") == 3
    assert metrics.total("cellar_requests_total", operation="unknown") == 0
    assert metrics.total("cellar_request_errors_total") == 1
    assert metrics.total("cellar_request_errors_total", operation="put", error="family_not_found") == 1


def test_each_protocol_counts_its_requests_and_errors(own, bucket):
    missing = unique_name()
    with Connection(1, own.address) as thrift1, pytest.raises(CallError):
        thrift1.getRow(tableName=missing, row="r", attributes={})
    with Rest(own.rest_port) as rest:
        rest.get(f"/{missing}/r").expect(404)
    with Riak(own.riak_http_port) as riak:
        riak.get(f"/types/nope/buckets/{bucket}/keys/k").expect(404)
        # A missing key is an answer, not an error.
        riak.get(f"/buckets/{bucket}/keys/k").expect(404)
    with riak_pb.PbConnection(own.riak_pb_port) as pb, pytest.raises(riak_pb.RiakError):
        pb.call("RpbGetReq", type=b"nope", bucket=b"b", key=b"k")
    metrics = Metrics(own)
    for protocol, operation, requests, error in [
        ("thrift1", "getRow", 1, "table_not_found"),
        ("rest", "get_rows", 1, "table_not_found"),
        ("riak-http", "get_object", 2, "namespace_not_found"),
        ("riak-pb", "get_object", 1, "namespace_not_found"),
    ]:
        assert metrics.total("cellar_requests_total", protocol=protocol, operation=operation) == requests
        assert metrics.total("cellar_request_errors_total", protocol=protocol, operation=operation, error=error) == 1
    assert metrics.total("cellar_request_errors_total") == 4


def test_what_clients_send_makes_no_new_series(own):
    def series_after_using(name):
        with Rest(own.rest_port) as rest, Rest(own.admin_port) as admin:
            rest.get(f"/{name}/{name}").expect(404)
            rest.send(name.upper(), f"/{name}")
            admin.get(f"/{name}").expect(404)
        Metrics(own)
        return {(sample.name, *sorted(sample.labels.items())) for sample in Metrics(own).samples}

    assert series_after_using("first") == series_after_using("second")


def test_failed_conditions_and_token_replays(own, bucket):
    with open_table(own.address) as table:
        own.enable_tokens(table.name)
        table.put("r", {"f:q": "a"})
        assert [table.check_and_put("r", "f:q", "a", "b") for _ in range(3)] == [True, False, False]
        assert [table.increment_within("r", "f:n", 1, maximum=1)[0] for _ in range(2)] == [True, False]
        attributes = token()
        assert [table.increment("r", "f:m", attributes=attributes) for _ in range(3)] == [1, 1, 1]
    with Riak(own.riak_http_port) as riak:
        for _ in range(2):
            riak.post(f"/types/counters/buckets/{bucket}/datatypes/k", {"increment": 1}, idempotency_key=bucket)
        for status in (204, 412):
            riak.put(f"/buckets/{bucket}/keys/k", "v", if_none_match="*").expect(status)
        register = Key(riak, "registers")
        unwritten = register.context()
        for status in (204, 409):
            register.send({"assign": "v", "context": unwritten}).expect(status)
    metrics = Metrics(own)
    assert metrics.total("cellar_failed_conditions_total") == 5
    assert metrics.total("cellar_token_replays_total") == 3


def test_connections_scanners_and_memory(launch):
    server = launch("--memory", "256MiB")
    with open_table(server.address) as table:
        scanner = table.open_scanner()
        metrics = Metrics(server)
        assert metrics.total("cellar_connections", port="thrift") == 1
        assert metrics.total("cellar_scanners") == 1
        assert metrics.total("cellar_memory_used_bytes", part="scanners") > 0
        assert metrics.total("cellar_memory_budget_bytes") == 256 * MIB
        assert 0 < metrics.total("cellar_memory_limit_bytes") <= 1.03 * 256 * MIB
        assert 4 * MIB < metrics.total("process_resident_memory_bytes") <= server.peak_memory() + MIB
        table.connection.closeScanner(scannerId=scanner)
    with RawConnection(server.rest_port) as lost:
        lost.send("getThriftServerType", {})
        lost.read_until_closed()
    wait_until(lambda: Metrics(server).total("cellar_connections", port="thrift") == 0, "the close to be counted")
    metrics = Metrics(server)
    assert metrics.total("cellar_scanners") == 0
    assert metrics.total("cellar_connections_accepted_total", port="thrift") == 1
    assert metrics.total("cellar_connections_closed_total", port="rest", reason="wrong_protocol") == 1


@pytest.mark.embedded_only("a gateway has no store")
def test_syncs_and_compaction(own):
    with open_table(own.address) as table, Connection(1, own.address) as thrift1:
        before = Metrics(own).total("cellar_sync_duration_seconds_count")
        for number in range(10):
            table.put(f"r{number}", {"f:q": noise(number, 10_000)})
        assert Metrics(own).total("cellar_sync_duration_seconds_count") >= before + 10
        thrift1.majorCompact(tableNameOrRegionName=table.name)
    wait_until(lambda: Metrics(own).total("cellar_compaction_written_bytes_total") > 100_000, "the compaction")
    metrics = Metrics(own)
    assert metrics.total("cellar_compactions_total") >= 1
    assert metrics.total("cellar_flushes_total") >= 1
    assert metrics.total("cellar_store_bytes") > 100_000


def test_the_manual_lists_every_metric(server):
    with Rest(server.rest_port) as rest:
        rest.get(f"/{unique_name()}/r").expect(404)
    metrics = Metrics(server)
    served = set(re.findall(r"^# TYPE (\w+)", metrics.text, re.MULTILINE))
    assert served <= set(re.findall(r"`(\w+)", (REPOSITORY / "docs" / "monitoring.md").read_text()))
    assert metrics.total("cellar_info", engine="hbase" if hbase_url() else "embedded") == 1
