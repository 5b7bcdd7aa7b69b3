"""The Node.js client's workloads, each driven by one Node process."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.loadgen_runner import Endpoint, Measurement, median_of
from bench.processes import output_of
from bench.report import Comparison, markdown_table
from bench.workloads import Workload

DRIVER = Path(__file__).with_name("node") / "measure.js"
RIVAL = "node-thrift2-hbase"

# With the clients that run each.
NODE_WORKLOADS = {
    Workload("node-deduct", "Node.js: bounded deduction from one row", "deduct"): ["Cellar"],
    Workload("node-get", "Node.js: get a row", "get"): ["Cellar", RIVAL],
}


@dataclass(frozen=True)
class NodeBench:
    server: Endpoint
    callers: int
    seconds: float
    runs: int

    def report(self, names: Sequence[str]) -> str:
        """On the workloads of these names; empty if there are none."""
        comparisons = [self._compare(workload) for workload in NODE_WORKLOADS if workload.name in names]
        if not comparisons:
            return ""
        note = f"One Node process with {self.callers:,} calls under way. Its peer is {RIVAL}, on the same server."
        return f"{markdown_table(comparisons, None)}\n\n{note}"

    def _compare(self, workload: Workload) -> Comparison:
        rounds = [[self._measure(workload, client) for client in NODE_WORKLOADS[workload]] for _ in range(self.runs)]
        return Comparison(workload, *map(median_of, zip(*rounds, strict=True)))

    def _measure(self, workload: Workload, client: str) -> Measurement:
        arguments = [
            workload.loadgen_workload,
            client,
            self.server.address,
            self.server.pid,
            self.callers,
            self.seconds,
        ]
        run = Measurement(**json.loads(output_of(["node", str(DRIVER), *map(str, arguments)])))
        print(f"{workload.name}, {client}: {run.per_second:,.0f} a second", file=sys.stderr)
        return run
