"""Cellar's answers to the scenarios that it need not pass as recorded. docs/compatibility.md lists each difference.

A patch maps step numbers, counted from 1, to the fields that change. A number past the last step adds a whole step.
"""

from typing import Any

Json = Any
Patch = dict[int, Json]

EXEMPT_TAGS = {"crash", "quirk", "internal", "lost-write"}
OUTCOME_FIELDS = {"result", "match", "throws", "message", "text", "canRetry"}
ROW, NOW = "${row}", "<now>"

IO_ERROR = {"throws": "IOError"}
ILLEGAL_ARGUMENT = {"throws": "IllegalArgument"}
TIO_ERROR = {"throws": "TIOError"}
DONE = {"result": None}
EMPTY_LIST: Json = {"result": []}
ANY_SCANNER = {"result": "<opaque>"}

Cell = tuple[str, str, int | str]


def row1(*cells: Cell, row: str = ROW) -> Json:
    """A Thrift 1 list of one row, from (column, value, timestamp)."""
    columns = {column: {"value": value, "timestamp": stamp} for column, value, stamp in cells}
    return {"result": [{"row": row, "columns": columns}]}


def row2(*cells: Cell, row: str | None = ROW) -> Json:
    """A Thrift 2 result, from (column, value, timestamp)."""
    values = []
    for column, value, stamp in cells:
        family, _, qualifier = column.partition(":")
        values.append({"family": family, "qualifier": qualifier, "value": value, "timestamp": stamp, "type": 4})
    return {"result": {**({"row": row} if row else {}), "columnValues": values, "stale": False, "partial": False}}


def counter(value: int) -> str:
    return value.to_bytes(8, "big").decode("latin-1")


def scanner_step(api: int, filter_string: str) -> Json:
    scan = {"filterString": filter_string}
    if api == 1:
        return {"api": 1, "call": "scannerOpenWithScan", "args": {"tableName": "${plain}", "scan": scan}}
    return {"api": 2, "call": "openScanner", "args": {"table": "${plain}", "tscan": scan}}


NO_ROW = row2(row=None)
FAMILY_F = (("f:", "e", 10), ("f:a", "1", 10), ("f:b", "2", 10))

DIFFERENT: dict[str, Patch] = {
    "t1-server-type": {1: {"result": "TWO"}},
    "t1-removed-call": {1: IO_ERROR},
    "t1-row-columns-overlap": {2: row1(*FAMILY_F), 4: row1(*FAMILY_F)},
    "t1-args-absent": {
        1: IO_ERROR,
        2: IO_ERROR,
        3: IO_ERROR,
        4: DONE,
        5: EMPTY_LIST,
        6: ILLEGAL_ARGUMENT,
        7: ANY_SCANNER,
    },
    "t1-put-bare-family": {1: ILLEGAL_ARGUMENT, 2: EMPTY_LIST, 3: ILLEGAL_ARGUMENT, 4: EMPTY_LIST},
    "t1-put-bare-family-batch": {1: ILLEGAL_ARGUMENT},
    "t1-bad-table-name": {1: IO_ERROR, 2: IO_ERROR, 3: IO_ERROR, 4: ILLEGAL_ARGUMENT, 5: ILLEGAL_ARGUMENT},
    "t1-read-negative-ts": dict.fromkeys((1, 2, 3), IO_ERROR),
    "t1-write-negative-ts": {1: ILLEGAL_ARGUMENT, 2: IO_ERROR, 3: IO_ERROR},
    "t1-mutate-rows-delete-then-put": {2: row1(("f:a", "new", NOW)), 4: row1(("f:a", "new", NOW), row="${row}b")},
    "t1-mutate-not-atomic": {3: row1(*FAMILY_F, ("g:a", "3", 10))},
    "t1-increment-bare-family": {1: DONE, 2: row1(("f:", counter(3), NOW))},
    "t1-append-nothing": {1: IO_ERROR},
    "t1-append-malformed": {1: IO_ERROR, 2: IO_ERROR},
    "t1-check-put-is-delete": {3: EMPTY_LIST},
    "t1-check-put-bare-family": {1: ILLEGAL_ARGUMENT, 2: ILLEGAL_ARGUMENT},
    "t1-scanner-negative-rows": {3: ILLEGAL_ARGUMENT},
    "t1-scanner-lazy": {3: EMPTY_LIST},
    "t1-scanner-open-absent-start": {1: ANY_SCANNER},
    "t1-scan-filter-bad": {1: IO_ERROR, 2: IO_ERROR},
    "t1-scan-filter-empty": {2: IO_ERROR, 3: scanner_step(2, "") | TIO_ERROR},
    "t2-get-columns-overlap": {2: row2(*FAMILY_F)},
    "t2-get-time-range-bad": dict.fromkeys(range(1, 6), TIO_ERROR),
    "t2-get-store-limit-zero": {2: NO_ROW},
    "t2-get-existence-only": {2: row2(), 3: NO_ROW, 4: {"result": [row2()["result"]]}},
    "t2-get-filter-bad": {1: TIO_ERROR, 2: TIO_ERROR},
    "t2-put-negative-timestamp": {1: TIO_ERROR},
    "t2-row-too-long": dict.fromkeys((1, 2, 3), TIO_ERROR),
    "t2-delete-empty-columns": {
        3: row2(*((column, f"v{stamp}", stamp) for column in ("f:a", "f:b", "g:a") for stamp in (20, 10)))
    },
    "t2-delete-timestamp-ignored": {5: row2(("f:a", "v20", 20), ("f:b", "v20", 20), ("g:a", "v20", 20))},
    "t2-delete-family-twice": {3: NO_ROW},
    "t2-delete-malformed": dict.fromkeys((1, 2, 3), TIO_ERROR),
    "t2-increment-column-twice": dict.fromkeys((2, 3), row2(("f:n", counter(111), NOW))),
    "t2-increment-nothing": {1: TIO_ERROR, 2: TIO_ERROR},
    "t2-append-column-twice": dict.fromkeys((2, 3), row2(("f:a", "012", NOW))),
    "t2-mutate-row-delete-newest": dict.fromkeys((3, 4), row2(("f:a", "v30", 30))),
    "t2-mutate-row-nothing": {1: TIO_ERROR},
    "t2-scan-negative-rows": {2: TIO_ERROR},
    "t2-scan-versions-zero": {2: TIO_ERROR},
    "t2-create-malformed": dict.fromkeys(range(1, 7), TIO_ERROR),
    "t2-create-splits-bad": {1: TIO_ERROR, 2: TIO_ERROR},
    "t2-list-descriptors-empty": {2: EMPTY_LIST},
    "t2-list-system-tables": {1: EMPTY_LIST},
    "model-versions-excess-time-range": {
        2: NO_ROW,
        3: NO_ROW,
        4: {"result": [{"value": "v40", "timestamp": 40}, {"value": "v30", "timestamp": 30}]},
    },
    "model-versions-excess-one": {3: EMPTY_LIST, 4: NO_ROW},
    "model-versions-resurface-one": {4: NO_ROW},
    "model-future-check-mutate": {5: row2(("f:a", "new", "${now+3600000}"))},
    "model-min-versions-named-column": {4: row2(*(("min:a", f"n{n}", f"${{now-{n}000}}") for n in (1, 2, 3)))},
    "model-min-versions-time-range": {2: NO_ROW},
    "model-cell-ttl-uncovers-one": {3: NO_ROW},
    "model-major-compact-is-minor": {6: {"wait_ms": 0}, 7: row2(("f:a", "1", 10), row="r")},
}

# Exempt, but the recorded answer is also the sensible one.
AS_RECORDED = {
    "t1-disabled-regions",
    "t1-region-info",
    "t1-scanner-after-error",
    "t1-scanner-snapshot",
    "t2-slow-log",
    "model-alter-versions-back",
    "model-compaction-drops-markers",
    "model-flush-keeps-markers",
    "model-future-delete",
    "model-future-delete-counter",
}

# The cluster decides these, so a gateway answers as recorded.
AS_RECORDED_ON_HBASE = {
    "t1-scanner-lazy",
    "model-versions-excess-time-range",
    "model-versions-excess-one",
    "model-versions-resurface-one",
    "model-min-versions-named-column",
    "model-min-versions-time-range",
    "model-cell-ttl-uncovers-one",
}


def is_exempt(scenario: Json) -> bool:
    """Whether Cellar may depart from this recording."""
    name, tags = scenario["name"], set(scenario.get("tags", []))
    if "pre-compaction" in tags and not name.startswith("model-mask-"):
        return True
    return bool(tags & EXEMPT_TAGS) or name == "t1-server-type"


def for_cellar(scenario: Json, on_hbase: bool = False) -> Json:
    """The scenario with Cellar's answers in it."""
    if on_hbase and scenario["name"] in AS_RECORDED_ON_HBASE:
        return scenario
    steps = dict(enumerate(scenario["steps"], 1))
    for number, changes in DIFFERENT.get(scenario["name"], {}).items():
        replaced = OUTCOME_FIELDS if changes.keys() & OUTCOME_FIELDS else set()
        steps[number] = {key: value for key, value in steps.get(number, {}).items() if key not in replaced} | changes
    return {**scenario, "steps": list(steps.values())}
