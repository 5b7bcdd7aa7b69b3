"""The command line of `./run bench`."""

import argparse
from pathlib import Path

from bench.node_client import NODE_WORKLOADS
from bench.rude import RUDE
from bench.scale_shapes import SCALE, SHAPES
from bench.sites import SITES_WORKLOADS
from bench.starts import START
from bench.targets import EMBEDDED_WORKLOADS, GATEWAY_RATES, HEADLINE
from bench.transfer import TRANSFER
from bench.wide_cases import CASES, INTERFACES, REST, THRIFT, WIDE
from bench.workloads import WORKLOADS, Protocol

BUILD = Path(__file__).resolve().parent.parent / "build"
OWN_CLUSTER = "local"


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def wide_peer(text: str) -> tuple[str, str]:
    name, _, address = text.partition("=")
    names = [interface.name for interface in INTERFACES]
    if name not in names or not address:
        raise argparse.ArgumentTypeError(f"must be INTERFACE=HOST:PORT, with one of: {', '.join(names)}")
    return name, address


def add_members(options: argparse.Namespace) -> None:
    """Of the groups among the workloads."""
    if HEADLINE in options.workload:
        options.workload += list(GATEWAY_RATES) if options.hbase else [*EMBEDDED_WORKLOADS, START]
    if WIDE in options.workload:
        options.workload += [case.name for case in CASES]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./run bench",
        description="Starts Cellar on an empty directory, measures it, and prints a Markdown table.",
        allow_abbrev=False,
    )
    names = [workload.name for workload in [*WORKLOADS, *NODE_WORKLOADS]] + [TRANSFER, *SITES_WORKLOADS, START]
    # These run only when named.
    choices = [HEADLINE, *names, RUDE, SCALE, *SHAPES, WIDE, *(case.name for case in CASES)]
    add = parser.add_argument
    add("--workload", nargs="+", choices=choices, metavar="NAME", help=f"any of: {', '.join(choices)}")
    add("--peer", metavar="HOST:PORT", help="also measure this Thrift 2 server; its table cellar_bench is replaced")
    add("--rest-peer", metavar="HOST:PORT", help="also measure this REST server; its cellar_bench_rest is replaced")
    add("--peer-pid", type=int, default=0, metavar="PID", help="also report the Thrift peer's CPU time and memory")
    add(
        "--wide-peer",
        type=wide_peer,
        nargs="+",
        action="extend",
        default=[],
        metavar="INTERFACE=HOST:PORT",
        help="more peers for the wide workloads; those of Thrift are gateways to the tables of --peer",
    )
    add("--memory-of", type=int, nargs="+", default=[], metavar="PID", help="the peer's processes, to compare memory")
    add("--hbase", nargs="?", const=OWN_CLUSTER, metavar="URL", help="be a gateway to this cluster, or to a new one")
    add("--region-servers", type=int, nargs="+", default=[], metavar="PID", help="of the cluster at URL, for CPU time")
    add("--redis", action="store_true", help="also measure Redis's synced increments, as a yardstick")
    add("--runs", type=count, default=3, help="report the median of this many (%(default)s)")
    add("--duration", type=float, default=4, help="seconds in a run (%(default)s)")
    add("--warm-up", type=float, help="unmeasured seconds before each workload (1, or 10 with a peer or HBase)")
    add("--pause", type=float, default=3, help="seconds between dropping the table and timing a load (%(default)s)")
    add("--connections", type=count, default=64, help="where the workload does not fix them (%(default)s)")
    add("--threads", type=count, default=1, help="threads in the load generator (%(default)s)")
    add("--rows", type=count, default=200_000, help="rows in the Thrift table (%(default)s)")
    add("--cells", type=count, default=10, help="cells in a row (%(default)s)")
    add("--value-size", type=count, default=100, help="bytes in a cell (%(default)s)")
    add("--growth", type=count, help="transfer also takes this many times the rows (10, or 1 with HBase)")
    add("--rest-rows", type=count, default=50_000, help="rows of one 1,000-byte cell for REST (%(default)s)")
    add("--riak-keys", type=count, default=100_000, help="counters, sets or maps in a Riak bucket (%(default)s)")
    add("--stored-gb", type=float, default=5, help="in the store whose start after SIGKILL is timed (%(default)s)")
    add("--out", type=Path, default=BUILD / "figures", metavar="DIR", help="for figures.md and charts (build/figures)")
    add("--server", type=Path, default=BUILD / "cellar", help="the Cellar binary (build/cellar)")
    add("serve_options", nargs="*", metavar="-- OPTION", help="passed on to `cellar serve`")
    options = parser.parse_args()
    if options.workload is None:
        # The Node.js workloads need retry tokens on tables that they make themselves.
        options.workload = [workload.name for workload in WORKLOADS] if options.hbase else names
        options.workload.append(HEADLINE)
    add_members(options)
    given = [*options.wide_peer, (THRIFT.name, options.peer), (REST.name, options.rest_peer)]
    options.peers = {name: address for name, address in given if address}
    if THRIFT.name not in options.peers and any(
        interface.protocol == Protocol.THRIFT and interface.name in options.peers for interface in INTERFACES
    ):
        parser.error("a Thrift --wide-peer needs --peer, which loads its tables")
    if options.hbase and START in options.workload:
        parser.error("start does not run with --hbase")
    if options.hbase and any(workload.name in options.workload for workload in NODE_WORKLOADS):
        parser.error("the Node.js workloads do not run with --hbase")
    if options.region_servers and options.hbase in (None, OWN_CLUSTER):
        parser.error("--region-servers needs --hbase URL")
    if options.growth is None:
        options.growth = 1 if options.hbase else 10
    if options.warm_up is None:
        # A JVM takes seconds to compile its hot paths.
        options.warm_up = 10 if options.peers or options.hbase else 1
    return options
