"""Lays results out as a Markdown table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bench.loadgen_runner import Measurement
from bench.workloads import Workload


@dataclass(frozen=True)
class Comparison:
    workload: Workload
    cellar: Measurement
    peer: Measurement | None = None
    # The share of Cellar's rate that retry tokens take.
    token_cost: float | None = field(default=None, kw_only=True)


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
        row["share of the yardstick"] = f"{cellar.per_second / yardstick:.3f}"
    return row


def markdown_table(comparisons: Sequence[Comparison], yardstick: float | None) -> str:
    return aligned_table([columns(comparison, yardstick) for comparison in comparisons])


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
