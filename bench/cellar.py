"""A Cellar server that lives for one benchmark."""

import http.client
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from bench.loadgen_runner import Endpoint
from bench.processes import LOOPBACK, BenchError, free_ports, serving
from bench.workloads import Protocol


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
    thrift_port, rest_port, admin_port = free_ports(3)
    thrift, rest = f"{LOOPBACK}:{thrift_port}", f"{LOOPBACK}:{rest_port}"
    command = [str(binary), "serve", "--data", str(directory / "data")]
    command += ["--thrift", thrift, "--rest", rest, "--admin", f"{LOOPBACK}:{admin_port}"]
    command += ["--riak-http", "off", "--riak-pb", "off", *extra_arguments]
    with serving(command, directory / "cellar.log", lambda: is_healthy(admin_port)) as pid:
        yield {Protocol.THRIFT: Endpoint("Cellar", thrift, pid), Protocol.REST: Endpoint("Cellar", rest, pid)}


def peak_rss_mib(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmHWM:"):
            return int(line.split()[1]) / 1024
    raise BenchError("the server has exited")
