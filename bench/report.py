"""Lays results out as a Markdown table."""

import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

from bench.loadgen_runner import Measurement
from bench.workloads import Workload


@dataclass(frozen=True)
class Comparison:
    workload: Workload
    cellar: Measurement
    peer: Measurement | None = None
    # The share of Cellar's rate that retry tokens take.
    token_cost: float | None = field(default=None, kw_only=True)
    # Redis's rate in runs that alternated with these.
    yardstick: float | None = field(default=None, kw_only=True)
    is_sustained: bool = field(default=False, kw_only=True)


def columns(comparison: Comparison, yardstick: float | None) -> dict[str, str]:
    cellar, peer = comparison.cellar, comparison.peer
    row = {
        "workload": comparison.workload.title,
        "per second": f"{cellar.per_second:,.0f}",
        "p50 ms": f"{cellar.p50_ms:.2f}",
        "p99 ms": f"{cellar.p99_ms:.2f}",
        "server CPU µs a call": f"{cellar.server_cpu_us_per_call:,.1f}",
    }
    if cellar.backend_cpu_us_per_call:
        row["region servers' µs"] = f"{cellar.backend_cpu_us_per_call:,.1f}"
    if peer:
        row["peer per second"] = f"{peer.per_second:,.0f}"
        row["peer p50 ms"] = f"{peer.p50_ms:.2f}"
        row["peer p99 ms"] = f"{peer.p99_ms:.2f}"
        if peer.server_cpu_us_per_call:
            row["peer CPU µs a call"] = f"{peer.server_cpu_us_per_call:,.1f}"
        if peer.backend_cpu_us_per_call:
            row["region servers' µs for the peer"] = f"{peer.backend_cpu_us_per_call:,.1f}"
        row["Cellar / peer"] = f"{cellar.per_second / peer.per_second:.2f}x"
    if yardstick:
        row["share of the yardstick"] = f"{cellar.per_second / (comparison.yardstick or yardstick):.3f}"
    return row


def notes(comparisons: Sequence[Comparison]) -> Iterator[str]:
    for each in comparisons:
        if each.token_cost is not None:
            yield f"In {each.workload.name}, the token costs {each.token_cost:.0%} of the rate."
        if each.is_sustained:
            peer = f", and the peer's {each.peer.worst_per_second:,.0f}" if each.peer else ""
            yield f"In {each.workload.name}, Cellar's worst second had {each.cellar.worst_per_second:,.0f} calls{peer}."


def markdown_table(comparisons: Sequence[Comparison], yardstick: float | None) -> str:
    table = aligned_table([columns(comparison, yardstick) for comparison in comparisons])
    return "\n\n".join([table, *notes(comparisons)])


def aligned_table(rows: Sequence[Mapping[str, str]]) -> str:
    # Only one protocol may have a peer, and then the other's rows have gaps.
    headings = max(rows, key=len)
    rows = [{heading: row.get(heading, "") for heading in headings} for row in rows]
    widths = {heading: max(len(heading), *(len(row[heading]) for row in rows)) for heading in headings}

    def line(cells: Sequence[str]) -> str:
        (title, title_width), *figures = zip(cells, widths.values(), strict=True)
        padded = [title.ljust(title_width), *(figure.rjust(width) for figure, width in figures)]
        return f"| {' | '.join(padded)} |"

    title_width, *figure_widths = widths.values()
    rule = ["-" * title_width, *(":".rjust(width, "-") for width in figure_widths)]
    return "\n".join([line(list(widths)), line(rule), *(line(list(row.values())) for row in rows)])


@contextmanager
def copying_output(path: Path) -> Iterator[None]:
    """What the block prints goes to the file too."""
    terminal = sys.stdout

    class Both(io.StringIO):
        def write(self, text: str) -> int:
            for stream in terminal, file:
                stream.write(text)
                stream.flush()
            return len(text)

    with path.open("w") as file, redirect_stdout(Both()):
        yield
