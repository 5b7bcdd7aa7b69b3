import argparse
import os
import signal
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bench.cellar import peak_rss_mib, running_cellar
from bench.loadgen_runner import Endpoint, LoadGenerator, Measurement, TableShape, median_of
from bench.node_client import NodeBench
from bench.options import BUILD, OWN_CLUSTER, parse_options
from bench.processes import BenchError
from bench.report import Comparison, markdown_table
from bench.rude import RUDE, judge_rude
from bench.scale import judge_scale
from bench.scale_shapes import SCALE, SHAPES
from bench.sites import SITES_WORKLOADS, SitesBench
from bench.transfer import TRANSFER, transfer_report
from bench.workloads import LOAD, LOADS, WORKLOADS, Protocol, Workload
from bench.yardstick import synced_increments_per_second
from tools.hbase_cluster import FULL_SPEED, Cluster, ClusterError


def measure(loadgen: LoadGenerator, workload: Workload, endpoint: Endpoint, options: argparse.Namespace) -> Measurement:
    if workload != LOAD:
        return loadgen.run(workload, endpoint, options.duration)
    # A load is too short to absorb what the last one left behind: pages that were never synced, and then, in the
    # pause, the other server's flushes and this one's clean-up of the dropped table.
    os.sync()
    return loadgen.run(workload, endpoint, options.duration, options.pause)


def compare(
    loadgen: LoadGenerator, workload: Workload, endpoints: Sequence[Endpoint], options: argparse.Namespace
) -> Comparison:
    if options.warm_up > 0:
        for endpoint in endpoints:
            loadgen.run(workload, endpoint, options.warm_up)
    runs: dict[Endpoint, list[Measurement]] = {endpoint: [] for endpoint in endpoints}
    shares: list[float] = []
    # Taking turns spreads a noisy spell of the machine over both servers.
    for _ in range(options.runs):
        for endpoint in endpoints:
            run = measure(loadgen, workload, endpoint, options)
            runs[endpoint].append(run)
            print(f"{workload.name}, {endpoint.name}: {run.per_second:,.0f} a second", file=sys.stderr)
        if workload.tokens:
            plain = measure(loadgen, replace(workload, tokens=False), endpoints[0], options)
            shares.append(runs[endpoints[0]][-1].per_second / plain.per_second)
    cellar, *peer = map(median_of, runs.values())
    return Comparison(workload, cellar, *peer, token_cost=1 - statistics.median(shares) if shares else None)


@contextmanager
def chosen_cluster(options: argparse.Namespace, directory: Path) -> Iterator[tuple[str | None, Sequence[int]]]:
    """Its address, if Cellar is to be a gateway, and the pids of its region servers."""
    if options.hbase != OWN_CLUSTER:
        yield options.hbase, options.region_servers
        return
    with Cluster(directory / "hbase", FULL_SPEED) as cluster:
        yield cluster.zk_url, [server.pid for server in cluster.region_servers]


def benchmark(options: argparse.Namespace, directory: Path) -> None:
    tables = {
        Protocol.THRIFT: TableShape(options.rows, options.cells, options.value_size),
        Protocol.REST: TableShape(options.rest_rows, cells=1, value_size=1000),
        **dict.fromkeys((Protocol.RIAK_HTTP, Protocol.RIAK_PB), TableShape(options.riak_keys, cells=1, value_size=1)),
    }
    peers = {
        Protocol.THRIFT: [Endpoint("peer", options.peer, options.peer_pid)] if options.peer else [],
        Protocol.REST: [Endpoint("peer", options.rest_peer)] if options.rest_peer else [],
    }
    workloads = [workload for workload in WORKLOADS if workload.name in options.workload]
    if options.hbase:
        # Last, so that the others have a table without the family for tokens, as a peer's is.
        workloads.sort(key=lambda workload: workload.tokens)
    yardstick = synced_increments_per_second(directory, options.runs) if options.redis else None
    comparisons: list[Comparison] = []
    with (
        chosen_cluster(options, directory) as (hbase, region_servers),
        running_cellar(options.server, directory, hbase, options.serve_options) as cellar,
    ):
        loadgen = LoadGenerator(BUILD / "cellar-bench", options.connections, options.threads, tables, region_servers)
        for protocol in Protocol:
            endpoints = [cellar.endpoints[protocol], *peers.get(protocol, [])]
            chosen = [workload for workload in workloads if workload.protocol == protocol]
            if chosen and protocol in LOADS and LOADS[protocol] not in chosen:
                for endpoint in endpoints:
                    loadgen.run(LOADS[protocol], endpoint, options.duration)
            first_with_tokens = next((workload for workload in chosen if workload.tokens), None)
            for workload in chosen:
                if hbase and workload == first_with_tokens:
                    cellar.enable_tokens()
                comparisons.append(compare(loadgen, workload, endpoints, options))
        thrift = cellar.endpoints[Protocol.THRIFT]
        peak_rss = peak_rss_mib(thrift.pid)
        node_report = NodeBench(thrift, options.connections, options.duration, options.runs).report(options.workload)
        if TRANSFER in options.workload:
            print(transfer_report(options, hbase, region_servers, directory), end="\n\n")

    for name in SITES_WORKLOADS:
        if name in options.workload:
            print(SitesBench(options, loadgen, directory).report(name), end="\n\n")
    if RUDE in options.workload:
        judge_rude(options.server, loadgen, directory)
    judge_scale(options.server, directory, [name for name in SHAPES if {name, SCALE} & set(options.workload)])
    if node_report:
        print(node_report, end="\n\n")
    if not comparisons:
        return
    print(markdown_table(comparisons, yardstick), end="\n\n")
    for comparison in comparisons:
        if comparison.token_cost is not None:
            print(f"In {comparison.workload.name}, the token costs {comparison.token_cost:.0%} of the rate.")
    print(f"Thrift has {tables[Protocol.THRIFT]}, and REST {tables[Protocol.REST]}.")
    print(f"Riak's buckets have {options.riak_keys:,} keys.")
    print(f"{options.connections:,} connections; medians of {options.runs} x {options.duration:g} s.")
    print(f"Cellar's peak RSS was {peak_rss:,.0f} MiB.")
    if options.peer_pid:
        print(f"The Thrift peer's was {peak_rss_mib(options.peer_pid):,.0f} MiB.")
    if yardstick:
        print(f"The yardstick was {yardstick:,.0f} a second.")


def main() -> None:
    options = parse_options()
    # Unwinding, unlike the default action, stops the servers and removes their data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # Not the system's temporary directory: that may be in memory, where a sync costs nothing.
        with tempfile.TemporaryDirectory(prefix="bench-", dir=BUILD) as directory:
            benchmark(options, Path(directory))
    except (BenchError, ClusterError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")


if __name__ == "__main__":
    main()
