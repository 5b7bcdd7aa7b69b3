"""The same random calls get the same answers from both engines."""

import pytest

from support.client import CallError, Connection, Json, Table
from support.java_client import JavaClient
from support.process import Launch
from support.random_calls import SPLITS, DatedCalls, RandomCalls, UndatedCalls

CALLS = 1500


def answer(table: Table, call: str, args: Json, with_timestamps: bool) -> Json:
    def comparable(value: Json) -> Json:
        if isinstance(value, list):
            return list(map(comparable, value))
        if isinstance(value, dict):
            return {name: comparable(part) for name, part in value.items() if with_timestamps or name != "timestamp"}
        return value

    try:
        return comparable(getattr(table.connection, call)(table=table.name, **args))
    except CallError as error:
        return error.kind


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [DatedCalls, UndatedCalls])
def test_both_engines_answer_alike(
    kind: type[RandomCalls], seed: int, java: JavaClient, thrift2: Connection, launch: Launch
) -> None:
    calls = kind(seed)
    # Made by Java, so that the families have HBase's defaults whatever Cellar gives its own.
    hbase = Table(thrift2, java.create(calls.versions, SPLITS))
    # Two files for each family are too few to start a compaction.
    upheavals = {CALLS // 3: lambda: java.flush(hbase.name), 2 * CALLS // 3: lambda: java.move(hbase.name, SPLITS[0])}
    answers = []
    with Connection(2, launch(embedded=True).address) as connection:
        embedded = Table.create(connection, *({"name": name, "maxVersions": n} for name, n in calls.versions.items()))
        for number in range(CALLS):
            if number in upheavals:
                upheavals[number]()
            for call, args in calls.next():
                on_hbase, expected = (answer(table, call, args, calls.is_dated) for table in (hbase, embedded))
                assert on_hbase == expected, f"step {number}: {call} {args}"
                answers.append((call, expected))

    scans = [rows for call, rows in answers if call == "getScannerResults"]
    assert sum(isinstance(rows, list) and rows != [] for rows in scans) > len(scans) / 3, "too few scans found a row"
