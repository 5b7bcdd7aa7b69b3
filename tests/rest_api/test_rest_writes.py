"""Checks and deletes, where HBase's gateway does more or less than it was asked."""

import pytest

from support.client import Connection, Table, pack, unpack
from support.process import Server
from support.rest import RAW, Rest, cell_set
from support.waiting import in_parallel

EVERY_TIME = [40, 30, 20, 10]


@pytest.fixture
def versioned(thrift2: Connection) -> Table:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 10})
    for timestamp in EVERY_TIME:
        table.put("r", {"f:q": "v"}, timestamp=timestamp)
    return table


def times_of(table: Table) -> list[int]:
    return [timestamp for _, _, timestamp in table.versions("r")]


@pytest.mark.parametrize(
    ("rest_of_path", "status", "left"),
    [
        ("f:q/0,30", 200, [40, 30]),
        ("/0,31", 200, [40]),
        ("f:q/20,21", 200, [40, 30, 10]),
        ("f/30,31", 200, [40, 20, 10]),
        ("f:q/20,20", 200, EVERY_TIME),
        ("f:q/15,35", 400, EVERY_TIME),
        ("/20,21", 400, EVERY_TIME),
        ("f:q/30,0", 400, EVERY_TIME),
        ("f:q/-1", 400, EVERY_TIME),
    ],
)
def test_a_delete_removes_its_time_range_or_nothing(
    rest: Rest, versioned: Table, rest_of_path: str, status: int, left: list[int]
) -> None:
    rest.send("DELETE", f"/{versioned.name}/r/{rest_of_path}").expect(status)
    assert times_of(versioned) == left


def test_a_delete_to_the_end_of_time_does_not_cover_later_writes(rest: Rest, versioned: Table) -> None:
    rest.send("DELETE", f"/{versioned.name}/r/f:q/0,{2**63 - 1}").expect(200)
    versioned.put("r", {"f:q": "later"})
    assert [value for _, value, _ in versioned.versions("r")] == ["later"]


@pytest.mark.parametrize("columns", ["f:q", "f", ""])
def test_a_delete_to_the_end_of_time_removes_future_cells(rest: Rest, versioned: Table, columns: str) -> None:
    for timestamp in (2**50, 2**62):
        versioned.put("r", {"f:q": "future"}, timestamp=timestamp)
    rest.send("DELETE", f"/{versioned.name}/r/{columns}/0,{2**63 - 1}").expect(200)
    versioned.put("r", {"f:q": "later"})
    assert [value for _, value, _ in versioned.versions("r")] == ["later"]


def test_a_checked_delete_keeps_to_its_time(rest: Rest, versioned: Table) -> None:
    path = f"/{versioned.name}/r/f:q"
    rest.put(f"{path}/10?check=delete", cell_set((b"r", b"f:q", b"v"))).expect(200)
    assert times_of(versioned) == [40, 30, 20]
    rest.put(f"{path}?check=delete", b"v", content_type=RAW, x_timestamp="30").expect(200)
    assert times_of(versioned) == [40]


@pytest.mark.parametrize("method", ["PUT", "POST", "DELETE"])
@pytest.mark.parametrize("query", ["check=", "check", "Check=put", "filter=KeyOnlyFilter()"])
def test_a_mistaken_parameter_changes_nothing(rest: Rest, table: Table, method: str, query: str) -> None:
    table.put("r", {"f:q": "old"})
    swap = cell_set((b"r", b"f:q", b"new"), (b"r", b"f:q", b"other"))
    rest.send(method, f"/{table.name}/r?{query}", swap).expect(400, query.partition("=")[0])
    assert table.get("r") == {"f:q": "old"}


def test_a_check_is_never_ignored(rest: Rest, table: Table) -> None:
    table.put("r", {"f:q": "old"})
    path = f"/{table.name}/r/f:q"
    rest.send("DELETE", f"{path}?check=delete").expect(400, "check")
    rest.put(f"{path}?check=put", b"new", content_type=RAW).expect(400, "check=put")
    rest.put(f"{path}?check=&check=put", b"new", content_type=RAW).expect(400, "check")
    rest.put(f"{path}?check=delete", b"other", content_type=RAW).expect(304)
    assert rest.put(f"{path}?check=append&rr=true", b"er", content_type=RAW, accept="*/*").body == b"older"
    rest.put(f"{path}?check=delete", b"older", content_type=RAW).expect(200)
    assert table.contents() == {}


def test_an_increment_returns_the_new_value(rest: Rest, table: Table) -> None:
    table.put("r", {"f:n": pack(40)})
    path, body = f"/{table.name}/r?check=increment&rr=true", cell_set((b"r", b"f:n", b"2"))
    rest.put(path, body, accept="text/html").expect(406)
    assert rest.put(path, body).cells() == [(b"r", b"f:n", (42).to_bytes(8))]


def test_a_write_to_a_range_of_rows_is_refused(rest: Rest, table: Table) -> None:
    rest.put(f"/{table.name}/a,b/f:q", b"v", content_type=RAW).expect(400, "%2C")
    rest.put(f"/{table.name}/a*/f:q", b"v", content_type=RAW).expect(400, "%2A")
    assert table.contents() == {}


def test_racing_checks_lose_no_update(server: Server, table: Table) -> None:
    def count(_: int) -> int:
        won = 0
        with Rest(server.rest_port) as rest:
            for _attempt in range(50):
                old = rest.get(f"/{table.name}/r/f:q", accept=RAW).body
                swap = cell_set((b"r", b"f:q", b"%d" % (int(old) + 1)), (b"r", b"f:q", old))
                won += rest.put(f"/{table.name}/r?check=put", swap).status == 200
                rest.put(f"/{table.name}/r/f:n?check=increment", b"1", content_type=RAW).expect(200)
        return won

    table.put("r", {"f:q": "0"})
    wins = sum(in_parallel(4, count))
    values = table.get("r")
    assert (int(values["f:q"]), unpack(values["f:n"])) == (wins, 200)
