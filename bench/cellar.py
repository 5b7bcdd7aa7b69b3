"""A Cellar server that lives for one benchmark."""

import http.client
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.loadgen_runner import Endpoint
from bench.processes import LOOPBACK, BenchError, free_ports, output_of, serving
from bench.workloads import Protocol

# Not the name of a peer's table, as the two may be gateways to one cluster.
TABLE = "cellar_bench_own"
LISTENERS = {
    Protocol.THRIFT: "--thrift",
    Protocol.REST: "--rest",
    Protocol.RIAK_HTTP: "--riak-http",
    Protocol.RIAK_PB: "--riak-pb",
}


def is_healthy(admin_port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(LOOPBACK, admin_port, timeout=1)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False


@dataclass(frozen=True)
class Cellar:
    binary: Path
    admin_address: str
    endpoints: Mapping[Protocol, Endpoint]

    def enable_tokens(self) -> None:
        """On the Thrift table, which on HBase takes none until then."""
        table = self.endpoints[Protocol.THRIFT].table
        output_of([str(self.binary), "tokens", "enable", table, "--admin", self.admin_address])


@contextmanager
def running_cellar(
    binary: Path, directory: Path, hbase: str | None, extra_arguments: Sequence[str]
) -> Iterator[Cellar]:
    admin_port, *ports = free_ports(1 + len(LISTENERS))
    addresses = {protocol: f"{LOOPBACK}:{port}" for protocol, port in zip(LISTENERS, ports, strict=True)}
    admin_address = f"{LOOPBACK}:{admin_port}"
    command = [str(binary), "serve", "--data", str(directory / "data"), "--admin", admin_address]
    if hbase:
        command += ["--hbase", hbase]
    for protocol, option in LISTENERS.items():
        command += [option, addresses[protocol]]
    with serving([*command, *extra_arguments], directory / "cellar.log", lambda: is_healthy(admin_port)) as pid:
        endpoints = {protocol: Endpoint("Cellar", address, pid, TABLE) for protocol, address in addresses.items()}
        yield Cellar(binary, admin_address, endpoints)


def has_real_time_thread(pid: int) -> bool:
    return any(os.sched_getscheduler(int(thread)) == os.SCHED_FIFO for thread in os.listdir(f"/proc/{pid}/task"))


def peak_rss_mib(pid: int) -> float:
    return _status_mib(pid, "VmHWM:")


def rss_mib(pid: int) -> float:
    return _status_mib(pid, "VmRSS:")


def _status_mib(pid: int, label: str) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith(label):
            return int(line.split()[1]) / 1024
    raise BenchError("the server has exited")
