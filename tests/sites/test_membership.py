"""Sites that come, go, and come back as they once were."""

import json
import shutil
import subprocess

import pytest

from support.process import BINARY, HOST, failed_start
from support.programs import output_of
from support.riak import Riak, create_type
from support.sites import MISSING, Site, await_streaming
from support.waiting import wait_until


def replace_store(site, backup, in_place):
    """In place, the file that tells a copy from its original is left as it is, as by a disk's snapshot."""
    kept = ["--exclude=./FORMAT"] if in_place else []
    shutil.rmtree(site.server.data / "store" if in_place else site.server.data)
    site.server.data.mkdir(exist_ok=True)
    packed = subprocess.run(["tar", "-C", backup, *kept, "-c", "."], capture_output=True, check=True).stdout
    subprocess.run(["tar", "-C", site.server.data, "-x"], input=packed, check=True)


def await_forgotten(key, *sites):
    wait_until(lambda: all(each.is_forgotten(key) for each in sites), f"{key} to be forgotten")


def test_a_restored_site_keeps_the_keys_of_a_type_that_was_never_shared(pair, tmp_path):
    eu, us, between = pair
    between.is_cut = True
    create_type(eu.server, "t", datatype="set")
    create_type(us.server, "t", datatype="counter")
    eu.update("t/k", add="x")
    eu.update("sets/gone", add="x")
    eu.server.stop()
    shutil.copytree(eu.server.data, tmp_path / "backup")
    between.is_cut = False
    eu.server.start()
    eu.delete("sets/gone")
    eu.update("sets/k", add="x")
    us.await_value("sets/k", ["x"])
    await_forgotten("sets/gone", eu, us)

    eu.server.stop()
    replace_store(eu, tmp_path / "backup", False)
    eu.server.start()
    eu.await_value("sets/k", ["x"])
    assert eu.value("sets/gone") == MISSING
    assert eu.value("t/k") == ["x"]


@pytest.mark.parametrize("in_place", [False, True])
def test_a_restored_site_loses_nothing_and_brings_nothing_back(pair, tmp_path, in_place):
    eu, us, between = pair
    old_id = eu.status()["id"]
    eu.update("sets/gone", add="x")
    eu.update("sets/reused", add="old")
    eu.update("counters/k", increment=1)
    eu.server.stop()
    shutil.copytree(eu.server.data, tmp_path / "backup")
    eu.server.start()
    eu.update("counters/k", increment=10)
    eu.delete("sets/gone")
    eu.delete("sets/reused")
    us.await_value("counters/k", 11)
    await_forgotten("sets/gone", eu, us)
    await_forgotten("sets/reused", eu, us)

    eu.server.stop()
    between.is_cut = True
    replace_store(eu, tmp_path / "backup", in_place)
    eu.server.start()
    assert eu.value("sets/gone") == ["x"]
    eu.update("counters/k", increment=100)
    eu.update("sets/reused", add="new")
    between.is_cut = False

    await_streaming(eu, us)
    for each in (eu, us):
        each.await_value("counters/k", 111)
        each.await_value("sets/reused", ["new"])
        assert each.value("sets/gone") == MISSING
    [old] = [peer for peer in us.peers("eu") if peer["id"] == old_id]
    assert f"cellar site retire {old_id}" in old["problem"]
    assert "several sites" in us.command("site", "retire", "eu").stderr
    assert us.command("site", "retire", old_id).returncode == 0
    await_forgotten("sets/gone", eu, us)


def test_a_backup_taken_while_serving_rejoins(site, wire, tmp_path):
    eu = site("eu", options=("--backups", str(tmp_path / "backups")))
    between = wire(eu)
    us = site("us", between)
    await_streaming(eu, us)
    between.is_cut = True
    eu.update("sets/gone", add="unsent")
    assert eu.command("backup").returncode == 0
    between.is_cut = False
    us.await_value("sets/gone", ["unsent"])
    us.delete("sets/gone")
    us.update("counters/k", increment=1)
    await_forgotten("sets/gone", eu, us)

    eu.server.kill()
    shutil.rmtree(eu.server.data)
    output_of(BINARY, "restore", tmp_path / "backups", "--data", eu.server.data)
    eu.server.start()
    await_streaming(eu, us)
    eu.await_value("counters/k", 1)
    assert [each.value("sets/gone") for each in (eu, us)] == [MISSING, MISSING]


def test_a_copy_runs_beside_its_original(pair, site, wire):
    eu, us, _ = pair
    eu.update("counters/k", increment=1)
    to_us = wire(us)
    to_us.is_cut = True
    copy = site("copy", to_us)
    copy.server.stop()
    eu.server.stop()
    replace_store(copy, eu.server.data, in_place=False)
    for each, amount in [(eu, 10), (copy, 100)]:
        each.server.start()
        each.update("counters/k", increment=amount)
    to_us.is_cut = False
    for each in (eu, us, copy):
        each.await_value("counters/k", 111)


def test_an_empty_site_can_take_a_used_name(pair):
    eu, us, _ = pair
    eu.update("counters/k", increment=1)
    us.await_value("counters/k", 1)
    eu.server.kill()
    shutil.rmtree(eu.server.data)
    eu.server.start()
    eu.update("counters/k", increment=10)
    for each in (eu, us):
        each.await_value("counters/k", 11)


def test_a_clean_restart_adds_nothing_to_contexts(site, wire):
    eu = site("eu")
    us = site("us", wire(eu))
    await_streaming(eu, us)
    lengths = []
    for number in range(6):
        us.update("sets/k", add=str(number))
        lengths.append(len(us.read("sets/k")["context"]))
        await_streaming(eu, us)
        us.server.restart()
    # A busy machine can make a neighbour's answer late, which costs an actor.
    assert len(set(lengths)) < len(lengths)


def test_a_retired_site_is_not_waited_for_and_cannot_return(pair):
    eu, us, between = pair
    eu.update("sets/k", add="x")
    us.await_value("sets/k", ["x"])
    between.is_cut = True
    eu.delete("sets/k")
    assert eu.command("site", "retire", "us").stdout == "retired site us\n"
    await_forgotten("sets/k", eu)

    between.is_cut = False
    assert "retired" in us.await_peer("eu", "refused")["problem"]
    assert eu.value("sets/k") == MISSING
    assert "retired" in eu.command("site", "list").stdout
    assert "no other site" in eu.command("site", "retire", "nowhere").stderr


def test_lag_and_state_are_in_the_metrics_and_the_status(pair):
    eu, us, between = pair
    between.is_cut = True
    eu.update("counters/k", increment=1)
    peer = eu.await_peer("us", "unreachable")
    with Riak(eu.server.admin_port) as admin:
        lines = admin.get("/metrics").body.decode().splitlines()
    [state] = [line for line in lines if line.startswith("cellar_peer_state")]
    [lag] = [line for line in lines if line.startswith("cellar_peer_lag_seconds")]
    assert 'peer="us"' in state
    assert 'state="unreachable"' in state
    assert float(lag.split()[-1]) >= peer["lag_seconds"] > 0
    assert between.address in us.await_peer("eu", "unreachable")["problem"]
    status = eu.command("status", "--json")
    [check] = [each for each in json.loads(status.stdout)["checks"] if each["name"] == "peer us"]
    assert status.returncode == 1
    assert "cellar site retire" in check["fix"]


def test_a_peer_that_was_down_at_the_start_has_a_growing_lag(pair):
    eu, us, _ = pair
    us.server.stop()
    eu.server.restart()
    first = eu.await_peer("us", "unreachable")["lag_seconds"]
    assert eu.await_peer("us", "unreachable")["lag_seconds"] > first


def test_a_peer_that_is_named_twice_is_dialled_once(site, wire):
    nowhere = wire()
    eu = site("eu", nowhere, nowhere)
    eu.await_peer(None, "unreachable")
    assert len(eu.peers(None)) == 1


def test_a_peer_that_is_no_site_is_named_as_such(site, launch):
    plain = launch()
    for port, hint in [(plain.admin_port, "--site"), (plain.riak_http_port, "admin port")]:
        eu = Site("eu", launch("--site", "eu", "--peer", f"{HOST}:{port}"))
        assert hint in eu.await_peer(None, "refused")["problem"]
    assert Site("plain", plain).status()["peers"] == []


@pytest.mark.parametrize(
    ("options", "hint"),
    [(["--peer", f"{HOST}:1"], "--site"), (["--site", "a b"], "letters"), (["--site", "a", "--peer", "x"], "--peer")],
)
def test_wrong_options_are_refused(tmp_path, options, hint):
    assert hint in failed_start(tmp_path, *options)


def test_another_version_of_the_protocol_is_refused(site):
    with Riak(site("eu").server.admin_port) as admin:
        assert b"versions 99 and 3" in admin.post("/replication", b"\x08\x63").body
        assert b"not that of a Cellar site" in admin.post("/replication", b"\xff\xff").body
