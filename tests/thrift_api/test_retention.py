"""Which versions a family keeps, beyond the cases in the recordings."""

import time

import pytest

from support.client import Connection, Table, pack, time_range
from support.waiting import now_ms

HOUR_MS = 3_600_000


def put_versions(table: Table, name: str, *stamps: int) -> None:
    for stamp in stamps:
        table.put("r", {name: "v"}, timestamp=stamp)


def stamps(table: Table, name: str, **fields: object) -> list[int]:
    return [stamp for _, _, stamp in table.versions("r", name, **fields)]


def test_versions_pushed_out_stay_gone_when_the_cap_rises(thrift2: Connection) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 2})
    put_versions(table, "f:a", 20, 40, 10, 30)
    table.alter("f", maxVersions=10)
    assert stamps(table, "f:a") == [40, 30]


@pytest.mark.embedded_only("on HBase it depends on compaction")
def test_a_write_reclaims_the_hidden_versions_of_its_column(thrift2: Connection) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 3})
    put_versions(table, "f:a", 10, 20, 30)
    table.alter("f", maxVersions=1)
    put_versions(table, "f:a", 40)
    table.alter("f", maxVersions=3)
    assert stamps(table, "f:a") == [40]


def test_min_versions_outlive_the_ttl_until_newer_ones_come(thrift2: Connection) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 5, "minVersions": 2, "timeToLive": 3600})
    now = now_ms()
    put_versions(table, "f:a", 10, 20, 30)
    assert stamps(table, "f:a") == [30, 20]
    put_versions(table, "f:a", now)
    assert stamps(table, "f:a") == [now, 30]


@pytest.mark.embedded_only("on HBase it depends on compaction")
def test_a_kept_deleted_version_counts_towards_the_cap(thrift2: Connection) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 2, "keepDeletedCells": "TRUE"})
    put_versions(table, "f:a", 10, 20)
    table.delete("r", "f:a", timestamp=25)
    put_versions(table, "f:a", 30)
    assert stamps(table, "f:a") == [30]
    assert stamps(table, "f:a", timeRange=time_range(0, 25)) == [20]


@pytest.mark.embedded_only("on HBase it depends on compaction")
def test_min_versions_protect_deleted_cells_only_when_kept_for_good(thrift2: Connection) -> None:
    settings = {"maxVersions": 3, "minVersions": 1, "timeToLive": 3600}
    table = Table.create(thrift2, *({"name": kind, "keepDeletedCells": kind, **settings} for kind in ("TRUE", "TTL")))
    table.put("r", {"TRUE:a": "v", "TTL:a": "v"}, timestamp=10)
    table.delete("r", timestamp=20)
    assert table.get("r", timeRange=time_range(0, 20)) == {"TRUE:a": "v"}


def test_a_family_version_delete_hides_later_puts_at_that_timestamp_only(thrift2: Connection) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 3})
    table.delete("r", "f", deleteType="DELETE_FAMILY_VERSION", timestamp=20)
    put_versions(table, "f:a", 19, 20, 21)
    assert stamps(table, "f:a") == [21, 19]


def test_an_empty_column_list_deletes_the_row_up_to_its_timestamp(thrift2: Connection, table: Table) -> None:
    put_versions(table, "f:a", 10)
    put_versions(table, "g:a", 20)
    thrift2.deleteSingle(table=table.name, tdelete={"row": "r", "columns": [], "timestamp": 10})
    assert table.get("r") == {"g:a": "v"}


@pytest.mark.embedded_only("on HBase it depends on compaction")
def test_major_compaction_forgets_only_the_deletes_made_before_it(thrift1: Connection, table: Table) -> None:
    table.put("before", {"f:a": "deleted"}, timestamp=10)
    table.delete("before", timestamp=now_ms() + HOUR_MS)
    thrift1.majorCompact(tableNameOrRegionName=table.name)
    table.delete("after")
    table.put_rows({"before": {"f:b": "1"}, "after": {"f:b": "1"}}, timestamp=10)
    assert table.contents() == {"before": {"f:b": "1"}}


def test_increments_and_appends_inherit_a_cell_ttl_and_puts_do_not(table: Table) -> None:
    lifetime_ms = 2000
    table.put("r", {"f:n": pack(1), "f:s": "a", "f:p": "old"}, attributes={"_ttl": pack(lifetime_ms)})
    assert table.increment("r", "f:n") == 2
    assert table.append("r", "f:s", "b") == "ab"
    table.put("r", {"f:p": "new"})
    time.sleep(lifetime_ms / 1000 + 0.05)
    assert table.get("r") == {"f:p": "new"}
