"""`cellar copy` to a cluster and back. It has a cluster of its own, as data types go only where there are none."""

from pathlib import Path

from support.process import HOST, Launch, Server, failed_start
from support.stores import contents, expect_data_types_to_go_on, fails, fill, kill_midway, succeeds
from tools.hbase_cluster import Cluster


def test_there_and_back_is_identical(launch: Launch, tmp_path: Path) -> None:
    source = launch(embedded=True)
    fill(source)
    original = contents(source)
    source.stop()
    with Cluster(tmp_path / "cluster") as cluster:
        there = ("copy", "--from", source.data, "--to", cluster.zk_url)
        kill_midway(tmp_path / "cluster" / "root" / "WALs", *there)
        assert "has not finished" in failed_start(tmp_path / "spools", "--hbase", cluster.zk_url)
        assert "resumed" in succeeds(*there)
        assert "already holds" in fails(*there)
        assert "same store" in fails("copy", "--from", cluster.rpc_url, "--to", cluster.zk_url)

        gateway = launch("--hbase", cluster.zk_url)
        assert contents(gateway) == original
        expect_data_types_to_go_on(gateway)
        on_hbase = contents(gateway)
        gateway.stop()
        succeeds("copy", "--from", cluster.rpc_url, "--to", tmp_path / "data")
    with Server(tmp_path, embedded=True) as back:
        assert contents(back) == on_hbase
        expect_data_types_to_go_on(back)


def test_a_gateway_says_how_to_back_up_a_cluster(server: Server) -> None:
    assert "HBase snapshots" in fails("backup", "--admin", f"{HOST}:{server.admin_port}")
