"""Redis as a yardstick: a rate taken as a share of its rate can be compared between machines."""

import csv
import socket
import statistics
from pathlib import Path

from bench.processes import LOOPBACK, free_ports, output_of, serving

CALLS_PER_RUN = 200_000


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def synced_increments_per_second(directory: Path, runs: int) -> float:
    (port,) = free_ports(1)
    server = ["redis-server", "--bind", LOOPBACK, "--port", str(port), "--dir", str(directory), "--save", ""]
    server += ["--appendonly", "yes", "--appendfsync", "always"]
    client = ["redis-benchmark", "-h", LOOPBACK, "-p", str(port), "-n", str(CALLS_PER_RUN), "--csv"]
    client += ["-c", "64", "-r", "100000", "-t", "incr"]
    with serving(server, directory / "redis.log", lambda: is_listening(port)):
        results = [next(csv.DictReader(output_of(client).splitlines())) for _ in range(runs)]
    return statistics.median(float(result["rps"]) for result in results)
