"""Runs the wide cases, each beside the peer that speaks its interface."""

import argparse
import itertools
import secrets
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.cellar import running_cellar
from bench.comparing import Timing, compare
from bench.loadgen_runner import Endpoint, LoadGenerator
from bench.processes import BenchError, output_of
from bench.report import Comparison
from bench.wide_cases import SMALL_MEMORY_MIB, SUSTAINED, THRIFT, Case, Server, Table
from bench.workloads import LOADS, Protocol, Workload

# Of each case. A peer's whole --warm-up comes only before its first.
WARM_UP_SECONDS_MAX = 1


def secure(binary: Path, directory: Path) -> tuple[list[str], tuple[str, ...]]:
    """Makes a certificate and a user. Gives the options of the server, and of the load generator."""
    certificate, key, users = (directory / name for name in ("server.pem", "server.key", "users.toml"))
    request = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    output_of([*request, "-subj", "/CN=cellar", "-keyout", str(key), "-out", str(certificate)])
    password = secrets.token_hex()
    hashed = output_of([str(binary), "users", "hash"], f"{password}\n").strip()
    users.write_text(f'[users.bench]\npassword = "{hashed}"\nserver = "admin"\n')
    return (
        [f"--users={users}", f"--tls-cert={certificate}", f"--tls-key={key}"],
        (f"--tls-ca={certificate}", "--user=bench", f"--password={password}"),
    )


@dataclass
class WideBench:
    options: argparse.Namespace
    timing: Timing
    loadgen: LoadGenerator
    directory: Path
    hbase: str | None
    peers: Mapping[str, Endpoint]  # By the name of their interface.
    comparisons: list[Comparison] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    _loaded: set[Endpoint] = field(default_factory=set)
    _warm: set[str] = field(default_factory=set)

    def run(self, cases: Sequence[Case]) -> None:
        """Goes on past a case that fails, so that one peer's limit does not cost the other figures."""
        for server, group in itertools.groupby(cases, lambda case: case.server):
            with self._serving(server) as own:
                for case in group:
                    try:
                        self.comparisons.append(self._compare(case, own[case.interface.protocol]))
                    except BenchError as error:
                        self.failures.append(f"{case.name}: {error}")
                        print(self.failures[-1], file=sys.stderr)

    @contextmanager
    def _serving(self, server: Server) -> Iterator[Mapping[Protocol, Endpoint]]:
        with tempfile.TemporaryDirectory(dir=self.directory) as folder:
            serve_options, flags = secure(self.options.server, Path(folder)) if server == Server.SECURE else ([], ())
            if server == Server.SMALL:
                serve_options.append(f"--memory={SMALL_MEMORY_MIB}MiB")
            serve_options += self.options.serve_options
            with running_cellar(self.options.server, Path(folder), self.hbase, serve_options) as cellar:
                yield {protocol: replace(endpoint, flags=flags) for protocol, endpoint in cellar.endpoints.items()}

    def _compare(self, case: Case, own: Endpoint) -> Comparison:
        protocol = case.interface.protocol
        loadgen = replace(self.loadgen, tables={protocol: case.table.shape(self.loadgen.tables[protocol])})
        endpoints = [self._with_table(case, loadgen, own, own)]
        if peer := self.peers.get(case.interface.name):
            # A peer's Thrift gateways share their tables, and one of them loads for all.
            loader = self.peers[THRIFT.name] if protocol == Protocol.THRIFT else peer
            endpoints.append(self._with_table(case, loadgen, peer, loader))
            if peer.address not in self._warm and self.timing.warm_up > 0:
                self._warm.add(peer.address)
                loadgen.run(case.workload, endpoints[-1], self.timing.warm_up)
        timing = replace(self.timing, warm_up=min(self.timing.warm_up, WARM_UP_SECONDS_MAX))
        if case.is_sustained:
            timing = replace(timing, runs=1, duration=timing.duration * SUSTAINED)
        return replace(compare(loadgen, case.workload, endpoints, timing), is_sustained=case.is_sustained)

    def _with_table(self, case: Case, loadgen: LoadGenerator, endpoint: Endpoint, loader: Endpoint) -> Endpoint:
        """Fills the case's table, unless an earlier case has. Riak's data types need none."""
        protocol = case.interface.protocol
        table = endpoint.table if case.table == Table.USUAL else f"{endpoint.table}_{case.table.name.lower()}"
        loader = replace(loader, table=table)
        if loader not in self._loaded and (protocol in LOADS or case.table == Table.OBJECTS):
            load = LOADS.get(protocol) or Workload("", "", f"{case.interface.prefix}load", protocol=protocol)
            loadgen.run(load, loader, self.timing.duration)
            self._loaded.add(loader)
        return replace(endpoint, table=table)
