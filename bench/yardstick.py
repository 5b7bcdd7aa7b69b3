"""Redis as a yardstick: a rate taken as a share of its rate can be compared between machines."""

import csv
import socket
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.comparing import Timing, compare
from bench.loadgen_runner import Endpoint, LoadGenerator, Measurement
from bench.processes import LOOPBACK, free_ports, output_of, serving
from bench.workloads import Workload

CALLS_PER_RUN = 200_000
PINGS = Workload("ping", "", "ping"), Workload("single-ping", "", "ping", fixed_connections=1)


@dataclass(frozen=True)
class Yardstick:
    synced_increments_per_second: float
    # What our load generator gets from a server that does nothing: about all that loopback allows.
    ping: Measurement
    single_ping: Measurement

    def __str__(self) -> str:
        return (
            f"The yardstick was {self.synced_increments_per_second:,.0f} a second.\n"
            f"Loopback's ceiling, by Redis's PING, was {self.ping.per_second:,.0f} a second, "
            f"and {self.single_ping.p50_ms * 1000:,.0f} µs a call on one connection."
        )


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@dataclass(frozen=True)
class Redis:
    port: int

    def synced_increments_per_second(self) -> float:
        client = ["redis-benchmark", "-h", LOOPBACK, "-p", str(self.port), "-n", str(CALLS_PER_RUN), "--csv"]
        client += ["-c", "64", "-r", "100000", "-t", "incr"]
        return float(next(csv.DictReader(output_of(client).splitlines()))["rps"])

    def measure(self, loadgen: LoadGenerator, timing: Timing) -> Yardstick:
        rate = statistics.median(self.synced_increments_per_second() for _ in range(timing.runs))
        endpoint = Endpoint("Redis", f"{LOOPBACK}:{self.port}")
        return Yardstick(rate, *(compare(loadgen, workload, [endpoint], timing).cellar for workload in PINGS))


@contextmanager
def running_redis(directory: Path) -> Iterator[Redis]:
    (port,) = free_ports(1)
    server = ["redis-server", "--bind", LOOPBACK, "--port", str(port), "--dir", str(directory), "--save", ""]
    server += ["--appendonly", "yes", "--appendfsync", "always"]
    with serving(server, directory / "redis.log", lambda: is_listening(port)):
        yield Redis(port)
