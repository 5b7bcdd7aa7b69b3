"""Each data directory in tests/samples, as support/sample.py once wrote it, opens whole. Never rewrite one."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.client import Connection, Json, Table, pack, refused, time_range, token
from support.clock import DAY_MS, MINUTE_MS, Clock, shifted_clock
from support.data_types import Key
from support.process import REPOSITORY, Server
from support.riak import Riak
from support.sample import FORGOTTEN, HALVES, LARGE_SIBLING, MEMBERS, START, WIDE, WINDOW_MS, use_tokens
from support.sites import Site

SAMPLES = REPOSITORY / "tests" / "samples"


@pytest.fixture(scope="module", params=["format-1"])
def sample(request: pytest.FixtureRequest) -> Path:
    return SAMPLES / request.param


@pytest.fixture(params=HALVES)
def half(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture
def held(sample: Path, half: str) -> Json:
    return json.loads((sample / "held.json").read_text())[half]


@pytest.fixture
def clock(tmp_path: Path) -> Iterator[Clock]:
    with shifted_clock(tmp_path) as shifted:
        shifted.set(START + 30 * MINUTE_MS)
        yield shifted


@pytest.fixture
def server(sample: Path, clock: Clock, tmp_path: Path) -> Iterator[Server]:
    shutil.copytree(sample / "data", tmp_path / "data")
    with Server(tmp_path, "--token-window", str(2 * WINDOW_MS // 1000)) as opened:
        yield opened


@pytest.fixture
def riak(server: Server) -> Iterator[Riak]:
    with Riak(server.riak_http_port) as connection:
        yield connection


def test_one_half_is_in_the_log_and_the_other_is_not(sample: Path) -> None:
    [log] = (path.read_bytes() for path in sample.glob("data/store/*.log"))
    for name in ("{}:cells", "{}:disabled", "{}_empty", "{}-hll", "{}-siblings", "{}-deleted"):
        assert name.format("logged").encode() in log
        assert name.format("filed").encode() not in log


def expect_schemas(connection: Connection, half: str) -> None:
    assert {half, f"{half}_empty"} <= set(connection.listNamespaces())
    assert connection.getNamespaceDescriptor(name=half)["configuration"] == {"owner": "us"}
    tables = {each["tableName"]["qualifier"]: each for each in connection.getTableDescriptorsByNamespace(name=half)}
    assert tables.keys() == {"cells", "disabled", "truncated", "altered"}
    assert tables["cells"]["attributes"]["note"] == "kept"
    brief, f, _, kept = tables["cells"]["columns"]
    assert (brief["maxVersions"], brief["minVersions"], brief["timeToLive"]) == (2, 1, DAY_MS // 1000)
    assert (f["maxVersions"], f["attributes"]["note"], f["configuration"]) == (3, "\x00\xff", {"a": "b"})
    assert kept["keepDeletedCells"] == "TRUE"
    regions = connection.getAllRegionLocations(table=f"{half}:cells")
    assert [region["regionInfo"].get("startKey", "") for region in regions] == ["", "m", "\xff"]

    assert tables["disabled"]["durability"] == "ASYNC_WAL"
    assert not connection.isTableEnabled(tableName=tables["disabled"]["tableName"])
    connection.enableTable(tableName=tables["disabled"]["tableName"])
    assert Table(connection, f"{half}:disabled").contents() == {"r": {"f:a": "v"}}
    assert Table(connection, f"{half}:truncated").contents() == {}
    connection.addColumnFamily(tableName=tables["altered"]["tableName"], column={"name": "g"})
    assert Table(connection, f"{half}:altered").get("r") == {"f:a": "1"}
    assert Table.create(connection).contents() == {}


def expect_cells(table: Table) -> None:
    assert table.contents() == {
        "\x00\xff": {"f:": "", "g:\x00\xff": "\x00\xff"},
        "client's time": {"f:a": "v"},
        "family's lifetime": {"brief:a": "newer"},
        "own lifetime": {"f:a": "v"},
        "server's time": {"f:a": "v"},
        "tokens": {"f:n": pack(7), "f:text": "once"},
        "versions": {"f:a": "4"},
        "wide": WIDE,
    }
    assert table.get("wide", "f:150") == {"f:150": WIDE["f:150"]}
    assert table.versions("versions") == [("f:a", str(at), at) for at in (4, 3, 2)]
    assert len(table.versions("family's lifetime")) == 2
    assert table.get("kept deleted", timeRange=time_range(0, 20)) == {"kept:a": "v"}


def expect_deletes(table: Table) -> None:
    survivors = {
        "DELETE_COLUMN": [("f:a", 11), ("f:a", 9), ("f:b", 11), ("f:b", 10), ("f:b", 9)],
        "DELETE_COLUMNS": [("f:a", 11), ("f:b", 11), ("f:b", 10), ("f:b", 9)],
        "DELETE_FAMILY": [("f:a", 11), ("f:b", 11)],
        "DELETE_FAMILY_VERSION": [("f:a", 11), ("f:a", 9), ("f:b", 11), ("f:b", 9)],
    }
    for row, expected in survivors.items():
        for timestamp in (9, 10, 11):
            table.put(row, {"f:a": "", "f:b": ""}, timestamp=timestamp)
        assert [(name, timestamp) for name, _, timestamp in table.versions(row)] == expected
    table.put("deleted until tomorrow", {"f:a": "v"})
    assert table.get("deleted until tomorrow") == {}


def expect_times(table: Table, clock: Clock) -> None:
    clock.set(START)
    for row, expected in (("server's time", "later"), ("client's time", "v")):
        table.put(row, {"f:a": "later"})
        assert table.get(row) == {"f:a": expected}
    clock.set(START + 2 * DAY_MS)
    assert table.get("own lifetime") == {}
    assert table.versions("family's lifetime") == [("brief:a", "newer", START)]


def test_tables_and_tokens(thrift2: Connection, riak: Riak, clock: Clock, half: str, held: Json) -> None:
    assert thrift2.getClusterId() == held["cluster"]
    table = Table(thrift2, f"{half}:cells")
    assert use_tokens(table, riak, half) == [7, "once", (False, 7), 105]
    assert Key(riak, "counters", half).value() == 105
    with refused("TIOError", "TokenExpired"):
        table.increment("r", "f:n", attributes=token(f"t1.{FORGOTTEN[half]}.another"))
    expect_schemas(thrift2, half)
    expect_cells(table)
    expect_deletes(table)
    expect_times(table, clock)


def expect_data_types(riak: Riak, half: str, held: Json) -> None:
    inner = {"n_counter": -2, "s_set": ["inner"]}
    values = {
        "counters": 105,
        "registers": "text",
        "flags": True,
        "sets": ["after the context", "from afar", *MEMBERS],
        "maps": {"n_counter": 1, "r_register": "text", "f_flag": True, "s_set": ["a"], "m_map": inner},
        f"{half}-gset": ["a", "b", "c"],
        f"{half}-hll": 3,
    }
    assert {name: Key(riak, name, half).value() for name in values} == values
    assert riak.get(f"/buckets/{half}/counters/old").body == b"3"
    Key(riak, "sets", f"{half}-deleted").get().expect(404)

    members, estimate = Key(riak, "sets", half), Key(riak, f"{half}-hll", half)
    members.update({"remove_all": values["sets"], "context": held["set"]})
    assert members.value() == ["after the context"]
    Key(riak, "registers", half).update({"assign": "unchanged since", "context": held["register"]})
    estimate.update({"add_all": ["c", "d"]})
    assert estimate.value() == 4


def expect_objects(riak: Riak, half: str, held: Json) -> None:
    plain = riak.get(f"/buckets/{half}/keys/plain")
    assert plain.json() == {"a": 1}
    assert (plain.headers.get_content_type(), plain.headers["X-Riak-Meta-Color"]) == ("application/json", "red")
    assert '</buckets/b/keys/k>; riaktag="next"' in plain.headers["Link"]
    assert riak.get(f"/buckets/{half}/index/n_int/-9/0").json() == {"keys": ["plain"]}
    assert sorted(riak.get(f"/buckets/{half}/keys?keys=true").json()["keys"]) == ["old", "plain"]
    assert riak.get(f"/buckets/{half}/props").json()["props"]["n_val"] == 4
    assert riak.get(f"/types/{half}-siblings/props").json()["props"]["n_val"] == 5

    root = f"/types/{half}-siblings/buckets/{half}"
    small, large, deleted = (riak.get(f"{root}/keys/k?vtag={tag}") for tag in siblings_of(riak, f"{root}/keys/k"))
    assert (small.body, large.body, deleted.status) == (b"small", LARGE_SIBLING, 404)
    terms = riak.get(f"{root}/index/t_bin/a/z?return_terms=true").json()
    assert terms == {"results": [{"large": "k"}, {"small": "k"}]}
    riak.put(f"{root}/keys/k", "resolved", x_riak_vclock=held["siblings"]).expect(204)
    assert riak.get(f"{root}/keys/k").expect(200).body == b"resolved"


def siblings_of(riak: Riak, path: str) -> list[str]:
    return riak.get(path).expect(300).body.decode().split()[1:]


def test_keys_and_the_site(server: Server, riak: Riak, half: str, held: Json) -> None:
    expect_data_types(riak, half, held)
    expect_objects(riak, half, held)
    status = Site("here", server).status()
    assert status["site"] == "here"
    assert "there" in [peer["name"] for peer in status["peers"]]
