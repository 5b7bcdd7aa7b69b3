"""Schema and cluster calls, beyond the recordings."""

import pytest

from support.client import CallError, Connection, Table, refused, unique_name
from support.process import Server
from support.waiting import in_parallel
from wire import load_schema


def test_region_info_of_a_missing_table_is_an_error(thrift1: Connection, table: Table) -> None:
    with refused("IOError", f"{table.name}x"):
        thrift1.getRegionInfo(row=f"{table.name}x,r,99999999999999")


def test_regions_of_a_disabled_table_are_listed(thrift2: Connection, table: Table) -> None:
    table.disable()
    [location] = thrift2.getAllRegionLocations(table=table.name)
    assert location["regionInfo"]["tableName"] == table.name


def test_the_slow_log_is_always_empty(thrift2: Connection) -> None:
    servers = [{"hostName": "one"}, {"hostName": "two", "port": 1}]
    assert thrift2.getSlowLogResponses(serverNames=servers, logQueryFilter={}) == []
    assert thrift2.clearSlowLogResponses(serverNames=servers) == [False, False]


@pytest.mark.parametrize("algorithm", load_schema(2)["enums"]["TCompressionAlgorithm"])
@pytest.mark.embedded_only("a cluster refuses the codecs that it lacks")
def test_every_compression_setting_is_kept(thrift1: Connection, thrift2: Connection, algorithm: str) -> None:
    table = Table.create(thrift2, {"name": "f", "compressionType": algorithm})
    assert thrift2.getTableDescriptor(table=table.table_name)["columns"][0]["compressionType"] == algorithm
    assert thrift1.getColumnDescriptors(tableName=table.name)["f:"]["compression"] == algorithm


@pytest.mark.parametrize(("preserve", "start_keys"), [(True, ["", "g", "p"]), (False, [""])])
def test_truncation_keeps_split_keys_on_request(thrift2: Connection, preserve: bool, start_keys: list[str]) -> None:
    table = Table(thrift2, unique_name())
    thrift2.createTable(desc={"tableName": table.table_name, "columns": [{"name": "f"}]}, splitKeys=["g", "p"])
    table.disable()
    thrift2.truncateTable(tableName=table.table_name, preserveSplits=preserve)
    assert [found["regionInfo"]["startKey"] for found in thrift2.getAllRegionLocations(table=table.name)] == start_keys


def test_dropping_a_table_leaves_its_neighbours(thrift2: Connection) -> None:
    before, dropped, truncated, after = tables = [Table.create(thrift2) for _ in range(4)]
    rows = {row: {"f:a": "1", "g:a": "2"} for row in ("\x00", "m", "\xff\xff")}
    for table in tables:
        table.put_rows(rows)
    dropped.drop()
    truncated.truncate()
    assert (before.contents(), truncated.contents(), after.contents()) == (rows, {}, rows)


def test_a_family_made_again_has_neither_the_old_cells_nor_the_old_deletes(thrift2: Connection, table: Table) -> None:
    table.put("kept", {"g:a": "old"})
    table.delete("deleted", "g:a")
    thrift2.deleteColumnFamily(tableName=table.table_name, column="g")
    thrift2.addColumnFamily(tableName=table.table_name, column={"name": "g"})
    table.put("deleted", {"g:a": "new"}, timestamp=10)
    assert table.contents() == {"deleted": {"g:a": "new"}}


def test_one_of_many_racing_creations_wins(server: Server) -> None:
    name = unique_name()

    def create(_: int) -> str:
        with Connection(1, server.address) as connection:
            try:
                connection.createTable(tableName=name, columnFamilies=[{"name": "f:"}])
            except CallError as error:
                return error.kind
        return "created"

    assert sorted(in_parallel(8, create)) == ["AlreadyExists"] * 7 + ["created"]


@pytest.mark.embedded_only("HBase adds its defaults")
def test_a_descriptors_attributes_are_those_that_were_set(thrift2: Connection) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 2})
    [family] = thrift2.getTableDescriptor(table=table.table_name)["columns"]
    assert family["attributes"] == {"VERSIONS": "2"}
    assert family["bloomnFilterType"] == "ROW"
