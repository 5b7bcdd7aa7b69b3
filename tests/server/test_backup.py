"""`cellar backup` and `cellar restore`."""

import http.client
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.client import Connection, noise, open_table, token, unpack
from support.process import HOST, MIB, Launch, Server, failed_start, size_of
from support.stores import cellar, contents, expect_data_types_to_go_on, fails, fill, succeeds
from support.waiting import PATIENCE_SECONDS, wait_until

WRITERS = 4
# The kernel ends the command when a file that it writes reaches this size.
CUT_SHORT = ("prlimit", f"--fsize={MIB}", "--core=0")


@pytest.fixture
def backups(tmp_path: Path) -> Path:
    return tmp_path / "backups"


@pytest.fixture
def live(launch: Launch, backups: Path) -> Server:
    return launch("--backups", str(backups), "--memory", "128MiB")


@pytest.fixture
def stopped(live: Server) -> Path:
    """A data directory with one backup, and a file of 2 MiB."""
    with open_table(live.address) as table:
        table.put_rows({str(row): {"f:a": noise(row, MIB // 10)} for row in range(20)})
    back_up(live)
    live.stop()
    return live.data


def back_up(server: Server, *options: object) -> str:
    return succeeds("backup", "--admin", f"{HOST}:{server.admin_port}", *options)


def listed(backups: Path) -> list[int]:
    return [int(line.split()[0]) for line in succeeds("backup", "list", backups).splitlines()[1:]]


def restored(backups: Path, folder: Path, *options: object) -> Server:
    succeeds("restore", backups, "--data", folder / "data", *options)
    return Server(folder)


def files_of(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def largest_file(folder: Path) -> Path:
    return max(folder.rglob("*.sst"), key=lambda path: path.stat().st_size)


def flip_a_byte(path: Path) -> None:
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_a_restored_store_holds_the_same_under_a_new_id(live: Server, backups: Path, tmp_path: Path) -> None:
    fill(live)
    attributes = token()
    with open_table(live.address, "shop:odd") as table:
        assert table.increment("once", "f:n", attributes=attributes) == 1
        table.put("unsynced", {"f:a": "v"}, durability=2)
        old_id = table.connection.getClusterId()
    assert "took backup 1" in back_up(live)
    assert backups.stat().st_mode & 0o077 == 0
    with restored(backups, tmp_path) as server, open_table(server.address, "shop:odd") as table:
        assert contents(server) == contents(live)
        assert table.increment("once", "f:n", attributes=attributes) == 1
        assert table.connection.getClusterId() != old_id
        expect_data_types_to_go_on(server)


def test_a_backup_under_load_is_one_moment_with_all_that_was_acknowledged(
    live: Server, backups: Path, tmp_path: Path
) -> None:
    with open_table(live.address) as table:
        name = table.name
    steps, finish = [0] * WRITERS, threading.Event()

    def write(writer: int) -> None:
        with open_table(live.address, name) as own:
            while not finish.is_set():
                own.put(f"{writer}.{steps[writer]:06}", {"f:a": noise(steps[writer], 8000), "g:a": "v"})
                own.increment(f"count{writer}", "f:n")
                steps[writer] += 1

    bounds = []
    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(write, writer) for writer in range(WRITERS)]
        try:
            for _ in range(3):
                goal = max(steps) + 100
                wait_until(lambda goal=goal: min(steps) >= goal or any(w.done() for w in writers), "more writes")
                before = list(steps)
                back_up(live)
                bounds.append((before, list(steps)))
        finally:
            finish.set()
        for writer in writers:
            writer.result()

    assert succeeds("backup", "verify", backups).count("is sound") == 3
    for number, (before, after) in enumerate(bounds, 1):
        server = restored(backups, tmp_path / str(number), "--id", number)
        with server, open_table(server.address, name) as table:
            rows = table.contents()
        for writer in range(WRITERS):
            count = unpack(rows[f"count{writer}"]["f:n"])
            own = {row: cells for row, cells in rows.items() if row.startswith(f"{writer}.")}
            assert before[writer] <= count <= after[writer] + 1
            assert len(own) in (count, count + 1)
            assert own == {f"{writer}.{step:06}": {"f:a": noise(step, 8000), "g:a": "v"} for step in range(len(own))}


def test_backups_share_files_and_the_oldest_can_go(live: Server, backups: Path, tmp_path: Path) -> None:
    with open_table(live.address) as table:
        table.put("large", {"f:a": noise(1, 4 * MIB)})
        for number in range(1, 4):
            table.put("r", {"f:a": str(number)})
            back_up(live, "--keep", 2)
    assert listed(backups) == [2, 3]
    assert size_of(backups) < 5 * MIB
    succeeds("backup", "delete", backups, "--id", 3)
    with restored(backups, tmp_path) as server, open_table(server.address, table.name) as table:
        assert table.contents() == {"large": {"f:a": noise(1, 4 * MIB)}, "r": {"f:a": "2"}}


def test_another_stores_backups_are_neither_deleted_nor_taken_for_its_own(
    stopped: Path, launch: Launch, backups: Path, tmp_path: Path
) -> None:
    empty = launch("--backups", str(backups))
    for _ in range(2):
        back_up(empty, "--keep", 1)
    assert listed(backups) == [1, 3]
    assert "--id" in fails("restore", backups, "--data", tmp_path / "data")


def test_a_stopped_store_is_backed_up_directly(stopped: Path, live: Server, backups: Path, tmp_path: Path) -> None:
    assert "took backup 2" in succeeds("backup", "--data", stopped, "--to", backups)
    with restored(backups, tmp_path) as server, Connection(2, server.address) as connection:
        assert len(connection.getTableNamesByPattern(includeSysTables=False)) == 1
    live.start()
    assert "in use" in fails("backup", "--data", stopped, "--to", backups)
    assert "not a Cellar data directory" in fails("backup", "--data", tmp_path / "typo", "--to", backups)
    assert not (tmp_path / "typo").exists()


def test_nothing_is_overwritten(stopped: Path, backups: Path, tmp_path: Path) -> None:
    other = tmp_path / "other"
    (other / "private").mkdir(parents=True)
    (other / "private" / "letter").write_text("mine")
    for folder in (stopped, other, backups):
        before = files_of(folder)
        fails("restore", backups, "--data", folder)
        assert files_of(folder) == before
    assert "other files" in fails("backup", "--data", stopped, "--to", other)
    assert "no backups" in fails("backup", "verify", other)
    assert files_of(other) == {other / "private" / "letter": b"mine"}


def test_an_interrupted_backup_does_not_exist(stopped: Path, tmp_path: Path) -> None:
    command = ("backup", "--data", stopped, "--to", fresh := tmp_path / "fresh")
    assert cellar(*command, prefix=CUT_SHORT).returncode == -signal.SIGXFSZ
    assert listed(fresh) == []
    assert "no finished backup" in fails("restore", fresh, "--data", tmp_path / "data")
    assert "no finished backup" in fails("backup", "verify", fresh)
    succeeds(*command)
    assert succeeds("backup", "verify", fresh) == "backup 1 is sound\n"


def test_an_interrupted_restore_is_not_served(stopped: Path, backups: Path, tmp_path: Path) -> None:
    assert cellar("restore", backups, "--data", tmp_path / "data", prefix=CUT_SHORT).returncode == -signal.SIGXFSZ
    assert "did not finish" in failed_start(tmp_path / "data")
    with restored(backups, tmp_path) as server, Connection(2, server.address) as connection:
        assert len(connection.getTableNamesByPattern(includeSysTables=False)) == 1


@pytest.mark.parametrize("damage", [flip_a_byte, Path.unlink])
def test_a_damaged_backup_is_found_and_not_restored(stopped: Path, backups: Path, tmp_path: Path, damage) -> None:
    damage(largest_file(backups))
    assert "backup 1 is damaged" in fails("backup", "verify", backups)
    fails("restore", backups, "--data", tmp_path / "data")
    assert not (tmp_path / "data" / "FORMAT").exists()


def test_damage_that_came_from_the_store_is_found_too(stopped: Path, tmp_path: Path) -> None:
    flip_a_byte(largest_file(stopped))
    succeeds("backup", "--data", stopped, "--to", fresh := tmp_path / "fresh")
    assert "backup 1 is damaged" in fails("backup", "verify", fresh)
    assert "backup 1 is damaged" in fails("restore", fresh, "--data", tmp_path / "data")


def test_a_request_cannot_choose_the_place(live: Server, launch: Launch, backups: Path, tmp_path: Path) -> None:
    for query in (f"to={tmp_path}/elsewhere", "keep=0"):
        connection = http.client.HTTPConnection(HOST, live.admin_port, timeout=PATIENCE_SECONDS)
        connection.request("POST", f"/backups?{query}")
        assert connection.getresponse().status == 400
        connection.close()
    assert list(tmp_path.iterdir()) == []
    assert "--backups DIR" in fails("backup", "--admin", f"{HOST}:{launch().admin_port}")


def test_a_failed_backup_is_reported_and_the_server_goes_on(live: Server, backups: Path) -> None:
    backups.write_text("in the way")
    assert "cannot create" in fails("backup", "--admin", f"{HOST}:{live.admin_port}")
    backups.unlink()
    assert "took backup 1" in back_up(live)


def test_ids_are_decimal_and_a_stopped_store_needs_no_admin_port(stopped: Path, backups: Path, monkeypatch) -> None:
    monkeypatch.setenv("CELLAR_ADMIN", f"{HOST}:0")
    assert "took backup 2" in succeeds("backup", "--data", stopped, "--to", backups)
    assert "no backup 10 " in fails("backup", "delete", backups, "--id", "010")
    # As from a variable that is not set.
    assert cellar("backup", "verify", backups, "--id", "").returncode == 2


def test_every_command_takes_relative_paths(stopped: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(stopped.parent)
    succeeds("backup", "--data", "data", "--to", "near")
    assert listed(Path("near")) == [1]
    assert "backup 1 is sound" in succeeds("backup", "verify", "near")
    succeeds("restore", "near", "--data", "again")
    assert largest_file(Path("again")).stat().st_size > MIB
