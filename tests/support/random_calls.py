"""Seeded Thrift 2 calls on a few rows and columns, whose answers depend on neither compaction nor the clock."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar

from support.client import MAX_I32, Json, column, pack, tdelete, time_range

Call = tuple[str, Json]

ROWS = ["\x00", "a", "a\x00", "aa", "ab", "b", "b,1", "ba", "c", "ca", "d", "\xff", "\xff\xff"]
SPLITS = ["aa", "b,", "c"]
BOUNDS = [*ROWS, "", "b,", "e"]
FAMILIES = ["f", "g"]
QUALIFIERS = ["", "a", "ab", "b", "n", "\xff"]
VALUES = ["", "a", "Ab", "abc", "b", "it's", "\xc3\xa9", "\xff", pack(1), pack(-7)]
OPERATORS = ["<", "<=", "=", "!=", ">=", ">"]
CONDITIONS = ["LESS", "LESS_OR_EQUAL", "EQUAL", "NOT_EQUAL", "GREATER_OR_EQUAL", "GREATER"]
PATTERNS = ["^a", "b$", "a.", "^[a-c]+$", "A|,", "^$"]


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class RandomCalls(ABC):
    is_dated: ClassVar[bool]
    versions: ClassVar[Mapping[str, int]]

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.choose = self.rng.choice

    @abstractmethod
    def write(self, row: str) -> Call: ...

    def next(self) -> list[Call]:
        """A read, or a write and then a read of its row, so that a fault shows at the step that made it."""
        if self.chance(0.5):
            return [self.read()]
        row = self.choose(ROWS)
        return [self.write(row), ("get", {"tget": {"row": row, "maxVersions": MAX_I32}})]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def some(self, make: Callable[[], Json], most: int = 3) -> list[Json]:
        return [make() for _ in range(self.rng.randint(1, most))]

    def sometimes(self, probability: float, **fields: Json) -> Json:
        return {name: value for name, value in fields.items() if self.chance(probability)}

    def column(self) -> Json:
        return column(f"{self.choose(FAMILIES)}:{self.choose(QUALIFIERS)}")

    def cell(self) -> Json:
        return self.column() | {"value": self.choose(VALUES)}

    def check(self, row: str) -> Json:
        """A random value would hardly ever be the stored one, unlike the empty one that stands for none."""
        return {"row": row, **self.cell(), **self.sometimes(0.6, value="")}

    def read(self) -> Call:
        if self.chance(0.6):
            return "getScannerResults", {"tscan": self.scan(), "numRows": self.choose([1, 4, 1000, 1000])}
        if self.chance(0.6):
            return self.choose(["get", "get", "exists"]), {"tget": self.get()}
        return self.choose(["getMultiple", "existsAll"]), {"tgets": self.some(self.get, 5)}

    def selection(self) -> Json:
        columns = self.some(lambda: column(self.choose(FAMILIES)) if self.chance(0.3) else self.column(), 4)
        return self.sometimes(0.3, columns=columns) | self.sometimes(0.6, filterString=self.filter())

    def get(self) -> Json:
        window = self.sometimes(0.1, storeLimit=self.rng.randint(1, 3), storeOffset=self.rng.randint(1, 2))
        return {"row": self.choose(ROWS), **self.selection(), **window}

    def scan(self) -> Json:
        is_reversed = self.chance(0.4)
        start, stop = sorted([self.choose(BOUNDS), self.choose(BOUNDS)], reverse=is_reversed)
        small = {name: self.rng.randint(1, 4) for name in ["caching", "limit", "batchSize"]}
        bounds = self.sometimes(0.4, startRow=start, stopRow=stop)
        return {"reversed": is_reversed, **bounds, **self.selection(), **self.sometimes(0.1, **small)}

    def filter(self, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.55):
            return self.choose(self.simple_filters())
        if self.chance(0.25):
            return f"{self.choose(['SKIP', 'WHILE'])} ({self.filter(depth - 1)})"
        return f"({self.filter(depth - 1)} {self.choose(['AND', 'OR'])} {self.filter(depth - 1)})"

    def test(self, subjects: list[str]) -> str:
        kind = self.choose(["binary", "binary", "binaryprefix", "substring", "regexstring"])
        operand = self.choose(PATTERNS if kind == "regexstring" else subjects)
        operator = self.choose(OPERATORS if kind.startswith("binary") else ["=", "!="])
        return f"{operator}, {quoted(f'{kind}:{operand}')}"

    def flag(self) -> str:
        return self.choose(["true", "false"])

    def quoted_column(self) -> str:
        return ", ".join(map(quoted, self.column().values()))

    def simple_filters(self) -> list[str]:
        low, high = map(quoted, sorted(self.rng.sample(QUALIFIERS, 2)))
        row, count = quoted(self.choose(ROWS)), self.rng.randint(1, 4)
        tested_column = f"{self.quoted_column()}, {self.test(VALUES)}"
        return [
            f"RowFilter({self.test(ROWS)})",
            f"FamilyFilter({self.test(FAMILIES)})",
            f"QualifierFilter({self.test(QUALIFIERS)})",
            f"ValueFilter({self.test(VALUES)})",
            f"PrefixFilter({row})",
            f"InclusiveStopFilter({row})",
            f"PageFilter({count})",
            f"ColumnPrefixFilter({low})",
            f"MultipleColumnPrefixFilter({low}, {high})",
            f"ColumnRangeFilter({low}, {self.flag()}, {high}, {self.flag()})",
            f"ColumnValueFilter({tested_column})",
            "FirstKeyOnlyFilter()",
            f"ColumnPaginationFilter({count}, {self.rng.randrange(3)})",
            f"ColumnCountGetFilter({count})",
            f"KeyOnlyFilter({self.flag()})",
            f"SingleColumnValueFilter({tested_column}, {self.flag()}, {self.flag()})",
            f"SingleColumnValueExcludeFilter({tested_column}, {self.flag()}, {self.flag()})",
        ]


class DatedCalls(RandomCalls):
    """Every write names its timestamps, and no family ever has more versions than it keeps."""

    is_dated = True
    versions: ClassVar[Mapping[str, int]] = dict.fromkeys(FAMILIES, 1000)
    _steps = 0

    def timestamp(self) -> int:
        # Drifts upwards, or the deletes would soon hide every put.
        return self._steps // 20 + self.rng.randint(1, 12)

    def put(self, row: str) -> Json:
        return {"row": row, "columnValues": self.some(lambda: self.cell() | {"timestamp": self.timestamp()}, 5)}

    def delete(self, row: str) -> Json:
        kind = self.choose(["row", "DELETE_COLUMN", "DELETE_COLUMNS", "DELETE_FAMILY", "DELETE_FAMILY_VERSION"])
        if kind == "row":
            return tdelete(row, timestamp=self.timestamp())
        target = column(self.choose(FAMILIES)) if "FAMILY" in kind else self.column()
        return {"row": row, "columns": [target | {"timestamp": self.timestamp()}], "deleteType": kind}

    def write(self, row: str) -> Call:
        self._steps += 1
        mutations = {"row": row, "mutations": [{"put": self.put(row)}, {"deleteSingle": self.delete(row)}]}
        return self.choose(
            [
                ("put", {"tput": self.put(row)}),
                ("putMultiple", {"tputs": [self.put(row), *self.some(lambda: self.put(self.choose(ROWS)))]}),
                ("deleteSingle", {"tdelete": self.delete(row)}),
                ("mutateRow", {"trowMutations": mutations}),
                ("checkAndPut", self.check(row) | {"tput": self.put(row)}),
            ]
        )

    def selection(self) -> Json:
        span = time_range(self.rng.randrange(first := self.timestamp()), first + self.rng.randrange(6))
        versions = self.sometimes(0.6, maxVersions=self.choose([2, 3, MAX_I32]))
        return super().selection() | versions | self.sometimes(0.2, timeRange=span)

    def simple_filters(self) -> list[str]:
        return [
            *super().simple_filters(),
            f"TimestampsFilter({', '.join(map(str, self.some(self.timestamp)))})",
            f"DependentColumnFilter({self.quoted_column()}, {self.flag()})",
        ]


class UndatedCalls(RandomCalls):
    """No write names a timestamp, so only their order counts. Nothing deletes just a column's newest version."""

    is_dated = False
    versions: ClassVar[Mapping[str, int]] = dict.fromkeys(FAMILIES, 1)

    def put(self, row: str) -> Json:
        return {"row": row, "columnValues": self.some(self.cell, 5)}

    def delete(self, row: str) -> Json:
        family = tdelete(row, self.choose(FAMILIES), deleteType="DELETE_FAMILY")
        columns = {"row": row, "columns": self.some(self.column)}
        return self.choose([tdelete(row), family, columns, columns])

    def mutation(self, row: str) -> Json:
        return {"put": self.put(row)} if self.chance(0.6) else {"deleteSingle": self.delete(row)}

    def write(self, row: str) -> Call:
        mutations = {"row": row, "mutations": self.some(lambda: self.mutation(row), 4)}
        rows = [row, *self.some(lambda: self.choose(ROWS))]
        addition = column(f"{self.choose(FAMILIES)}:n") | {"amount": self.rng.randint(-5, 5)}
        return self.choose(
            [
                ("put", {"tput": self.put(row)}),
                ("putMultiple", {"tputs": list(map(self.put, rows))}),
                ("deleteSingle", {"tdelete": self.delete(row)}),
                ("deleteMultiple", {"tdeletes": list(map(self.delete, rows[:2]))}),
                ("mutateRow", {"trowMutations": mutations}),
                ("increment", {"tincrement": {"row": row, "columns": [addition] * self.rng.randint(1, 2)}}),
                ("cellarIncrementWithin", {"increment": {"row": row, **addition, "minimum": -3}}),
                ("append", {"tappend": {"row": row, "columns": self.some(self.cell)}}),
                ("checkAndPut", self.check(row) | {"tput": self.put(row)}),
                ("checkAndDelete", self.check(row) | {"tdelete": self.delete(row)}),
                ("checkAndMutate", self.check(row) | {"compareOp": self.choose(CONDITIONS), "rowMutations": mutations}),
            ]
        )
