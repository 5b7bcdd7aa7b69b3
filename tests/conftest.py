"""Fixtures. Most tests share one server and keep to tables of their own."""

import os
import secrets
from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["support.engines"]

from support.client import Connection, Json, Table  # noqa: E402
from support.process import BINARY, HOST, Launch, Server  # noqa: E402
from support.rest import Rest  # noqa: E402
from support.riak import Riak, create_recorded_types  # noqa: E402
from support.zookeeper import ZooKeeper  # noqa: E402

# Python's HTTP clients would send even loopback requests to a configured proxy.
os.environ["no_proxy"] = HOST


def pytest_report_header() -> str:
    return f"server: {BINARY}"


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    shared = Server(tmp_path_factory.mktemp("shared"))
    yield shared
    shared.stop()


@pytest.fixture
def launch(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Launch]:
    """Starts servers for one test, with the options given."""
    servers: list[Server] = []

    def start(*options: str, **settings: Json) -> Server:
        servers.append(Server(tmp_path_factory.mktemp("own"), *options, **settings))
        return servers[-1]

    yield start
    for own in servers:
        own.kill()


@pytest.fixture
def launch_without_slack(launch: Launch, monkeypatch: pytest.MonkeyPatch) -> Launch:
    """The same, but jemalloc gives freed memory back at once, so the peak does not depend on the machine's speed."""
    monkeypatch.setenv("MALLOC_CONF", "dirty_decay_ms:0")
    return launch


@pytest.fixture(scope="session")
def zookeeper(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ZooKeeper]:
    """Shared, so each test announces under a root of its own."""
    with ZooKeeper(tmp_path_factory.mktemp("zookeeper")) as shared:
        yield shared


@pytest.fixture
def thrift1(server: Server) -> Iterator[Connection]:
    with Connection(1, server.address) as connection:
        yield connection


@pytest.fixture
def thrift2(server: Server) -> Iterator[Connection]:
    with Connection(2, server.address) as connection:
        yield connection


@pytest.fixture
def rest(server: Server) -> Iterator[Rest]:
    with Rest(server.rest_port) as connection:
        yield connection


@pytest.fixture(scope="session")
def riak_server(server: Server) -> Server:
    """The shared server, with the bucket types `gsets`, `hlls` and `siblings`."""
    create_recorded_types(server)
    return server


@pytest.fixture
def riak(riak_server: Server) -> Iterator[Riak]:
    with Riak(riak_server.riak_http_port) as connection:
        yield connection


@pytest.fixture
def bucket() -> str:
    """The name of a bucket that no other test uses."""
    return f"b{secrets.token_hex(6)}"


@pytest.fixture
def token_tables(server: Server, monkeypatch: pytest.MonkeyPatch) -> None:
    """Makes every table from `Table.create` take retry tokens."""
    create = Table.create

    def create_with_tokens(connection: Connection, *families: Json, **fields: Json) -> Table:
        table = create(connection, *families, **fields)
        server.enable_tokens(table.name)
        return table

    monkeypatch.setattr(Table, "create", create_with_tokens)


@pytest.fixture
def table(thrift2: Connection) -> Table:
    """An empty table whose families, `f` and `g`, keep one version."""
    return Table.create(thrift2)
