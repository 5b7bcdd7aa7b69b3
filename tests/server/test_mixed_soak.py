"""Under a long mixed load, every reply is right and the server's memory, files and disk space stop growing."""

import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from support.client import noise, open_table
from support.metrics import Metrics
from support.mixed_load import MixedLoad
from support.process import MIB, Launch, Server
from support.riak import create_recorded_types
from support.waiting import wait_until

SECONDS = float(os.environ.get("CELLAR_SOAK_SECONDS", 20 * 60))
# Of one core, for the clients and the server together.
CPU_SHARE = 0.25
CLIENTS, STEPS_IN_A_ROUND = 4, 25
BUDGET = 128 * MIB
GROWTH_MAX = 3 * MIB


@dataclass(frozen=True)
class Sample:
    memory: int
    files: int
    disk: int


def fill_the_caches(server: Server) -> None:
    """Otherwise their slow filling would look like a leak."""
    with open_table(server.address) as table:
        batches = [[f"{batch}.{row}" for row in range(200)] for batch in range(100)]
        for number, rows in enumerate(batches):
            table.put_rows({row: {"f:a": noise(number * 200 + at, 3000)} for at, row in enumerate(rows)})
        for rows in batches:
            assert all(table.connection.existsAll(table=table.name, tgets=[{"row": row} for row in rows]))


def run_round(load: MixedLoad) -> None:
    for _ in range(STEPS_IN_A_ROUND):
        load.step()


def paced_samples(server: Server, loads: list[MixedLoad]) -> list[Sample]:
    def cpu_seconds() -> float:
        return time.process_time() + server.cpu_ticks() / os.sysconf("SC_CLK_TCK")

    samples = []
    start, cpu_at_start = time.monotonic(), cpu_seconds()
    with ThreadPoolExecutor(len(loads)) as pool:
        while time.monotonic() < start + SECONDS:
            list(pool.map(run_round, loads))
            samples.append(Sample(server.memory(), server.open_files(), server.disk_usage()))
            time.sleep(max(0, start + (cpu_seconds() - cpu_at_start) / CPU_SHARE - time.monotonic()))
    return samples


@pytest.mark.slow
def test_nothing_grows_under_a_mixed_load(launch_without_slack: Launch) -> None:
    server = launch_without_slack("--memory", str(BUDGET), "--scanner-timeout", "10", "--token-window", "20")
    create_recorded_types(server)
    fill_the_caches(server)
    loads = [MixedLoad(server, seed) for seed in range(CLIENTS)]
    samples = paced_samples(server, loads)

    # Memtables and logs fill and empty many times in a quarter, so its median stands for it. The first warms up.
    size = len(samples) // 4
    quarters = [samples[start : start + size] for start in range(0, 4 * size, size)]
    memory = [statistics.median(sample.memory for sample in quarter) for quarter in quarters]
    files = [statistics.median(sample.files for sample in quarter) for quarter in quarters]
    disk = [statistics.median(sample.disk for sample in quarter) for quarter in quarters]
    print(f"\n{sum(load.steps for load in loads):,} steps in {SECONDS:g} s; peak {server.peak_memory() / MIB:.1f} MiB")
    for quarter in zip(memory, files, disk, strict=True):
        print(f"RSS {quarter[0] / MIB:.1f} MiB, {quarter[1]:.0f} files, {quarter[2] / MIB:.0f} MiB on disk")
    assert memory[3] - memory[1] < GROWTH_MAX
    assert server.peak_memory() < BUDGET
    assert files[3] - files[1] < 10
    assert disk[3] < 1.5 * disk[1]

    for load in loads:
        load.connections.close()
    wait_until(lambda: Metrics(server).total("cellar_scanners") == 0, "the scanners to expire")
    for part in "requests", "scanners":
        assert Metrics(server).total("cellar_memory_used_bytes", part=part) == 0
    server.stop()
