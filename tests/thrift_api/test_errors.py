"""Mistakes that the recordings leave out, mostly because HBase stalls on them or ignores them."""

import pytest

from support.client import Connection, Json, Table, column, refused, tdelete, time_range, tput, unique_name

GOOD_PUT = tput("good", {"f:a": "1"})


def test_a_visibility_label_on_a_write_is_refused(table: Table) -> None:
    label = {"expression": "secret"}
    with refused("TIOError", "isibility"):
        table.put("r", {"f:a": "1"}, cellVisibility=label)
    with refused("TIOError", "isibility"):
        table.increment("r", "f:n", cellVisibility=label)
    with refused("TIOError", "isibility"):
        table.append("r", "f:s", "x", cellVisibility=label)
    assert table.contents() == {}


@pytest.mark.parametrize("label", [{}, {"expression": ""}])
def test_an_empty_visibility_label_is_accepted(table: Table, label: Json) -> None:
    table.put("r", {"f:a": "1"}, cellVisibility=label)
    assert table.get("r") == {"f:a": "1"}


@pytest.mark.parametrize(
    "bad",
    [
        pytest.param(tput("r", {}), id="no-cells"),
        pytest.param(tput("", {"f:a": "1"}), id="empty-row"),
        pytest.param({"row": "r", "columnValues": [column("f:a") | {"value": "1", "timestamp": -1}]}, id="timestamp"),
        pytest.param(tput("r", {"f:a": "1"}, attributes={"_ttl": "\x01"}), id="short-ttl"),
    ],
)
def test_a_malformed_put_fails_its_whole_batch(thrift2: Connection, table: Table, bad: Json) -> None:
    with refused("TIOError"):
        thrift2.put(table=table.name, tput=bad)
    with refused("TIOError"):
        thrift2.putMultiple(table=table.name, tputs=[GOOD_PUT, bad])
    assert table.contents() == {}


@pytest.mark.parametrize("operator", ["NO_OP", 99])
@pytest.mark.parametrize("checked", ["f:stored", "f:missing"])
def test_a_condition_needs_a_real_operator(thrift2: Connection, table: Table, operator: Json, checked: str) -> None:
    table.put("r", {"f:stored": "1"})
    mutations = {"row": "r", "mutations": [{"deleteSingle": tdelete("r")}]}
    with refused("TIOError"):
        thrift2.checkAndMutate(
            table=table.name, row="r", **column(checked), compareOp=operator, value="1", rowMutations=mutations
        )
    assert table.get("r") == {"f:stored": "1"}


def test_a_mutation_must_be_a_put_or_a_delete(thrift2: Connection, table: Table) -> None:
    with refused("TIOError"):
        thrift2.mutateRow(table=table.name, trowMutations={"row": "good", "mutations": [{"put": GOOD_PUT}, {}]})
    assert table.contents() == {}


def test_batches_on_a_disabled_table_fail(thrift1: Connection, thrift2: Connection, table: Table) -> None:
    table.disable()
    with refused("TIOError", "TableNotEnabledException", table.name):
        thrift2.putMultiple(table=table.name, tputs=[GOOD_PUT])
    with refused("IOError", "TableNotEnabledException", table.name):
        thrift1.mutateRows(tableName=table.name, rowBatches=[{"row": "r", "mutations": [{"column": "f:a"}]}])


def test_an_increment_needs_a_row(thrift1: Connection, table: Table) -> None:
    with refused("IllegalArgument"):
        thrift1.atomicIncrement(tableName=table.name, row="", column="f:n", value=1)


def test_errors_name_the_table_or_family(thrift2: Connection, table: Table) -> None:
    with refused("TIOError", "TableNotFoundException", "nowhere"):
        Table(thrift2, "nowhere").get("r")
    with refused("TIOError", "NoSuchColumnFamilyException", "stranger", table.name):
        table.put("r", {"stranger:a": "1"})


def test_a_message_stays_one_line_of_text_whatever_bytes_it_quotes(thrift2: Connection, table: Table) -> None:
    awkward = "a\r\n\x00\xff"
    with refused("TIOError"):
        Table(thrift2, awkward).get("r")
    with refused("TIOError"):
        table.get("r", awkward)
    with refused("TIOError"):
        thrift2.mutateRow(table=table.name, trowMutations={"row": awkward, "mutations": [{"put": GOOD_PUT}]})
    with refused("TIOError"):
        thrift2.getNamespaceDescriptor(name="a\nb")
    with refused("TIOError"):
        thrift2.getTableNamesByPattern(regex="(\n", includeSysTables=False)


@pytest.mark.parametrize(
    "scan",
    [
        {"maxVersions": -1},
        {"timeRange": time_range(-1, 10)},
        {"timeRange": time_range(20, 10)},
        {"colFamTimeRangeMap": {"f": time_range(20, 10)}},
    ],
)
def test_a_malformed_scan_fails_at_open(table: Table, scan: Json) -> None:
    with refused("TIOError"):
        table.open_scanner(**scan)


def test_a_negative_row_count_does_not_move_the_scanner(table: Table) -> None:
    table.put("r", {"f:a": "1"})
    scanner = table.open_scanner()
    with refused("TIOError"):
        table.fetch(scanner, -1)
    assert len(table.fetch(scanner, 1)) == 1


@pytest.mark.parametrize("name", ["", "a-b", "a.b", "a:b", "a b"])
def test_an_illegal_namespace_name_is_refused(thrift2: Connection, name: str) -> None:
    with refused("TIOError"):
        thrift2.createNamespace(namespaceDesc={"name": name})
    assert name not in thrift2.listNamespaces()


def test_the_built_in_namespaces_are_reserved(thrift2: Connection) -> None:
    for name in ("default", "hbase"):
        with refused("TIOError", name):
            thrift2.createNamespace(namespaceDesc={"name": name})
        with refused("TIOError", name):
            thrift2.deleteNamespace(name=name)
    with refused("TIOError", "hbase"):
        thrift2.createTable(desc={"tableName": {"ns": "hbase", "qualifier": unique_name()}, "columns": [{"name": "f"}]})
    assert thrift2.getTableNamesByNamespace(name="hbase") == []


def test_what_hbase_overlooks_is_refused(table: Table) -> None:
    with refused("TIOError", "TableNotFound"):
        table.connection.getMultiple(table=unique_name(), tgets=[])
    with refused("TIOError", "durability"):
        table.put("r", {"f:a": "1"}, durability=9)
    with refused("TIOError", "_ttl"):
        table.put("r", {"f:a": "1"}, attributes={"_ttl": "\1" * 9})
    with refused("TIOError", "pattern"):
        table.connection.getTableNamesByPattern(regex="(?=a).*", includeSysTables=False)
    assert table.contents() == {}


def test_an_absent_thrift1_timestamp_is_zero(thrift1: Connection, table: Table) -> None:
    table.put("r", {"f:a": "1"})
    thrift1.deleteAllRowTs(tableName=table.name, row="r")
    assert table.get("r") == {"f:a": "1"}
    assert thrift1.getRowTs(tableName=table.name, row="r") == []
