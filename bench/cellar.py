"""A Cellar server that lives for one benchmark."""

import http.client
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from bench.loadgen_runner import Endpoint
from bench.processes import LOOPBACK, BenchError, free_ports, serving
from bench.workloads import Protocol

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


@contextmanager
def running_cellar(
    binary: Path, directory: Path, extra_arguments: Sequence[str]
) -> Iterator[Mapping[Protocol, Endpoint]]:
    admin_port, *ports = free_ports(1 + len(LISTENERS))
    addresses = {protocol: f"{LOOPBACK}:{port}" for protocol, port in zip(LISTENERS, ports, strict=True)}
    command = [str(binary), "serve", "--data", str(directory / "data"), "--admin", f"{LOOPBACK}:{admin_port}"]
    for protocol, option in LISTENERS.items():
        command += [option, addresses[protocol]]
    with serving([*command, *extra_arguments], directory / "cellar.log", lambda: is_healthy(admin_port)) as pid:
        yield {protocol: Endpoint("Cellar", address, pid) for protocol, address in addresses.items()}


def peak_rss_mib(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmHWM:"):
            return int(line.split()[1]) / 1024
    raise BenchError("the server has exited")
