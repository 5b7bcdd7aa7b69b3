"""The rate and memory of `cellar import` and `export`: on the usual table, on ten times that, and on a wide row."""

import filecmp
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.loadgen_runner import TableShape
from bench.processes import BenchError, output_of

TRANSFER = "transfer"
TABLE = "cellar_bench_transfer"
TIMESTAMP = 1_700_000_000_000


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
class TransferBench:
    binary: Path
    address: str
    directory: Path

    def report(self, usual: TableShape) -> str:
        tenfold = TableShape(usual.rows * 10, usual.cells, usual.value_size)
        wide = TableShape(1, usual.rows * usual.cells, usual.value_size)
        lines = ["| table | job | rows a second | cells a second | peak MiB |", "| --- | --- | --: | --: | --: |"]
        for shape in (usual, tenfold, wide):
            for job, seconds, peak in self._measure(shape):
                rows = f"{shape.rows / seconds:,.0f}" if shape.rows > 1 else ""
                cells = shape.rows * shape.cells / seconds
                lines.append(f"| {shape.rows:,} x {shape.cells:,} cells | {job} | {rows} | {cells:,.0f} | {peak:.0f} |")
                print(lines[-1], file=sys.stderr)
        return "\n".join(lines)

    def _measure(self, shape: TableShape) -> Iterator[tuple[str, float, float]]:
        given, first, second = (self.directory / name for name in ("given.jsonl", "first", "second"))
        with given.open("w") as file:
            file.writelines(json_lines(shape))
        yield "import, new table", *self._time("import", given)
        given.unlink()
        yield "export", *self._time("export", first)
        # On a table that exists, an import also reads its cells back.
        self._renew()
        yield "import, existing table", *self._time("import", first)
        self._require_same(first, second)
        if shape.rows > 1:
            yield "export CSV", *self._time("export", first, "--format=csv")
            self._renew()
            yield "import CSV", *self._time("import", first, "--format=csv")
            self._require_same(first, second, "--format=csv")
        self._run("drop", "--confirm", TABLE)

    def _renew(self) -> None:
        self._run("drop", "--confirm", TABLE)
        self._run("create", "f")

    def _require_same(self, exported: Path, again: Path, *options: str) -> None:
        self._run("export", again, *options)
        if not filecmp.cmp(exported, again, shallow=False):
            raise BenchError("an export of the imported rows differs from the export that they came from")
        exported.unlink()
        again.unlink()

    def _command(self, name: str, *arguments: object) -> list[str]:
        return [str(self.binary), name, TABLE, *map(str, arguments), "--thrift", self.address]

    def _run(self, name: str, *arguments: object) -> None:
        output_of(self._command(name, *arguments))

    def _time(self, name: str, *arguments: object) -> tuple[float, float]:
        """Seconds, and peak MiB."""
        peak = self.directory / "peak"
        start = time.monotonic()
        output_of(["/usr/bin/time", "--format=%M", f"--output={peak}", *self._command(name, *arguments)])
        return time.monotonic() - start, int(peak.read_text()) / 1024
