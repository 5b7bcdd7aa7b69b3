"""The figures that Cellar is meant to reach, and whether a run reached them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bench.report import Comparison, aligned_table
from bench.starts import Starts
from bench.workloads import WORKLOADS

HEADLINE = "headline"

# As multiples of the rate of HBase with its own gateway.
THRIFT_RATES = {"get": 4, "increment": 4, "put": 3, "check-and-put": 3, "scan": 3, "hot-increment": 8, "load": 2}
REST_RATES = {"rest-get": 4, "rest-put": 4}
GATEWAY_RATES = {"get": 2, "put": 2, "increment": 2, "check-and-put": 2, "hot-increment": 5, "scan": 1, "single-get": 1}
# As shares of Redis's.
RIAK_RATES = {"riak-increment": 0.7, "pb-increment": 0.7}

EMBEDDED_WORKLOADS = [*THRIFT_RATES, "single-get", *REST_RATES, *RIAK_RATES]
TITLES = {workload.name: workload.title for workload in WORKLOADS}


@dataclass(frozen=True)
class Figures:
    """Of one run. What it did not measure is None."""

    comparisons: Mapping[str, Comparison]
    starts: Starts | None
    final_mib: float
    peer_final_mib: float | None


def row(title: str, target: str, ours: str, theirs: str, ratio: str, is_met: bool | None) -> dict[str, str]:
    verdict = "not measured" if is_met is None else "met" if is_met else "MISSED"
    return {"figure": title, "Cellar": ours, "peer": theirs, "ratio": ratio, "target": target, "verdict": verdict}


def faster(title: str, ours: float, theirs: float | None, times: float) -> dict[str, str]:
    title, target = f"{title}, a second", f"{times:g}x"
    if theirs is None:
        return row(title, target, f"{ours:,.0f}", "", "", None)
    return row(title, target, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}x", ours >= theirs * times)


def smaller(title: str, ours: float, theirs: float | None, part: int, decimals: int) -> dict[str, str]:
    target, shown = f"1/{part}", f"{ours:,.{decimals}f}"
    if theirs is None:
        return row(title, target, shown, "", "", None)
    return row(title, target, shown, f"{theirs:,.{decimals}f}", f"1/{theirs / ours:.2f}", ours * part <= theirs)


def under(title: str, ours: float, limit: int) -> dict[str, str]:
    return row(title, f"under {limit:,}", f"{ours:,.0f}", "", "", ours < limit)


def rates(figures: Figures, targets: Mapping[str, int]) -> Iterator[dict[str, str]]:
    for name, times in targets.items():
        each = figures.comparisons[name]
        yield faster(TITLES[name], each.cellar.per_second, each.peer.per_second if each.peer else None, times)


def embedded_rows(figures: Figures, starts: Starts) -> Iterator[dict[str, str]]:
    yield from rates(figures, THRIFT_RATES)
    for name in THRIFT_RATES:
        each = figures.comparisons[name]
        yield smaller(f"{TITLES[name]}, p99 ms", each.cellar.p99_ms, each.peer.p99_ms if each.peer else None, 3, 2)
    one = figures.comparisons["single-get"]
    yield smaller(f"{one.workload.title}, p50 ms", one.cellar.p50_ms, one.peer.p50_ms if one.peer else None, 3, 3)
    yield from rates(figures, REST_RATES)
    for name, share in RIAK_RATES.items():
        each = figures.comparisons[name]
        yield faster(f"{TITLES[name]}, beside Redis", each.cellar.per_second, each.yardstick, share)
    yield under("memory when idle, MiB", starts.idle_mib, 50)
    yield smaller("memory after the runs, MiB", figures.final_mib, figures.peer_final_mib, 5, 0)
    yield under("start to healthy when empty, ms", starts.empty_seconds * 1000, 200)
    yield under(f"the same after SIGKILL with {starts.stored_gb:g} GB stored, ms", starts.killed_seconds * 1000, 2000)


def target_table(figures: Figures) -> str:
    """A gateway has no starts, and targets of its own."""
    if figures.starts:
        return aligned_table(list(embedded_rows(figures, figures.starts)))
    return aligned_table([*rates(figures, GATEWAY_RATES), under("memory after the runs, MiB", figures.final_mib, 150)])
