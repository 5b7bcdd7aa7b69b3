"""How long the server takes to become healthy, when empty and after a crash, and what it holds when idle."""

import os
import signal
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bench.cellar import rss_mib, running_cellar
from bench.loadgen_runner import Endpoint, LoadGenerator
from bench.workloads import LOAD, Protocol, Workload

START = "start"
IDLE_SECONDS = 1
TRAFFIC_SECONDS = 1
GET, PUT = Workload("get", "", "get"), Workload("put", "", "put")


@dataclass(frozen=True)
class Starts:
    empty_seconds: float
    idle_mib: float
    stored_gb: float
    killed_seconds: float

    def __str__(self) -> str:
        return (
            f"An empty server was healthy in {self.empty_seconds * 1000:,.0f} ms, "
            f"and held {self.idle_mib:,.0f} MiB when idle.\n"
            f"After SIGKILL with {self.stored_gb:g} GB stored, it took {self.killed_seconds * 1000:,.0f} ms."
        )


@dataclass(frozen=True)
class StartBench:
    binary: Path
    serve_options: Sequence[str]
    loadgen: LoadGenerator
    directory: Path

    def measure(self, runs: int, stored_gb: float) -> Starts:
        seconds, idle_mib = map(statistics.median, zip(*(self._empty() for _ in range(runs)), strict=True))
        return Starts(seconds, idle_mib, stored_gb, statistics.median(self._after_kills(runs, stored_gb)))

    @contextmanager
    def _started(self, folder: str) -> Iterator[tuple[Endpoint, float]]:
        before = time.monotonic()
        with running_cellar(self.binary, Path(folder), None, self.serve_options) as cellar:
            yield cellar.endpoints[Protocol.THRIFT], time.monotonic() - before

    def _empty(self) -> tuple[float, float]:
        # Or its first syncs would wait for what others wrote.
        os.sync()
        with tempfile.TemporaryDirectory(dir=self.directory) as folder, self._started(folder) as (server, seconds):
            time.sleep(IDLE_SECONDS)
            return seconds, rss_mib(server.pid)

    def _after_kills(self, runs: int, stored_gb: float) -> Iterator[float]:
        """Each kill follows writes at full speed, so there is a log to replay. Reads then check the rows."""
        usual = self.loadgen.tables[Protocol.THRIFT]
        shape = replace(usual, rows=int(stored_gb * 1e9) // (usual.cells * usual.value_size) + 1)
        loadgen = replace(self.loadgen, tables={Protocol.THRIFT: shape})
        with tempfile.TemporaryDirectory(dir=self.directory) as folder:
            with self._started(folder) as (server, _):
                loadgen.run(LOAD, server, TRAFFIC_SECONDS)
                os.kill(server.pid, signal.SIGKILL)
            for _ in range(runs):
                with self._started(folder) as (server, seconds):
                    for workload in GET, PUT:
                        loadgen.run(workload, server, TRAFFIC_SECONDS)
                    os.kill(server.pid, signal.SIGKILL)
                yield seconds
