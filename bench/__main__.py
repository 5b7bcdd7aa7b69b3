import argparse
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from bench.cellar import Cellar, has_real_time_thread, peak_rss_mib, rss_mib, running_cellar
from bench.chart import write_chart
from bench.comparing import Timing, compare
from bench.loadgen_runner import Endpoint, LoadGenerator, TableShape
from bench.node_client import NodeBench
from bench.options import BUILD, OWN_CLUSTER, parse_options
from bench.processes import BenchError
from bench.report import Comparison, copying_output, markdown_table
from bench.rude import RUDE, judge_rude
from bench.scale import judge_scale
from bench.scale_shapes import SCALE, SHAPES
from bench.sites import SITES_WORKLOADS, SitesBench
from bench.starts import START, StartBench
from bench.targets import HEADLINE, Figures, target_table
from bench.transfer import TRANSFER, transfer_report
from bench.wide import WideBench
from bench.wide_cases import CASES, REST, RIAK_HTTP, RIAK_PB, THRIFT
from bench.workloads import LOADS, WORKLOADS, Protocol
from bench.yardstick import Redis, running_redis
from tools.hbase_cluster import FULL_SPEED, Cluster, ClusterError


@contextmanager
def chosen_cluster(options: argparse.Namespace, directory: Path) -> Iterator[tuple[str | None, Sequence[int]]]:
    """Its address, if Cellar is to be a gateway, and the pids of its region servers."""
    if options.hbase != OWN_CLUSTER:
        yield options.hbase, options.region_servers
        return
    with Cluster(directory / "hbase", FULL_SPEED) as cluster:
        yield cluster.zk_url, [server.pid for server in cluster.region_servers]


def measure_usual(
    options: argparse.Namespace,
    timing: Timing,
    loadgen: LoadGenerator,
    cellar: Cellar,
    peers: Mapping[str, Endpoint],
    redis: Redis | None,
) -> Iterator[Comparison]:
    workloads = [workload for workload in WORKLOADS if workload.name in options.workload]
    if options.hbase:
        # Last, so that the others have a table without the family for tokens, as a peer's is.
        workloads.sort(key=lambda workload: workload.tokens)
    for interface in THRIFT, REST, RIAK_HTTP, RIAK_PB:
        protocol = interface.protocol
        endpoints = [cellar.endpoints[protocol], *([peers[interface.name]] if interface.name in peers else [])]
        chosen = [workload for workload in workloads if workload.protocol == protocol]
        if chosen and protocol in LOADS and LOADS[protocol] not in chosen:
            for endpoint in endpoints:
                loadgen.run(LOADS[protocol], endpoint, options.duration)
        first_with_tokens = next((workload for workload in chosen if workload.tokens), None)
        yardstick = redis.synced_increments_per_second if redis and interface in (RIAK_HTTP, RIAK_PB) else None
        for workload in chosen:
            if options.hbase and workload == first_with_tokens:
                cellar.enable_tokens()
            yield compare(loadgen, workload, endpoints, timing, yardstick)


def print_method(options: argparse.Namespace, loadgen: LoadGenerator) -> None:
    print(f"Thrift has {loadgen.tables[Protocol.THRIFT]}, and REST {loadgen.tables[Protocol.REST]}.")
    print(f"Riak's buckets have {options.riak_keys:,} keys.")
    print(f"{options.connections:,} connections; medians of {options.runs} x {options.duration:g} s.", end="\n\n")


def report_usual(
    options: argparse.Namespace,
    timing: Timing,
    loadgen: LoadGenerator,
    directory: Path,
    hbase: str | None,
    peers: Mapping[str, Endpoint],
) -> None:
    """On the workloads that share one server, and on the targets."""
    with (
        running_redis(directory) if options.redis else nullcontext() as redis,
        running_cellar(options.server, directory, hbase, options.serve_options) as cellar,
    ):
        yardstick = redis.measure(loadgen, replace(timing, warm_up=0)) if redis else None
        comparisons = list(measure_usual(options, timing, loadgen, cellar, peers, redis))
        thrift = cellar.endpoints[Protocol.THRIFT]
        peak_mib, final_mib = peak_rss_mib(thrift.pid), rss_mib(thrift.pid)
        is_real_time = has_real_time_thread(thrift.pid)
        peer_final_mib = sum(map(rss_mib, options.memory_of)) or None
        node_report = NodeBench(thrift, options.connections, options.duration, options.runs).report(options.workload)
    if comparisons:
        print(markdown_table(comparisons, yardstick.synced_increments_per_second if yardstick else None), end="\n\n")
        print(f"Cellar's peak RSS was {peak_mib:,.0f} MiB.")
        if not hbase:
            print(f"Its thread that syncs had {'real-time' if is_real_time else 'ordinary'} priority.")
        if options.peer_pid:
            print(f"The Thrift peer's was {peak_rss_mib(options.peer_pid):,.0f} MiB.")
        print_method(options, loadgen)
        write_chart(options.out / "performance.svg", comparisons)
    starts = None
    if START in options.workload:
        start_bench = StartBench(options.server, options.serve_options, loadgen, directory)
        starts = start_bench.measure(options.runs, options.stored_gb)
    for part in filter(None, (yardstick, node_report, starts)):
        print(part, end="\n\n")
    if HEADLINE in options.workload:
        by_name = {comparison.workload.name: comparison for comparison in comparisons}
        print(target_table(Figures(by_name, starts, final_mib, peer_final_mib)), end="\n\n")


def report_wide(wide: WideBench) -> None:
    try:
        wide.run([case for case in CASES if case.name in wide.options.workload])
    finally:
        # What has been measured is worth having even after an interruption.
        if wide.comparisons:
            print(markdown_table(wide.comparisons, None), end="\n\n")
            print_method(wide.options, wide.loadgen)
            write_chart(wide.options.out / "wide.svg", wide.comparisons)
    if wide.failures:
        raise BenchError("\n".join(["some workloads failed:", *wide.failures]))


def benchmark(options: argparse.Namespace, directory: Path) -> None:
    tables = {
        Protocol.THRIFT: TableShape(options.rows, options.cells, options.value_size),
        Protocol.REST: TableShape(options.rest_rows, cells=1, value_size=1000),
        **dict.fromkeys((Protocol.RIAK_HTTP, Protocol.RIAK_PB), TableShape(options.riak_keys, cells=1, value_size=1)),
    }
    peers = {
        name: Endpoint("peer", address, options.peer_pid if name == THRIFT.name else 0)
        for name, address in options.peers.items()
    }
    timing = Timing(options.runs, options.duration, options.warm_up, options.pause)
    with chosen_cluster(options, directory) as (hbase, region_servers):
        loadgen = LoadGenerator(BUILD / "cellar-bench", options.connections, options.threads, tables, region_servers)
        report_usual(options, timing, loadgen, directory, hbase, peers)
        report_wide(WideBench(options, timing, loadgen, directory, hbase, peers))
        if TRANSFER in options.workload:
            print(transfer_report(options, hbase, region_servers, directory), end="\n\n")

    for name in SITES_WORKLOADS:
        if name in options.workload:
            print(SitesBench(options, loadgen, directory).report(name), end="\n\n")
    if RUDE in options.workload:
        judge_rude(options.server, loadgen, directory)
    judge_scale(options.server, directory, [name for name in SHAPES if {name, SCALE} & set(options.workload)])


def main() -> None:
    options = parse_options()
    # Unwinding, unlike the default action, stops the servers and removes their data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        # Not the system's temporary directory: that may be in memory, where a sync costs nothing.
        with (
            tempfile.TemporaryDirectory(prefix="bench-", dir=BUILD) as directory,
            copying_output(options.out / "figures.md"),
        ):
            benchmark(options, Path(directory))
    except (BenchError, ClusterError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")


if __name__ == "__main__":
    main()
