"""The rate and cost of the commands that move a table: on the usual one, on a larger one, and on a wide row."""

import argparse
import filecmp
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.cellar import Cellar, running_cellar
from bench.loadgen_runner import TableShape
from bench.processes import MORTAL, BenchError, cpu_seconds, output_of
from bench.workloads import Protocol

TRANSFER = "transfer"
TABLE = "cellar_bench_transfer"
TIMESTAMP = 1_700_000_000_000
HEADINGS = ["table", "job", "rows a second", "cells a second", "peak MiB", "CPU µs a row", "the server's"]


def records(shape: TableShape) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each key with its qualifiers and values. A wide row comes in parts."""
    chance = random.Random(1)
    size = shape.value_size
    for row in range(shape.rows):
        for first in range(0, shape.cells, 1000):
            count = min(1000, shape.cells - first)
            text = chance.randbytes(count * size // 2 + 1).hex()
            yield f"row{row:09}", [(f"{first + i:07}", text[i * size : (i + 1) * size]) for i in range(count)]


def json_lines(shape: TableShape) -> Iterator[str]:
    yield '{"families":[{"name":"f"}]}\n'
    for key, cells in records(shape):
        listed = ",".join(f'{{"column":"f:{name}","timestamp":{TIMESTAMP},"value":"{value}"}}' for name, value in cells)
        yield f'{{"row":"{key}","cells":[{listed}]}}\n'
    yield '{"end":true}\n'


@dataclass(frozen=True)
class Job:
    name: str
    seconds: float
    peak_mib: float
    # Of the command, the server, and any region servers.
    cpu_seconds: Sequence[float]

    def line(self, shape: TableShape) -> list[str]:
        def for_rows(figure: str) -> str:
            return figure if shape.rows > 1 else ""

        return [
            f"{shape.rows:,} x {shape.cells:,} cells",
            self.name,
            for_rows(f"{shape.rows / self.seconds:,.0f}"),
            f"{shape.rows * shape.cells / self.seconds:,.0f}",
            f"{self.peak_mib:.0f}",
            *(for_rows(f"{each * 1e6 / shape.rows:.1f}") for each in self.cpu_seconds),
        ]


@dataclass(frozen=True)
class Jobs:
    """On a server that holds nothing else."""

    cellar: Cellar
    hbase: str | None
    region_servers: Sequence[int]
    directory: Path

    def warm_up(self, shape: TableShape, seconds: float) -> None:
        """In short rounds, as each new table warms only one region server."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            list(self.measure(replace(shape, rows=shape.rows // 4 + 1)))

    def measure(self, shape: TableShape) -> Iterator[Job]:
        given, first, second = (self.directory / name for name in ("given.jsonl", "first", "second"))
        with given.open("w") as file:
            file.writelines(json_lines(shape))
        has_many_rows = shape.rows > 1
        yield self._time("import, new table", self._on_table("import", given))
        given.unlink()
        yield self._time("export", self._on_table("export", first))
        if has_many_rows:
            yield from self._copy_to_and_from(self.hbase) if self.hbase else self._back_up_restore_and_copy()
        # On a table that exists, an import also reads its cells back.
        self._renew()
        yield self._time("import, existing table", self._on_table("import", first))
        self._require_same(first, second)
        if has_many_rows:
            yield self._time("export CSV", self._on_table("export", first, "--format=csv"))
            self._renew()
            yield self._time("import CSV", self._on_table("import", first, "--format=csv"))
            self._require_same(first, second, "--format=csv")
        self._run("drop", "--confirm", TABLE)

    def _back_up_restore_and_copy(self) -> Iterator[Job]:
        with tempfile.TemporaryDirectory(dir=self.directory) as folder:
            yield self._time("backup", ["backup", "--admin", self.cellar.admin_address])
            yield self._time("restore", ["restore", self.directory / "backups", "--data", f"{folder}/restored"])
            yield self._time("copy", ["copy", "--from", f"{folder}/restored", "--to", f"{folder}/copied"])

    def _copy_to_and_from(self, hbase: str) -> Iterator[Job]:
        with tempfile.TemporaryDirectory(dir=self.directory) as folder:
            yield self._time("copy from HBase", ["copy", "--table", TABLE, "--from", hbase, "--to", folder])
            self._run("drop", "--confirm", TABLE)
            yield self._time("copy to HBase", ["copy", "--table", TABLE, "--from", folder, "--to", hbase])

    def _renew(self) -> None:
        self._run("drop", "--confirm", TABLE)
        self._run("create", "f")

    def _require_same(self, exported: Path, again: Path, *options: str) -> None:
        self._run("export", again, *options)
        if not filecmp.cmp(exported, again, shallow=False):
            raise BenchError("an export of the imported rows differs from the export that they came from")
        exported.unlink()
        again.unlink()

    def _on_table(self, name: str, *arguments: object) -> list[object]:
        return [name, TABLE, *arguments, "--thrift", self.cellar.endpoints[Protocol.THRIFT].address]

    def _run(self, name: str, *arguments: object) -> None:
        output_of(list(map(str, [self.cellar.binary, *self._on_table(name, *arguments)])))

    def _time(self, name: str, arguments: Sequence[object]) -> Job:
        usage = self.directory / "usage"
        command = ["/usr/bin/time", "--format=%M %U %S", f"--output={usage}", *MORTAL, self.cellar.binary, *arguments]
        servers = [pids for pids in ([self.cellar.endpoints[Protocol.THRIFT].pid], self.region_servers) if pids]
        # What earlier jobs wrote would otherwise go to disk in this one's time.
        os.sync()
        before = [cpu_seconds(pids) for pids in servers]
        start = time.monotonic()
        output_of(list(map(str, command)))
        seconds = time.monotonic() - start
        used = [cpu_seconds(pids) - earlier for pids, earlier in zip(servers, before, strict=True)]
        peak_kib, user, system = map(float, usage.read_text().split())
        return Job(name, seconds, peak_kib / 1024, [user + system, *used])


def transfer_report(options: argparse.Namespace, hbase: str | None, region_servers: Sequence[int], parent: Path) -> str:
    usual = TableShape(options.rows, options.cells, options.value_size)
    larger = TableShape(usual.rows * options.growth, usual.cells, usual.value_size)
    wide = TableShape(1, usual.rows * usual.cells, usual.value_size)
    headings = HEADINGS + (["the region servers'"] if region_servers else [])
    lines = [headings, ["---", "---", *["--:"] * (len(headings) - 2)]]
    for shape in (usual, larger, wide) if options.growth > 1 else (usual,):
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            directory = Path(folder)
            serve_options = [*([] if hbase else ["--backups", f"{folder}/backups"]), *options.serve_options]
            with running_cellar(options.server, directory, hbase, serve_options) as cellar:
                jobs = Jobs(cellar, hbase, region_servers, directory)
                if hbase and shape is usual:
                    jobs.warm_up(shape, options.warm_up)
                for job in jobs.measure(shape):
                    lines.append(job.line(shape))
                    print(" | ".join(lines[-1]), file=sys.stderr)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
