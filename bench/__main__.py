import argparse
import signal
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.cellar import peak_rss_mib, running_cellar
from bench.loadgen_runner import Endpoint, LoadGenerator, Measurement, median_of
from bench.options import BUILD, parse_options
from bench.processes import BenchError
from bench.report import Comparison, markdown_table
from bench.workloads import LOAD, WORKLOADS, Workload
from bench.yardstick import synced_increments_per_second


def compare(
    loadgen: LoadGenerator, workload: Workload, endpoints: Sequence[Endpoint], options: argparse.Namespace
) -> Comparison:
    if options.warm_up > 0:
        for endpoint in endpoints:
            loadgen.run(workload, endpoint, options.warm_up)
    runs: dict[Endpoint, list[Measurement]] = {endpoint: [] for endpoint in endpoints}
    # Taking turns spreads a noisy spell of the machine over both servers.
    for _ in range(options.runs):
        for endpoint in endpoints:
            run = loadgen.run(workload, endpoint, options.duration)
            runs[endpoint].append(run)
            print(f"{workload.name}, {endpoint.name}: {run.per_second:,.0f} a second", file=sys.stderr)
    return Comparison(workload, *map(median_of, runs.values()))


def benchmark(options: argparse.Namespace, directory: Path) -> None:
    loadgen = LoadGenerator(
        BUILD / "cellar-bench", options.connections, options.threads, options.rows, options.cells, options.value_size
    )
    workloads = [workload for workload in WORKLOADS if workload.name in options.workload]
    yardstick = synced_increments_per_second(directory, options.runs) if options.redis else None
    with running_cellar(options.server, directory, options.serve_options) as cellar:
        endpoints = [cellar, Endpoint("peer", options.peer)] if options.peer else [cellar]
        if LOAD not in workloads:
            for endpoint in endpoints:
                loadgen.run(LOAD, endpoint, options.duration)
        comparisons = [compare(loadgen, workload, endpoints, options) for workload in workloads]
        peak_rss = peak_rss_mib(cellar.pid)

    print(markdown_table(comparisons, yardstick), end="\n\n")
    print(f"{options.rows:,} rows of {options.cells} cells of {options.value_size:,} bytes.")
    print(f"{options.connections:,} connections; medians of {options.runs} x {options.duration:g} s.")
    print(f"Cellar's peak RSS was {peak_rss:,.0f} MiB.")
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
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")


if __name__ == "__main__":
    main()
