"""Runs one workload against Cellar and a peer in turns."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.loadgen_runner import Endpoint, LoadGenerator, Measurement, median_of
from bench.report import Comparison
from bench.workloads import LOAD, Workload

QUIET_SECONDS, QUIET_CORES = 0.2, 0.25


@dataclass(frozen=True)
class Timing:
    runs: int
    duration: float
    warm_up: float
    pause: float


def idle_core_seconds() -> float:
    return float(Path("/proc/uptime").read_text().split()[1])


def await_quiet(patience_seconds: float) -> None:
    for _ in range(int(patience_seconds / QUIET_SECONDS)):
        before = idle_core_seconds()
        time.sleep(QUIET_SECONDS)
        if (idle_core_seconds() - before) / QUIET_SECONDS > os.sysconf("SC_NPROCESSORS_ONLN") - QUIET_CORES:
            return


def measure(loadgen: LoadGenerator, workload: Workload, endpoint: Endpoint, timing: Timing) -> Measurement:
    await_quiet(timing.duration)
    if workload != LOAD:
        return loadgen.run(workload, endpoint, timing.duration)
    # A load is too short to absorb what the last one left behind: pages that were never synced, and then, in the
    # pause, the other server's flushes and this one's clean-up of the dropped table.
    os.sync()
    return loadgen.run(workload, endpoint, timing.duration, timing.pause)


def compare(
    loadgen: LoadGenerator,
    workload: Workload,
    endpoints: Sequence[Endpoint],
    timing: Timing,
    yardstick: Callable[[], float] | None = None,
) -> Comparison:
    if timing.warm_up > 0:
        for endpoint in endpoints:
            loadgen.run(workload, endpoint, timing.warm_up)
    runs: dict[Endpoint, list[Measurement]] = {endpoint: [] for endpoint in endpoints}
    shares: list[float] = []
    yardsticks: list[float] = []
    # Taking turns spreads a noisy spell of the machine over both servers.
    for _ in range(timing.runs):
        for endpoint in endpoints:
            run = measure(loadgen, workload, endpoint, timing)
            runs[endpoint].append(run)
            print(f"{workload.name}, {endpoint.name}: {run.per_second:,.0f} a second", file=sys.stderr)
        if yardstick:
            await_quiet(timing.duration)
            yardsticks.append(yardstick())
        if workload.tokens:
            plain = measure(loadgen, replace(workload, tokens=False), endpoints[0], timing)
            shares.append(runs[endpoints[0]][-1].per_second / plain.per_second)
    cellar, *peer = map(median_of, runs.values())
    return Comparison(
        workload,
        cellar,
        *peer,
        token_cost=1 - statistics.median(shares) if shares else None,
        yardstick=statistics.median(yardsticks) if yardsticks else None,
    )
