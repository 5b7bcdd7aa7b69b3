"""Cellar's own Node.js client: its suites, its packages, its examples, and what it does when servers crash."""

import json
import shutil
from pathlib import Path

import pytest

from support.client import Connection, Table, open_table, unique_name, unpack
from support.process import BINARY, HOST, REPOSITORY, Launch, Server, hbase_url
from support.programs import INSTALL_SECONDS_MAX, output_of, running
from support.proxy import DroppingProxy
from support.waiting import PATIENCE_SECONDS
from support.zookeeper import ZooKeeper, free_port

pytestmark = pytest.mark.usefixtures("token_tables")

CLIENT = REPOSITORY / "clients" / "node"
PROGRAMS = Path(__file__).with_name("node")
WRITES = 10_000


def npm(folder: Path, *arguments: str) -> str:
    return output_of("npm", *arguments, folder=folder, seconds=INSTALL_SECONDS_MAX, npm_config_prefer_offline="true")


@pytest.fixture(scope="module", autouse=True)
def _compiled() -> None:
    if not (shutil.which("node") and (CLIENT / "dist").is_dir()):
        pytest.fail("Node or the compiled client is missing; `./run test` provides them")


def fresh_checkout(folder: Path) -> Path:
    shutil.copytree(CLIENT, folder / "clients" / "node", ignore=shutil.ignore_patterns("node_modules", "dist"))
    for name in ["package.json", ".gitignore"]:
        shutil.copy(REPOSITORY / name, folder)
    return folder


def project_with(folder: Path, *packages: str) -> Path:
    (folder / "package.json").write_text("{}")
    npm(folder, "install", "--omit=dev", *packages)
    return folder


@pytest.fixture(scope="module")
def from_tarball(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A project outside the checkout that has the client under its own name and as `hbase-client`."""
    source = fresh_checkout(tmp_path_factory.mktemp("source")) / "clients" / "node"
    tarball = source / npm(source, "pack").split()[-1]
    return project_with(tmp_path_factory.mktemp("project"), str(tarball), f"hbase-client@file:{tarball}")


@pytest.fixture(scope="module")
def from_git(tmp_path_factory: pytest.TempPathFactory) -> Path:
    source = fresh_checkout(tmp_path_factory.mktemp("source"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for step in [["init"], ["add", "."], ["commit", "--message", "Add the client"]]:
        output_of("git", *identity, *step, folder=source)
    return project_with(tmp_path_factory.mktemp("project"), f"hbase-client@git+{source.as_uri()}")


@pytest.mark.parametrize("suite", sorted(path.name for path in (CLIENT / "test").glob("*.test.js")))
def test_suite(suite: str, server: Server) -> None:
    variables = {"CELLAR_THRIFT": server.address, "CELLAR_RIAK_PORT": str(server.riak_http_port)}
    if hbase_url():
        variables |= {"CELLAR_BINARY": str(BINARY), "CELLAR_ADMIN": f"{HOST}:{server.admin_port}"}
    output_of("node", "--test", CLIENT / "test" / suite, seconds=5 * PATIENCE_SECONDS, **variables)


@pytest.mark.parametrize("origin", ["from_tarball", "from_git"])
def test_the_installed_package_has_types_for_require_and_import(
    origin: str, request: pytest.FixtureRequest, server: Server, table: Table
) -> None:
    project: Path = request.getfixturevalue(origin)
    sources = [shutil.copy(PROGRAMS / "typed.ts", project / name) for name in ["typed.cts", "typed.mts"]]
    modules = CLIENT / "node_modules"
    options = ["--strict", "--module", "node16", "--types", "node", "--typeRoots", modules / "@types"]
    output_of(modules / ".bin" / "tsc", *options, *sources, folder=project)
    for program in ["typed.cjs", "typed.mjs"]:
        assert output_of("node", program, server.port, table.name, folder=project) == "a -1n v true\n"


def test_the_root_package_is_the_clients() -> None:
    root, own = (json.loads((folder / "package.json").read_text()) for folder in [REPOSITORY, CLIENT])
    for field in ["name", "version", "license", "dependencies"]:
        assert root.get(field) == own.get(field)


EXAMPLES = {
    "balance": ["3 of 5 charges went through", "doubled, the balance is 20"],
    "lock": ["turn 1 wrote: true", "turn 2 wrote: true", "turn 3 wrote: true", "turn 1 wrote again: false"],
    "data-types": [
        "visits: 1",
        "open: true",
        "both see one manager: true",
        "left in the cart: jam",
        "ann: Oslo, 1 order, likes tea",
    ],
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name: str, from_tarball: Path, launch: Launch) -> None:
    program = shutil.copy(REPOSITORY / "examples" / "node" / f"{name}.js", from_tarball)
    assert output_of("node", program, HOST, launch().port).splitlines() == EXAMPLES[name]


def test_a_program_for_hbase_client_follows_its_server_to_another_port(
    from_tarball: Path, launch: Launch, zookeeper: ZooKeeper
) -> None:
    root = f"/{unique_name()}"
    server = launch("--announce", zookeeper.url(root))
    with Connection(2, server.address) as connection:
        connection.createTable(desc={"tableName": {"qualifier": "user_balance"}, "columns": [{"name": "info"}]})
        server.enable_tokens("user_balance")
        Table(connection, "user_balance").put("u1", {"info:balance": "100"})

    with running("node", shutil.copy(PROGRAMS / "deduct.js", from_tarball), zookeeper.address, root) as program:
        assert program.stdin
        assert program.stdout
        program.stdin.write("u1\n")
        assert program.stdout.readline() == "100 true\n"
        for balance, stop in [(90, server.stop), (80, server.kill)]:
            stop()
            program.stdin.write("u1\n")
            server.start()
            assert program.stdout.readline() == f"{balance} true\n"


@pytest.mark.embedded_only("tells servers apart by their tables")
def test_discovery_passes_over_what_is_dead_or_wrong(launch: Launch, server: Server, zookeeper: ZooKeeper) -> None:
    root = f"/{unique_name()}"
    options = {"zookeeperHosts": [f"{HOST}:{free_port()}", zookeeper.address], "zookeeperRoot": root, "maxRetries": 0}

    def tables_found(timeout_ms: int) -> str:
        client = f"new (require('./clients/node').Client)({json.dumps(options | {'rpcTimeout': timeout_ms})})"
        return output_of("node", "-e", f"{client}.admin.listTables().then(console.log, (e) => console.log(e.message))")

    def announce(*nodes: bytes | None) -> None:
        with zookeeper.client() as keeper:
            for data in nodes:
                keeper.create(f"{root}/cellar/servers/server", data, makepath=True, sequence=True)

    assert f"lists no server under {root}/cellar/servers" in tables_found(1000)
    stale = [{"thrift": f"{HOST}:{free_port()}"}, {"thrift": server.address, "clusterId": "another"}, {}, None]
    announce(*(json.dumps(node).encode() for node in stale), b"", None)
    assert "is not the server that was announced" in tables_found(1000)
    address = launch().address
    announce(json.dumps({"thrift": address}).encode())
    with open_table(address) as table:
        assert tables_found(30_000) == f"[ '{table.name}' ]\n"


def answers_despite_crashes(server: Server, table: str, kind: str) -> list[int]:
    with (
        DroppingProxy(server.port, drop_rate=0.02, seed=1) as proxy,
        running("node", PROGRAMS / "exactness.js", proxy.port, table, kind, WRITES) as program,
    ):
        assert program.stdout
        for line in program.stdout:
            if line in ("2000\n", "5000\n", "8000\n"):
                proxy.crash_and_restart(server)
        assert proxy.dropped > 0
    return sorted(json.loads(line))


def test_ten_thousand_increments_make_ten_thousand(launch: Launch) -> None:
    server = launch()
    with open_table(server.address) as table:
        assert answers_despite_crashes(server, table.name, "increment") == list(range(1, WRITES + 1))
    with open_table(server.address, table.name) as table:
        assert unpack(table.get("row")["f:n"]) == WRITES


def test_ten_thousand_bounded_deductions_are_each_charged_once(launch: Launch) -> None:
    server = launch()
    with open_table(server.address) as table:
        table.put("row", {"f:n": str(WRITES + 7)})
        assert answers_despite_crashes(server, table.name, "bounded") == list(range(7, WRITES + 7))
    with open_table(server.address, table.name) as table:
        assert table.get("row") == {"f:n": "7"}


def test_ten_thousand_deductions_by_compare_and_set_are_each_charged_once(launch: Launch) -> None:
    server, accounts = launch(), [f"row{worker}" for worker in range(50)]
    each = WRITES // len(accounts)
    with open_table(server.address) as table:
        table.put_rows({account: {"f:n": str(each)} for account in accounts})
        assert answers_despite_crashes(server, table.name, "update") == sorted([*range(each)] * len(accounts))
    with open_table(server.address, table.name) as table:
        assert table.contents() == {account: {"f:n": "0"} for account in accounts}
