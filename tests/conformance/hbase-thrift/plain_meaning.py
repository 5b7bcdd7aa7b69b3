"""The "Plain meaning" of filters.md, a whole row at a time. It gives Cellar's answers where HBase's are quirks."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Any, NamedTuple

Json = Any

TOKEN = re.compile(r"\s*('(?:[^']|'')*'|\w+|[<>!]?=|\S)")
OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Cell(NamedTuple):
    row: str
    family: str
    qualifier: str
    timestamp: int
    value: str


@dataclass
class Node:
    name: str
    arguments: list[Any]
    stopped: bool = False


def parse(text: str) -> Node:
    """Needs a well-formed string."""
    tokens = TOKEN.findall(text)

    def take(token: str) -> bool:
        return tokens[:1] == [token] and bool(tokens.pop(0))

    def chain(keyword: str, member: Callable[[], Node]) -> Node:
        members = [member()]
        while take(keyword):
            members.append(member())
        return Node(keyword, members)

    def expression() -> Node:
        return chain("OR", lambda: chain("AND", unary))

    def unary() -> Node:
        name = tokens.pop(0)
        if name in ("SKIP", "WHILE"):
            return Node(name, [unary()])
        node = expression() if name == "(" else Node(name.removesuffix("Filter"), [])
        while not take(")"):
            if (token := tokens.pop(0)) not in "(,":
                node.arguments.append(literal(token))
        return node

    return expression()


def literal(token: str) -> Any:
    if token.startswith("'"):
        return token[1:-1].replace("''", "'")
    return int(token) if token.isdigit() else {"true": True, "false": False}.get(token.lower(), token)


def passes(subject: str, op: str, comparator: str) -> bool:
    kind, _, operand = comparator.partition(":")
    if kind.startswith("binary"):
        return bool(OPERATORS[op](subject[: len(operand)] if kind == "binaryprefix" else subject, operand))
    subject, operand = (text.encode("latin-1").decode(errors="replace") for text in (subject, operand))
    if kind == "substring":
        return (operand.lower() in subject.lower()) == (op == "=")
    flags = re.ASCII | re.DOTALL | (re.IGNORECASE if kind == "regexstringnocase" else 0)
    return bool(re.search(operand, subject, flags)) == (op == "=")


def in_range(cell: Cell, low: str, with_low: bool, high: str, with_high: bool) -> bool:
    above = not low or cell.qualifier > low or (with_low and cell.qualifier == low)
    return above and (not high or cell.qualifier < high or (with_high and cell.qualifier == high))


def has_prefix(cell: Cell, *prefixes: str) -> bool:
    return cell.qualifier.startswith(prefixes or "")


def has_timestamp(cell: Cell, *timestamps: int) -> bool:
    return cell.timestamp in timestamps


CELL_TESTS: dict[str, Callable[..., bool]] = {
    "Row": lambda cell, op, text: passes(cell.row, op, text),
    "Family": lambda cell, op, text: passes(cell.family, op, text),
    "Qualifier": lambda cell, op, text: passes(cell.qualifier, op, text),
    "Value": lambda cell, op, text: passes(cell.value, op, text),
    "Prefix": lambda cell, prefix: cell.row.startswith(prefix),
    "ColumnPrefix": lambda cell, prefix: cell.qualifier.startswith(prefix),
    "MultipleColumnPrefix": has_prefix,
    "ColumnRange": in_range,
    "Timestamps": has_timestamp,
    "ColumnValue": lambda cell, f, q, op, text: cell[1:3] == (f, q) and passes(cell.value, op, text),
}

# Each kept cell, with the arguments of the KeyOnly filters that apply to it.
Kept = dict[Cell, list[bool]]


@dataclass
class Row:
    candidates: list[Cell]
    reversed: bool
    rows_returned: int

    def keep(self, node: Node, cells: list[Cell]) -> Kept:
        if node.name in ("AND", "OR"):
            return self.combine(node, cells)
        if node.name == "KeyOnly":
            return {cell: node.arguments or [False] for cell in cells}
        if node.name == "SKIP":
            kept = self.keep(node.arguments[0], self.candidates)
            return {cell: kept[cell] for cell in cells} if len(kept) == len(self.candidates) else {}
        if node.name == "WHILE":
            kept = {} if node.stopped else self.keep(node.arguments[0], cells)
            node.stopped |= len(kept) < len(cells)
            return {cell: kept[cell] for cell in takewhile(kept.__contains__, cells)}
        return {cell: [] for cell in self.select(node.name, node.arguments, cells)}

    def combine(self, node: Node, cells: list[Cell]) -> Kept:
        answers = []
        for member in node.arguments:
            answers.append(self.keep(member, cells))
            if node.name == "AND":
                cells = list(answers[-1])
        kept = [cell for cell in cells if any(cell in answer for answer in answers)]
        return {cell: [change for answer in answers for change in answer.get(cell, [])] for cell in kept}

    def select(self, name: str, given: list[Any], cells: list[Cell]) -> list[Cell]:
        if name in CELL_TESTS:
            return [cell for cell in cells if CELL_TESTS[name](cell, *given)]
        if name == "InclusiveStop":
            return [cell for cell in cells if (cell.row >= given[0] if self.reversed else cell.row <= given[0])]
        if name == "Page":
            return cells if self.rows_returned < given[0] else []
        if name == "FirstKeyOnly":
            return cells[:1]
        if name in ("ColumnPagination", "ColumnCountGet"):
            limit, offset = [*given, 0][:2]
            return [next(versions) for _, versions in groupby(cells, lambda cell: cell[1:3])][offset:][:limit]
        return self.select_by_column(name, tuple(given[:2]), given[2:], cells)

    def select_by_column(self, name: str, column: tuple[str, ...], given: list[Any], cells: list[Cell]) -> list[Cell]:
        versions = [cell for cell in self.candidates if cell[1:3] == column]
        others = [cell for cell in cells if cell[1:3] != column]
        if name == "DependentColumn":
            stamps = {cell.timestamp for cell in versions if not given[1:] or passes(cell.value, *given[1:])}
            return [cell for cell in (others if given and given[0] else cells) if cell.timestamp in stamps]
        drop_if_missing, newest_only = given[2:] or (False, True)
        results = [passes(cell.value, *given[:2]) for cell in versions[: 1 if newest_only else None]]
        if not any(results or [not drop_if_missing]):
            return []
        return others if name == "SingleColumnValueExclude" else cells


def is_candidate(cell: Cell, read: Json) -> bool:
    columns = [(column["family"], column.get("qualifier", cell.qualifier)) for column in read.get("columns", [])]
    times = read.get("timeRange", {"minStamp": 0, "maxStamp": 2**63})
    start, stop = read.get("row") or read.get("startRow"), read.get("row") or read.get("stopRow")
    before = operator.gt if read.get("reversed") else operator.lt
    in_bounds = not (start and before(cell.row, start)) and (not stop or before(cell.row, stop))
    return (
        (in_bounds or cell.row == start == stop)
        and (not columns or cell[1:3] in columns)
        and times["minStamp"] <= cell.timestamp < times["maxStamp"]
        and read.get("timestamp", cell.timestamp) == cell.timestamp
    )


def describe(cell: Cell, changes: list[bool]) -> str:
    value = cell.value
    for as_length in changes:
        value = len(value).to_bytes(4, "big").decode("latin-1") if as_length else ""
    return "{}/{}:{}@{}".format(*cell) + ("" if value == cell.value else f"={value}")


def answer(data: Json, read: Json) -> Json:
    """The outcome of a TGet or TScan, in the corpus's own form."""
    cells = [cell for cell in map(Cell._make, data["cells"]) if is_candidate(cell, read)]
    rows = [list(row) for _, row in groupby(cells, lambda cell: cell.row)]
    root, backwards = parse(read["filterString"]), read.get("reversed", False)
    results: list[list[str]] = []
    for candidates in reversed(rows) if backwards else rows:
        kept = Row(candidates, backwards, len(results)).keep(root, candidates)
        columns = [list(versions)[: read.get("maxVersions", 1)] for _, versions in groupby(kept, lambda c: c[1:3])]
        if columns and len(results) != read.get("limit"):
            results.append([describe(cell, kept[cell]) for versions in columns for cell in versions])
    piece = read.get("batchSize", len(cells) + 1)
    sizes = [len(row[start : start + piece]) for row in results for start in range(0, len(row), piece)]
    return {"cells": [cell for row in results for cell in row]} | (
        {"sizes": sizes} if len(sizes) > len(results) else {}
    )
