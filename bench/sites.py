"""Replication between two embedded sites: its lag, its cost to local writes, and catching up."""

import argparse
import http.client
import json
import os
import re
import secrets
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bench.cellar import Cellar, peak_rss_mib, running_cellar
from bench.loadgen_runner import LoadGenerator, Measurement, TableShape, median_of
from bench.processes import BenchError, output_of
from bench.report import aligned_table
from bench.workloads import Protocol, Workload

PACED_RATE = 20_000
CATCH_UP_KEYS = 1_000_000
SET_MEMBERS = 1_000_000
MEMBERS_PER_CALL = 10_000
SINGLE_ADDS = 200
WAIT_SECONDS_MAX = 300
SET = "/types/sets/buckets/b/datatypes/k"

Row = dict[str, str]


def riak(name: str, title: str = "") -> Workload:
    return Workload(name, title, f"riak-{name}", protocol=Protocol.RIAK_HTTP)


INCREMENTS = riak("increment", "increments")
SET_ADDS = riak("set-add", "set adds")


def ask(address: str, path: str, update: object = None) -> Any:
    with closing(http.client.HTTPConnection(address, timeout=WAIT_SECONDS_MAX)) as connection:
        if update is None:
            connection.request("GET", path)
        else:
            connection.request("POST", path, json.dumps(update), {"Content-Type": "application/json"})
        response = connection.getresponse()
        body = response.read()
    if response.status >= http.HTTPStatus.BAD_REQUEST:
        raise BenchError(f"{path} answered {response.status}: {body[:200]!r}")
    return json.loads(body or "null")


def address_of(site: Cellar) -> str:
    return site.endpoints[Protocol.RIAK_HTTP].address


def pid_of(site: Cellar) -> int:
    return site.endpoints[Protocol.RIAK_HTTP].pid


def wait_for(what: str, is_so: Callable[[], bool]) -> None:
    deadline = time.monotonic() + WAIT_SECONDS_MAX
    while not is_so():
        if time.monotonic() > deadline:
            raise BenchError(f"gave up waiting for {what}")
        time.sleep(0.01)


def await_streaming(*sites: Cellar) -> None:
    """Until each says that its peer has caught up."""

    def is_streaming(site: Cellar) -> bool:
        return [peer["state"] for peer in ask(site.admin_address, "/sites")["peers"]] == ["streaming"]

    wait_for("a peer to catch up", lambda: all(map(is_streaming, sites)))


def traffic_of(site: Cellar) -> dict[str, int]:
    """The bytes that each open connection to its admin port has carried, both ways."""
    lines = output_of(["ss", "-tinOH", "state", "established", "src", site.admin_address]).splitlines()
    return {line.split()[3]: sum(map(int, re.findall(r"bytes_(?:sent|received):(\d+)", line))) for line in lines}


@contextmanager
def frozen(site: Cellar) -> Iterator[None]:
    os.kill(pid_of(site), signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid_of(site), signal.SIGCONT)


@dataclass(frozen=True)
class SitesBench:
    options: argparse.Namespace
    loadgen: LoadGenerator
    directory: Path

    def report(self, name: str) -> str:
        rows = []
        for row in SITES_WORKLOADS[name](self):
            print(f"{name}: {', '.join(filter(None, row.values()))}", file=sys.stderr)
            rows.append(row)
        return aligned_table(rows)

    @contextmanager
    def _site(self, name: str, dials: str | None = None) -> Iterator[Cellar]:
        arguments = ["--site", name, *(["--peer", dials] if dials else []), *self.options.serve_options]
        with (
            tempfile.TemporaryDirectory(dir=self.directory) as own,
            running_cellar(self.options.server, Path(own), None, arguments) as site,
        ):
            yield site

    @contextmanager
    def _pair(self) -> Iterator[tuple[Cellar, Cellar]]:
        """The second dials the first."""
        with self._site("eu") as eu, self._site("us", eu.admin_address) as us:
            await_streaming(eu, us)
            yield eu, us

    def _run(self, workload: Workload, writer: Cellar, replica: Cellar | None = None, rate: int = 0) -> Measurement:
        loadgen = replace(self.loadgen, backend_pids=[pid_of(replica)] if replica else [])
        endpoint, there = writer.endpoints[Protocol.RIAK_HTTP], address_of(replica) if replica else None
        return loadgen.run(workload, endpoint, self.options.duration, rate=rate, replica=there)

    def lag(self) -> Iterator[Row]:
        for workload in (INCREMENTS, SET_ADDS):
            for role, order in (("dialling", -1), ("dialled", 1)):
                with self._pair() as pair:
                    writer, replica = pair[::order]
                    runs = [self._run(workload, writer, replica, PACED_RATE) for _ in range(self.options.runs)]
                run = median_of(runs)
                yield {
                    "paced updates": f"{workload.title} at the {role} site",
                    "per second": f"{run.per_second:,.0f}",
                    "lag p50 ms": f"{run.lag_p50_ms:.1f}",
                    "lag p99 ms": f"{run.lag_p99_ms:.1f}",
                    "worst run's p99": f"{max(each.lag_p99_ms for each in runs):.1f}",
                    "writer's CPU µs": f"{run.server_cpu_us_per_call:.1f}",
                    "peer's CPU µs": f"{run.backend_cpu_us_per_call:.1f}",
                }

    def rate(self) -> Iterator[Row]:
        for workload in (INCREMENTS, SET_ADDS):
            for state in ("no", "a live", "a dead", "a frozen"):
                run, peak_mib = self._unpaced(workload, state)
                yield {
                    "unpaced updates": f"{workload.title} with {state} peer",
                    "per second": f"{run.per_second:,.0f}",
                    "p99 ms": f"{run.p99_ms:.2f}",
                    "lag p99 ms": f"{run.lag_p99_ms:,.0f}" if run.lag_p99_ms else "",
                    "writer's CPU µs": f"{run.server_cpu_us_per_call:.1f}",
                    "writer's peak MiB": f"{peak_mib:,.0f}",
                }

    def _unpaced(self, workload: Workload, state: str) -> tuple[Measurement, float]:
        def measure(writer: Cellar, replica: Cellar | None = None) -> tuple[Measurement, float]:
            runs = [self._run(workload, writer, replica) for _ in range(self.options.runs)]
            return median_of(runs), peak_rss_mib(pid_of(writer))

        if state == "no":
            with self._site("eu") as alone:
                return measure(alone)
        with self._pair() as (peer, writer):
            if state == "a live":
                return measure(writer, peer)
            if state == "a dead":
                os.kill(pid_of(peer), signal.SIGKILL)
                return measure(writer)
            with frozen(peer):
                result = measure(writer)
            # Only for its check: the peer must get all that it missed.
            self._run(workload, writer, peer, rate=1)
            return result

    @contextmanager
    def _newcomer(self, old: Cellar) -> Iterator[tuple[Cellar, float]]:
        """With the seconds from its start until it had caught up."""
        start = time.monotonic()
        with self._site("new", old.admin_address) as new:
            await_streaming(old)
            yield new, time.monotonic() - start

    def catch_up(self) -> Iterator[Row]:
        loadgen = replace(self.loadgen, tables={Protocol.RIAK_HTTP: TableShape(CATCH_UP_KEYS, 1, 1)})
        with self._site("old") as old:
            loadgen.run(riak("load-counters"), old.endpoints[Protocol.RIAK_HTTP], self.options.duration)
            # Nothing more can arrive during the check.
            with self._newcomer(old) as (new, seconds), frozen(old):
                peaks = [peak_rss_mib(pid_of(site)) for site in (old, new)]
                loadgen.run(riak("check-counters"), new.endpoints[Protocol.RIAK_HTTP], self.options.duration)
        yield {
            "a new site catches up": f"{CATCH_UP_KEYS:,} counters",
            "seconds": f"{seconds:.1f}",
            "old site's peak MiB": f"{peaks[0]:,.0f}",
            "new site's": f"{peaks[1]:,.0f}",
        }

    def large_set(self) -> Iterator[Row]:
        members = [secrets.token_urlsafe(9) for _ in range(SET_MEMBERS + SINGLE_ADDS)]
        with self._site("old") as old:
            for first in range(0, SET_MEMBERS, MEMBERS_PER_CALL):
                ask(address_of(old), SET, {"add_all": members[first : first + MEMBERS_PER_CALL]})
            with self._newcomer(old) as (new, seconds):
                copied = sum(traffic_of(old).values())
                with frozen(old):
                    require_members(new, members[:SET_MEMBERS])
                await_streaming(old, new)
                before = traffic_of(old)
                for member in members[SET_MEMBERS:]:
                    add_and_await(old, new, member)
                after = traffic_of(old)
                if before.keys() - after.keys():
                    raise BenchError("a connection between the sites has closed, so its bytes are unknown")
                add_bytes = (sum(after.values()) - sum(before.values())) / SINGLE_ADDS
                require_members(new, members)
        heading = f"a set of {SET_MEMBERS:,}"
        yield {heading: "copy to a new site", "seconds": f"{seconds:.1f}", "bytes": f"{copied:,}"}
        yield {heading: "one add", "seconds": "", "bytes": f"{add_bytes:,.0f}"}


def add_and_await(writer: Cellar, replica: Cellar, member: str) -> None:
    ask(address_of(writer), SET, {"add": member})
    wait_for("an add to arrive", lambda: ask(address_of(replica), f"{SET}?member={member}")["present"])


def require_members(site: Cellar, members: Sequence[str]) -> None:
    if ask(address_of(site), SET)["value"] != sorted(members):
        raise BenchError("the new site's set has other members")


SITES_WORKLOADS = {
    "sites-lag": SitesBench.lag,
    "sites-rate": SitesBench.rate,
    "sites-catch-up": SitesBench.catch_up,
    "sites-large-set": SitesBench.large_set,
}
