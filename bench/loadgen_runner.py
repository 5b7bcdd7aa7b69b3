"""Runs cellar-bench and reads its results."""

import json
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from bench.processes import output_of
from bench.workloads import Protocol, Workload


@dataclass(frozen=True)
class Endpoint:
    name: str
    address: str
    pid: int = 0  # Zero when its CPU time is not wanted.
    table: str = "cellar_bench"
    flags: tuple[str, ...] = ()  # What cellar-bench needs to be let in.


@dataclass(frozen=True)
class Measurement:
    calls: float
    per_second: float
    p50_ms: float
    p99_ms: float
    client_cpu_us_per_call: float
    server_cpu_us_per_call: float
    backend_cpu_us_per_call: float = 0
    lag_p50_ms: float = 0
    lag_p99_ms: float = 0
    worst_per_second: float = 0


def median_of(runs: Sequence[Measurement]) -> Measurement:
    """Each figure's median, taken separately."""
    return Measurement(*(statistics.median(figures) for figures in zip(*map(astuple, runs), strict=True)))


@dataclass(frozen=True)
class TableShape:
    rows: int
    cells: int
    value_size: int
    versions: int = 1

    def __str__(self) -> str:
        return f"{self.rows:,} rows of {self.cells} x {self.value_size:,} bytes"


@dataclass(frozen=True)
class LoadGenerator:
    binary: Path
    connections: int
    threads: int
    tables: Mapping[Protocol, TableShape]
    backend_pids: Sequence[int] = ()

    def run(
        self, workload: Workload, endpoint: Endpoint, seconds: float, pause: float = 0, **more: object
    ) -> Measurement:
        """`more` are further options of cellar-bench."""
        table = self.tables[workload.protocol]
        options = {
            "workload": workload.loadgen_workload,
            "connections": workload.fixed_connections or self.connections,
            "threads": self.threads,
            "duration": seconds,
            "pause": pause,
            "table": endpoint.table,
            "rows": table.rows,
            "cells": table.cells,
            "value-size": table.value_size,
            "versions": table.versions,
            "tokens": workload.tokens,
            "server-pid": endpoint.pid,
            **more,
        }
        command = [
            str(self.binary),
            endpoint.address,
            *(f"--{name}={value}" for name, value in options.items() if value is not None),
            *workload.flags,
            *endpoint.flags,
        ]
        command += [f"--backend-pid={pid}" for pid in self.backend_pids]
        return Measurement(**json.loads(output_of(command)))
