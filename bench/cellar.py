"""A Cellar server that lives for one benchmark."""

import http.client
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from bench.loadgen_runner import Endpoint
from bench.processes import LOOPBACK, BenchError, free_ports, serving


def is_healthy(admin_port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(LOOPBACK, admin_port, timeout=1)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False


@contextmanager
def running_cellar(binary: Path, directory: Path, extra_arguments: Sequence[str]) -> Iterator[Endpoint]:
    thrift_port, admin_port = free_ports(2)
    address = f"{LOOPBACK}:{thrift_port}"
    command = [str(binary), "serve", "--data", str(directory / "data")]
    command += ["--thrift", address, "--admin", f"{LOOPBACK}:{admin_port}"]
    command += ["--rest", "off", "--riak-http", "off", "--riak-pb", "off", *extra_arguments]
    with serving(command, directory / "cellar.log", lambda: is_healthy(admin_port)) as pid:
        yield Endpoint("Cellar", address, pid)


def peak_rss_mib(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmHWM:"):
            return int(line.split()[1]) / 1024
    raise BenchError("the server has exited")
