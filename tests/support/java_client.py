"""HBase's Java client, as another application beside Cellar and as the cluster's operator."""

import json
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from support.client import Json, column, unique_name
from support.waiting import wait_until
from tools.hbase_cluster import LIGHT, fetch_jars, java_command

META = "hbase:meta"


class Version(NamedTuple):
    row: str
    family: str
    qualifier: str
    value: str
    timestamp: int


class JavaClient:
    """For one thread. A change of regions applies to the one that holds `row`, and returns once it has happened."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output = process.stdin, process.stdout

    def _call(self, call: str, table: str, **fields: Json) -> Json:
        print(json.dumps({"call": call, "table": table, **fields}), file=self._input, flush=True)
        line = self._output.readline()
        assert line, "the Java client has exited"
        reply = json.loads(line)
        assert "error" not in reply, f"{call} failed: {reply['error']}"
        return reply["result"]

    def create(self, versions: Mapping[str, int], splits: Sequence[str] = ()) -> str:
        """Names a new table, whose families keep these many versions and have no other setting."""
        self._call("create", name := unique_name(), versions=versions, splits=splits)
        return name

    def put(self, table: str, cells: Iterable[Version]) -> None:
        self._call("put", table, cells=[cell._asdict() for cell in cells])

    def delete(self, table: str, row: str) -> None:
        self._call("delete", table, row=row)

    def increment(self, table: str, row: str, name: str, amount: int) -> int:
        return int(self._call("increment", table, row=row, **column(name), amount=amount))

    def scan(self, table: str) -> list[Version]:
        return [Version(**cell) for cell in self._call("scan", table)]

    def flush(self, table: str) -> None:
        self._call("flush", table)

    def start_keys(self, table: str) -> list[str]:
        return list(self._call("regions", table))

    def port_serving(self, table: str, row: str) -> int:
        return int(self._call("server", table, row=row))

    def split(self, table: str, row: str) -> None:
        """The new regions can be moved, but HBase refuses for some minutes to split or merge them."""
        self._call("split", table, row=row)
        assert row in self.start_keys(table)

    def merge_with_next(self, table: str, row: str) -> None:
        before = len(self.start_keys(table))
        self._call("merge", table, row=row)
        assert len(self.start_keys(table)) == before - 1

    def move(self, table: str, row: str) -> None:
        before = self.port_serving(table, row)
        self._call("move", table, row=row)
        wait_until(lambda: self.port_serving(table, row) != before, "the region to move")


@contextmanager
def java_client(zk_url: str) -> Iterator[JavaClient]:
    fetch_jars()
    command = [*java_command(LIGHT), str(Path(__file__).with_name("JavaClient.java")), zk_url.removeprefix("zk://")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield JavaClient(process)
        finally:
            process.kill()
