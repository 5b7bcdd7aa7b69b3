"""Times polite clients of every protocol while rude ones do their worst, and fails if they are held up."""

import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from bench import rude_clients
from bench.cellar import LISTENERS, peak_rss_mib, running_cellar
from bench.loadgen_runner import LoadGenerator, TableShape
from bench.processes import BenchError
from bench.report import aligned_table
from bench.rude_clients import Ports
from bench.workloads import LOADS, WORKLOADS, Protocol

RUDE = "rude"
MEMORY_MIB = 128
P99_MS_MAX = 50
POLITE_WORKLOADS = ["get", "increment", "rest-put", "riak-increment", "pb-increment"]
POLITE_CONNECTIONS, POLITE_RATE = 16, 200
SECONDS, MARGIN_SECONDS = 10, 1.5
FILE_LIMIT = 1024


@contextmanager
def abandoning_scanners(ports: Ports, _pid: int) -> Iterator[None]:
    rude_clients.abandon_scanners(ports, 100_000)
    yield


def using_up_files(ports: Ports, pid: int) -> AbstractContextManager[object]:
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (FILE_LIMIT, FILE_LIMIT))
    return rude_clients.hoarding_files(ports, 2 * FILE_LIMIT)


Rudeness = Callable[[Ports, int], AbstractContextManager[object]]
RUDENESSES: dict[str, Rudeness] = {
    "none": lambda _ports, _pid: nullcontext(),
    "500 never read": lambda ports, _: rude_clients.never_reading(ports, 500),
    "2,000 send a byte a second": lambda ports, _: rude_clients.trickling(ports, 2000),
    "3 abandon 100,000 scanners": abandoning_scanners,
    f"{2 * FILE_LIMIT:,} use up {FILE_LIMIT:,} files": using_up_files,
}


def measure(binary: Path, loadgen: LoadGenerator, directory: Path, rudeness: Rudeness) -> tuple[list[float], float]:
    """Each polite workload's p99, and the peak MiB. The rude clients come and go while the polite ones run."""
    polite = [workload for name in POLITE_WORKLOADS for workload in WORKLOADS if workload.name == name]
    with (
        tempfile.TemporaryDirectory(dir=directory) as own,
        running_cellar(binary, Path(own), None, [f"--memory={MEMORY_MIB}MiB"]) as cellar,
        ThreadPoolExecutor(len(polite)) as pool,
    ):
        addresses = [*(cellar.endpoints[protocol].address for protocol in LISTENERS), cellar.admin_address]
        ports = Ports(*(int(address.rpartition(":")[2]) for address in addresses))
        pid = cellar.endpoints[Protocol.THRIFT].pid
        rude_clients.store_large_values(ports)
        for protocol, load in LOADS.items():
            loadgen.run(load, cellar.endpoints[protocol], SECONDS)
        end = time.monotonic() + SECONDS
        runs = [
            pool.submit(loadgen.run, workload, cellar.endpoints[workload.protocol], SECONDS, rate=POLITE_RATE)
            for workload in polite
        ]
        time.sleep(MARGIN_SECONDS)
        with rudeness(ports, pid):
            time.sleep(max(0, end - MARGIN_SECONDS - time.monotonic()))
        return [run.result().p99_ms for run in runs], peak_rss_mib(pid)


def judge_rude(binary: Path, loadgen: LoadGenerator, directory: Path) -> None:
    loadgen = replace(loadgen, connections=POLITE_CONNECTIONS, tables=dict.fromkeys(Protocol, TableShape(200, 1, 100)))
    rows, failed = [], []
    for name, rudeness in RUDENESSES.items():
        p99s, peak = measure(binary, loadgen, directory, rudeness)
        figures = {f"{workload} p99 ms": f"{p99:.1f}" for workload, p99 in zip(POLITE_WORKLOADS, p99s, strict=True)}
        rows.append({"rude clients": name, **figures, "peak MiB": f"{peak:.0f}"})
        if max(p99s) >= P99_MS_MAX or peak > MEMORY_MIB:
            failed.append(name)
    print(aligned_table(rows), end="\n\n", flush=True)
    if failed:
        raise BenchError(f"a p99 reached {P99_MS_MAX} ms, or memory passed {MEMORY_MIB} MiB, with: {'; '.join(failed)}")
