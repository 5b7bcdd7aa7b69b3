from pathlib import Path

import pytest

from tools.hbase_cluster import ClusterError, Daemon


def test_a_death_is_told_with_the_end_of_the_log(tmp_path: Path) -> None:
    script = r"seq 100; echo out of memory; printf '\tat frame\n%.0s' $(seq 100); exit 3"
    daemon = Daemon("server", 0, ["sh", "-c", script], "ready", tmp_path)
    with pytest.raises(ClusterError, match="out of memory"):
        daemon.start()
    obituary = daemon.obituary() or ""
    assert obituary.startswith("server died with status 3")
    assert obituary.endswith("100\nout of memory")


def test_a_kill_is_no_death(tmp_path: Path) -> None:
    daemon = Daemon("server", 0, ["sh", "-c", "echo ready; exec sleep 600"], "ready", tmp_path)
    daemon.start()
    assert daemon.obituary() is None
    daemon.kill()
    assert daemon.obituary() is None
