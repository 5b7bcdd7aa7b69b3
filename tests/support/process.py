"""Runs the server binary on loopback ports that the system picks."""

import os
import re
import resource
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Self

import pytest

from support.waiting import PATIENCE_SECONDS, wait_until

REPOSITORY = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("CELLAR_BINARY", REPOSITORY / "build" / "cellar"))
HOST = "127.0.0.1"
MIB = 1 << 20
HBASE_VARIABLE = "CELLAR_TEST_HBASE"


def skip_if_sanitized() -> None:
    if "CELLAR_SANITIZED" in os.environ:
        pytest.skip("a sanitizer adds memory and threads of its own")


def hbase_url() -> str | None:
    """The cluster under this run's servers; none with the embedded engine."""
    return os.environ.get(HBASE_VARIABLE) or None


def largest_value(row: str, column: str) -> int:
    """HBase counts the cell's key and lengths too."""
    return (10 << 20) - (len(row) + len(column) + 23 if hbase_url() else 0)


def size_of(folder: Path) -> int:
    while True:
        try:
            return sum(path.stat().st_size for path in folder.rglob("*"))
        except FileNotFoundError:
            continue  # The store removed a file during the listing.


def serve_command(data: Path, *options: str, embedded: bool = False) -> list[str]:
    usual = {
        "--hbase": None if embedded else hbase_url(),
        "--thrift": f"{HOST}:0",
        "--admin": f"{HOST}:0",
        "--rest": f"{HOST}:0",
        "--riak-http": f"{HOST}:0",
        "--riak-pb": f"{HOST}:0",
    }
    defaults = [word for name, value in usual.items() if value and name not in options for word in (name, value)]
    # Whatever the machine's size, so that rows are shared among threads.
    threads = (
        ["--hbase-threads", "2"] if "--hbase" in [*defaults, *options] and "--hbase-threads" not in options else []
    )
    return [str(BINARY), "serve", "--data", str(data), *defaults, *threads, *options]


def failed_start(data: Path, *options: str) -> str:
    """What a server that must not start says."""
    ended = subprocess.run(serve_command(data, *options), capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert ended.returncode > 0
    return ended.stderr


class Server:
    """One server, whose data and log live under `directory`. The ports change at each start.

    It has the run's engine, unless `embedded` is set. With `memory_cap`, the system refuses to let it allocate more
    than that beyond what it starts with, which is mostly its threads' unused stacks.
    """

    def __init__(
        self, directory: Path, *options: str, embedded: bool = False, memory_cap: int = 0, file_limit: int = 0
    ) -> None:
        self.memory_cap = memory_cap
        self.file_limit = file_limit
        self.embedded = embedded
        self.data = directory / "data"
        self.log = directory / "server.log"
        self.options = options
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._has_ports = False
        command = serve_command(self.data, *self.options, embedded=self.embedded)
        if self.file_limit:
            command = ["prlimit", f"--nofile={self.file_limit}", *command]
        if self.memory_cap:
            # The cap counts mappings, so jemalloc must unmap what is freed.
            command = ["env", "MALLOC_CONF=retain:false,dirty_decay_ms:0", *command]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            self.port = self._await_listener("thrift")
            self.rest_port = self._await_listener("rest")
            self.riak_http_port = self._await_listener("riak-http")
            self.riak_pb_port = self._await_listener("riak-pb")
            self.admin_port = self._await_listener("admin")
        except BaseException:
            self.kill()
            raise
        self.address = f"{HOST}:{self.port}"
        self._has_ports = True
        if self.memory_cap:
            resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (self.allocated() + self.memory_cap,) * 2)

    def _await_listener(self, name: str) -> int:
        def announced() -> re.Match[str] | None:
            assert self.running, f"the server exited with {self.process.returncode}:\n{self.log.read_text()}"
            return re.search(rf"{name} listening on {re.escape(HOST)}:(\d+)\D", self.log.read_text())

        return int(wait_until(announced, f"the {name} listener")[1])

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    @property
    def is_listening(self) -> bool:
        return self._has_ports and self.running

    def terminate(self) -> None:
        self.process.send_signal(signal.SIGTERM)

    def expect_clean_exit(self) -> None:
        try:
            status = self.process.wait(PATIENCE_SECONDS)
        finally:
            self.kill()
        assert status == 0, f"the server exited with {status}:\n{self.log.read_text()}"

    def stop(self) -> None:
        self.terminate()
        self.expect_clean_exit()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        self.stop()
        self.start()

    def enable_tokens(self, table: str) -> None:
        """A table on HBase takes none until then."""
        if hbase_url():
            command = [str(BINARY), "tokens", "enable", table, "--admin", f"{HOST}:{self.admin_port}"]
            outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
            assert outcome.returncode == 0, outcome.stderr

    def _status(self, field: str) -> int:
        skip_if_sanitized()
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))

    def memory(self) -> int:
        return self._status("VmRSS") * 1024

    def allocated(self) -> int:
        """Touched or not."""
        return self._status("VmData") * 1024

    def socket_queues(self) -> list[tuple[int, int]]:
        """The bytes that the kernel holds for each of its sockets: to be sent, and to be read."""
        ports = self.port, self.rest_port, self.riak_http_port, self.riak_pb_port, self.admin_port
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        return [(int(each[4][:8], 16), int(each[4][9:], 16)) for each in sockets if int(each[1][-4:], 16) in ports]

    def open_files(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def peak_memory(self) -> int:
        return self._status("VmHWM") * 1024

    def cpu_ticks(self) -> int:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def thread_count(self) -> int:
        return self._status("Threads")

    def disk_usage(self) -> int:
        return size_of(self.data)


Launch = Callable[..., Server]
