"""A pytest plugin that chooses the engine under every server of the run.

`--engine hbase` starts a cluster, which all the workers share. With CELLAR_TEST_HBASE set to a zk:// address, the run
uses that cluster instead. So on HBase a new server is not an empty one, and tests keep to names of their own.
"""

import os
import tempfile
from pathlib import Path

import pytest

from support.process import HBASE_VARIABLE, REPOSITORY, hbase_url
from tools.hbase_cluster import Cluster

TESTS = REPOSITORY / "tests"
CLUSTER = pytest.StashKey[Cluster]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--engine", choices=["embedded", "hbase"], help="with hbase, start a cluster and test gateways")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "embedded_only(reason): is skipped on HBase")
    for variable in {"CELLAR_HBASE", "CELLAR_CONFIG"} & os.environ.keys():
        raise pytest.UsageError(
            f"{variable} would configure every server; a cluster for tests goes in {HBASE_VARIABLE}"
        )
    if config.getoption("engine") == "embedded":
        os.environ.pop(HBASE_VARIABLE, None)


# Before the workers start, which inherit the address.
@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    if session.config.getoption("engine") == "hbase" and not hbase_url():
        directory = tempfile.TemporaryDirectory(prefix="hbase-")
        session.config.add_cleanup(directory.cleanup)
        cluster = Cluster(Path(directory.name))
        cluster.start()
        session.config.add_cleanup(cluster.kill)
        os.environ[HBASE_VARIABLE] = cluster.zk_url
        session.config.stash[CLUSTER] = cluster


def obituaries(config: pytest.Config) -> str:
    return config.stash[CLUSTER].obituaries() if CLUSTER in config.stash else ""


def pytest_sessionfinish(session: pytest.Session) -> None:
    if obituaries(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if text := obituaries(config):
        terminalreporter.section("the HBase cluster failed", red=True)
        terminalreporter.line(text)


def pytest_report_header() -> str:
    return f"engine: {hbase_url() or 'embedded'}"


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    return collection_path in [TESTS / name for name in (["server", "sites"] if hbase_url() else ["hbase"])] or None


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if hbase_url() and (marker := item.get_closest_marker("embedded_only")):
            [reason] = marker.args
            item.add_marker(pytest.mark.skip(reason))
