"""--announce, with a real ZooKeeper."""

import shutil
import signal
from pathlib import Path
from typing import Any

import pytest

from support.client import Connection, open_table, unique_name
from support.process import HOST, Launch, Server, failed_start
from support.waiting import wait_until
from support.zookeeper import ZooKeeper


@pytest.fixture
def root() -> str:
    return f"/{unique_name()}/hbase"


def await_announced(zookeeper: ZooKeeper, root: str, address: str) -> dict[str, Any]:
    def find() -> dict[str, Any] | None:
        servers = zookeeper.announced(root)
        return servers[0] if [server["thrift"] for server in servers] == [address] else None

    return wait_until(find, f"only {address} to be announced")


def await_log(server: Server, text: str) -> None:
    wait_until(lambda: text in server.log.read_text(), f"the log to say '{text}'")


def test_a_server_is_announced_until_it_stops(launch: Launch, zookeeper: ZooKeeper, root: str) -> None:
    server = launch("--announce", zookeeper.url(root))
    node = await_announced(zookeeper, root, server.address)
    with Connection(2, server.address) as thrift2:
        info = thrift2.cellarInfo()
    assert node["rest"] == f"{HOST}:{server.rest_port}"
    assert (node["clusterId"], node["version"]) == (info["clusterId"], info["version"])
    server.stop()
    assert zookeeper.announced(root) == []


def test_the_nodes_of_an_hbase_are_left_alone(launch: Launch, tmp_path: Path) -> None:
    paths = ["/hbase/master", "/hbase/hbaseid", "/hbase/rs", "/hbase/rs/one"]
    with ZooKeeper(tmp_path) as zookeeper, zookeeper.client() as client:
        for path in ["/hbase", *paths]:
            client.create(path, b"HBase's")
        before = [client.get(path) for path in paths]
        server = launch("--announce", zookeeper.url())
        await_announced(zookeeper, "/hbase", server.address)
        server.stop()
        assert [client.get(path) for path in paths] == before
        assert client.get("/hbase")[0] == b"HBase's"
        assert sorted(client.get_children("/hbase")) == ["cellar", "hbaseid", "master", "rs"]


def test_a_restart_after_a_crash_replaces_the_stale_node(launch: Launch, zookeeper: ZooKeeper, root: str) -> None:
    server = launch("--announce", zookeeper.url(root))
    await_announced(zookeeper, root, server.address)
    for same_port in (False, True):
        server.kill()
        server.options += ("--thrift", server.address) if same_port else ()
        server.start()
        await_log(server, "announced at")
        assert "not announced" not in server.log.read_text()
        await_announced(zookeeper, root, server.address)
    # Only the owner's session could take the node with it.
    server.stop()
    assert zookeeper.announced(root) == []


def test_it_announces_again_after_its_session_expires(launch: Launch, zookeeper: ZooKeeper, root: str) -> None:
    server = launch("--announce", zookeeper.url(root))
    await_announced(zookeeper, root, server.address)
    server.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: zookeeper.announced(root) == [], "the session to expire")
    server.process.send_signal(signal.SIGCONT)
    await_announced(zookeeper, root, server.address)


def test_it_announces_again_after_its_nodes_are_deleted(launch: Launch, zookeeper: ZooKeeper, root: str) -> None:
    server = launch("--announce", zookeeper.url(root))
    await_announced(zookeeper, root, server.address)
    with zookeeper.client() as client:
        [name] = client.get_children(f"{root}/cellar/servers")
        client.delete(f"{root}/cellar/servers/{name}")
    await_announced(zookeeper, root, server.address)


def test_it_serves_and_keeps_trying_while_zookeeper_is_down(launch: Launch, tmp_path: Path) -> None:
    with ZooKeeper(tmp_path) as zookeeper:
        zookeeper.kill()
        server = launch("--announce", zookeeper.url())
        with open_table(server.address) as table:
            assert table.increment("r", "f:n") == 1
        zookeeper.start()
        await_announced(zookeeper, "/hbase", server.address)

        zookeeper.kill()
        shutil.rmtree(tmp_path / "zookeeper")
        zookeeper.start()
        await_announced(zookeeper, "/hbase", server.address)

        zookeeper.kill()
        server.stop()


@pytest.mark.embedded_only("all gateways have the same data")
def test_other_data_is_refused_until_the_root_is_handed_over(
    launch: Launch, zookeeper: ZooKeeper, root: str, tmp_path: Path
) -> None:
    options = ("--announce", zookeeper.url(root))
    owner = launch(*options)
    await_announced(zookeeper, root, owner.address)
    assert "belongs to other data" in failed_start(tmp_path / "data", *options)
    await_announced(zookeeper, root, owner.address)
    owner.stop()
    assert f"deleteall {root}/cellar" in failed_start(tmp_path / "data", *options)
    with zookeeper.client() as client:
        client.delete(f"{root}/cellar", recursive=True)
    await_announced(zookeeper, root, launch(*options).address)


@pytest.mark.embedded_only("copies the data directory")
def test_a_copy_of_the_data_waits_for_the_original(launch: Launch, zookeeper: ZooKeeper, root: str) -> None:
    original, copy = launch("--announce", zookeeper.url(root)), launch()
    original.stop()
    copy.stop()
    shutil.rmtree(copy.data)
    shutil.copytree(original.data, copy.data)
    original.start()
    await_announced(zookeeper, root, original.address)
    copy.options = original.options
    copy.start()
    await_log(copy, "a copy of this data is announced")
    await_announced(zookeeper, root, original.address)
    original.stop()
    await_announced(zookeeper, root, copy.address)


def test_the_announced_host_can_be_given(launch: Launch, zookeeper: ZooKeeper, root: str) -> None:
    server = launch("--announce", zookeeper.url(root), "--announce-host", "::1")
    await_announced(zookeeper, root, f"[::1]:{server.port}")


@pytest.mark.parametrize("url", ["{0}", "zk://", "zk://127.0.0.1", "zk://{0},", "zk://{0}//a", "zk://{0}/a/../b"])
def test_a_malformed_url_is_refused(zookeeper: ZooKeeper, tmp_path: Path, url: str) -> None:
    assert "--announce" in failed_start(tmp_path, "--announce", url.format(zookeeper.address))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "localhost:9090"])
def test_a_host_that_clients_cannot_use_is_refused(zookeeper: ZooKeeper, tmp_path: Path, host: str) -> None:
    assert "--announce-host" in failed_start(tmp_path, "--announce", zookeeper.url(), "--announce-host", host)
