"""The checker rejects each kind of history that a faulty server would give, and takes its closest correct one."""

import json
from pathlib import Path

import pytest

from support.histories import run_checker
from support.history_calls import Json

pytestmark = pytest.mark.embedded_only("no server takes part")

FIRST = {"column": 0, "value": 1}
SECOND = {"column": 0, "value": 2}
ABSENT = {"column": 0, "value": 0}
PUT = {"put": [FIRST]}
ADD = {"increment": FIRST}


def get(start: int, *row: int) -> Json:
    return (start, start + 1, {}, {"row": [*row, 0, 0, 0][:3]})


def grant(cell: Json, held: bool) -> Json:
    return (0, 9, {"check": ABSENT, "put": [cell]}, {"held": held})


# What happened first, then an ending that is right and one that is wrong. A call is (start, end, call, answer).
CASES = {
    "a stale read": ([(0, 3, PUT, {})], get(2), get(4)),
    "a read that goes back": ([(0, 9, PUT, {}), get(1, 1)], get(3, 1), get(3)),
    "a read of the future": ([(5, 9, PUT, {})], get(5, 1), get(1, 1)),
    "half a write": ([(0, 9, {"put": [FIRST, {"column": 1, "value": 5}]}, {})], get(1, 1, 5), get(1, 1)),
    "two holders of a lock": ([grant(FIRST, True)], grant(SECOND, False), grant(SECOND, True)),
    "a check that fails without cause": ([], grant(FIRST, True), grant(FIRST, False)),
    "a failed check that writes": ([grant(FIRST, True), grant(SECOND, False)], get(10, 1), get(10, 2)),
    "a lost increment": ([(0, 9, ADD, {"total": 1})], (0, 9, ADD, {"total": 2}), (0, 9, ADD, {"total": 1})),
    "a delete that misses": ([(0, 1, PUT, {}), (2, 3, {"delete": [0]}, {})], get(4), get(4, 1)),
    "a delete that hides its own put": ([(0, 1, {"delete": [0, 1, 2], **PUT}, {})], get(2, 1), get(2)),
    "an unanswered call that applies twice": ([(0, 1, ADD, None), get(2)], get(4, 1), get(4, 2)),
    "an unanswered call that is undone": ([(0, 1, PUT, None), get(2, 1)], get(4, 1), get(4)),
    "an unanswered call that applies early": ([(5, 6, PUT, None)], get(9), get(1, 1)),
}


def history(calls: list[Json]) -> str:
    lines = (dict(zip(("start", "end", "call", "answer"), call, strict=True)) for call in calls)
    return "\n".join(json.dumps(line | {"client": number, "row": "r"}) for number, line in enumerate(lines))


@pytest.mark.parametrize(("before", "right", "wrong"), CASES.values(), ids=CASES)
def test_only_the_right_ending_passes(before: list[Json], right: Json, wrong: Json, tmp_path: Path) -> None:
    assert run_checker(history([*before, right]), tmp_path).returncode == 0
    verdict = run_checker(history([*before, wrong]), tmp_path)
    assert (verdict.returncode, verdict.stdout) == (1, "r: Illegal\n")
    assert (tmp_path / "r.html").exists()
