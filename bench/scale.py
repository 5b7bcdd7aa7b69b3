"""Does the same jobs at two sizes ten times apart, and fails if the server's time or memory grows too fast."""

import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from bench.cellar import peak_rss_mib, running_cellar
from bench.processes import BenchError, cpu_seconds
from bench.report import aligned_table
from bench.scale_shapes import MEMORY_BYTES, SHAPES, Job
from bench.thrift import Thrift
from bench.workloads import Protocol

# A cost in proportion to the size grows tenfold. Caches that stop fitting, and deeper trees, account for less.
GROWTH_MAX = 4
# For a job that is too short to compare: a flush may or may not fall in it.
SLACK_SECONDS = 0.15
# The log that a restart replays is anything from empty to as large as the memtables.
RESTART_SLACK_SECONDS = 1


@dataclass(frozen=True)
class Cost:
    job: Job
    seconds: float
    peak_mib: float

    def unit_microseconds(self) -> float:
        return self.seconds * 1e6 / self.job.units


def is_working(pid: int) -> bool:
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):  # It has ended.
            if (thread / "stat").read_text().rpartition(")")[2].split()[0] != "S":
                return True
    return False


def settled_cpu_seconds(pid: int) -> float:
    """A job's cost includes the flushes and compactions that it leaves behind."""
    quiet = 0
    while quiet < 5:
        time.sleep(0.02)
        quiet = 0 if is_working(pid) else quiet + 1
    return cpu_seconds([pid])


def measure(binary: Path, directory: Path, jobs: Sequence[Job]) -> list[Cost]:
    costs = []
    with tempfile.TemporaryDirectory(dir=directory) as own, ExitStack() as running:

        def start() -> tuple[int, Thrift]:
            running.close()
            cellar = running.enter_context(running_cellar(binary, Path(own), None, [f"--memory={MEMORY_BYTES}"]))
            endpoint = cellar.endpoints[Protocol.THRIFT]
            return endpoint.pid, running.enter_context(Thrift(endpoint.address))

        pid, server = start()
        before = settled_cpu_seconds(pid)
        for job in jobs:
            if job.run:
                job.run(server)
            else:
                (pid, server), before = start(), 0
            after = settled_cpu_seconds(pid)
            costs.append(Cost(job, after - before, peak_rss_mib(pid)))
            before = after
    return costs


def verdict(small: Cost, large: Cost) -> str:
    slack = SLACK_SECONDS if large.job.run else RESTART_SLACK_SECONDS
    if large.seconds > small.seconds * large.job.units / small.job.units * GROWTH_MAX + slack:
        return "too slow"
    return "over the budget" if large.peak_mib > MEMORY_BYTES >> 20 else "ok"


def judge_scale(binary: Path, directory: Path, names: Sequence[str]) -> None:
    failed = []
    for name in names:
        shape = SHAPES[name]
        sizes = shape.size // 10, shape.size
        rows = [
            {
                f"{shape.counts}: job": large.job.name,
                f"CPU µs each at {sizes[0]:,}": f"{small.unit_microseconds():,.1f}",
                f"at {sizes[1]:,}": f"{large.unit_microseconds():,.1f}",
                "growth": f"{large.unit_microseconds() / small.unit_microseconds():.1f}x",
                "peak MiB": f"{small.peak_mib:.0f}, {large.peak_mib:.0f}",
                "verdict": verdict(small, large),
            }
            for small, large in zip(*(measure(binary, directory, shape.jobs(size)) for size in sizes), strict=True)
        ]
        print(aligned_table(rows), end="\n\n", flush=True)
        if any(row["verdict"] != "ok" for row in rows):
            failed.append(name)
    if failed:
        raise BenchError(f"time or memory grew too fast in {', '.join(failed)}")
