"""A clock that steps back, while the server runs or between two starts, loses no write and repeats none."""

import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from support.client import Connection, Table, open_table, pack, refused, token
from support.clock import DAY_MS, MINUTE_MS, Clock, shifted_clock
from support.data_types import Key
from support.process import Launch, Server, hbase_url
from support.riak import Riak

# More than a token's window, and more than the day for which a gateway's rows remember their logical time.
STEP_MS = 3 * DAY_MS
StepBack = Callable[..., None]


@pytest.fixture
def clock(tmp_path: Path) -> Iterator[Clock]:
    with shifted_clock(tmp_path) as shifted:
        yield shifted


@pytest.fixture
def own(clock: Clock, launch: Launch) -> Server:
    return launch()


@pytest.fixture(params=["running", "restarted"])
def step_back(request: pytest.FixtureRequest, clock: Clock, own: Server) -> StepBack:
    def step(ms: int = STEP_MS) -> None:
        if request.param == "restarted":
            own.kill()
        clock.step(-ms)
        if request.param == "restarted":
            own.start()
        with Connection(2, own.address) as connection:
            assert abs(connection.cellarInfo()["nowMs"] - clock.now()) < ms / 2

    return step


def test_writes_to_tables_keep_their_order(own: Server, step_back: StepBack) -> None:
    lifetime = {"_ttl": pack(10 * MINUTE_MS)}
    with Connection(2, own.address) as connection:
        table = Table.create(connection, {"name": "f", "maxVersions": 3}, {"name": "g", "timeToLive": 600})
        for row in ("put", "column deleted", "row deleted", "put again", "swapped", "freed", "appended"):
            table.put(row, {"f:a": "old"})
        table.put("expiring", {"f:a": "old", "g:a": "old"}, attributes=lifetime)
        table.increment("counted", "f:n")
        table.delete("put again")
    step_back()
    with open_table(own.address, table.name) as table:
        table.put("put", {"f:a": "new"})
        table.delete("column deleted", "f:a")
        table.delete("row deleted")
        table.put("put again", {"f:a": "new"})
        assert table.check_and_put("swapped", "f:a", "old", "new")
        assert table.check_and_delete("freed", "f:a", "old")
        assert table.check_and_put("freed", "f:a", "", "new")
        assert table.append("appended", "f:a", "er") == "older"
        assert table.increment("counted", "f:n") == 2
        for row in ("expiring", "new and expiring"):
            table.put(row, {"f:a": "new", "g:a": "new"}, attributes=lifetime)
        assert table.contents() == {
            **{row: {"f:a": "new"} for row in ("put", "put again", "swapped", "freed")},
            **{row: {"f:a": "new", "g:a": "new"} for row in ("expiring", "new and expiring")},
            "appended": {"f:a": "older"},
            "counted": {"f:n": pack(2)},
        }


@pytest.mark.parametrize("ms", [5 * MINUTE_MS, STEP_MS])
def test_a_token_applies_once(own: Server, step_back: StepBack, ms: int) -> None:
    timed, bare, later = token(), token(str(uuid.uuid4())), token(str(uuid.uuid4()))
    with open_table(own.address) as table:
        own.enable_tokens(table.name)
        assert [table.increment("r", "f:n", attributes=each) for each in (timed, bare)] == [1, 2]
    step_back(ms)
    with open_table(own.address, table.name) as table:
        if ms == STEP_MS and not hbase_url():
            with refused("TIOError", "TokenFromFuture"):
                table.increment("r", "f:n", attributes=timed)
        else:
            assert table.increment("r", "f:n", attributes=timed) == 1
        assert [table.increment("r", "f:n", attributes=each) for each in (bare, later, later)] == [2, 3, 3]
        assert table.get("r") == {"f:n": pack(3)}


def test_later_writes_to_keys_win(own: Server, step_back: StepBack, bucket: str) -> None:
    def write_all(text: str) -> None:
        with Riak(own.riak_http_port) as riak:
            Key(riak, "registers", bucket).update({"assign": text})
            Key(riak, "flags", bucket).update({"enable" if text == "old" else "disable": True})
            Key(riak, "maps", bucket).update({"update": {"r_register": text}})
            Key(riak, "counters", bucket).update({"increment": 1})
            Key(riak, "sets", bucket).update({"add": text, "remove": "new" if text == "old" else "old"})
            Key(riak, "registers", f"{bucket}-deleted").update({"assign": text})
            for name in ("kept", "deleted"):
                riak.put(f"/buckets/{bucket}/keys/{name}", text, {"x-riak-index-t_bin": text}).expect(204)
            riak.put(f"/buckets/{bucket}/props", {"props": {"n_val": 4 if text == "old" else 5}}).expect(204)

    write_all("old")
    with Riak(own.riak_http_port) as riak:
        Key(riak, "registers", f"{bucket}-deleted").delete()
        riak.delete(f"/buckets/{bucket}/keys/deleted").expect(204)
    step_back()
    write_all("new")
    with Riak(own.riak_http_port) as riak:
        values = [Key(riak, name, bucket).value() for name in ("registers", "flags", "maps", "counters", "sets")]
        assert values == ["new", False, {"r_register": "new"}, 2, ["new"]]
        assert Key(riak, "registers", f"{bucket}-deleted").value() == "new"
        assert [riak.get(f"/buckets/{bucket}/keys/{name}").body for name in ("kept", "deleted")] == [b"new", b"new"]
        assert riak.get(f"/buckets/{bucket}/index/t_bin/new").json() == {"keys": ["deleted", "kept"]}
        assert riak.get(f"/buckets/{bucket}/index/t_bin/old").json() == {"keys": []}
        assert riak.get(f"/buckets/{bucket}/props").json()["props"]["n_val"] == 5
