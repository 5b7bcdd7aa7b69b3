"""The recordings, Cellar's own answers and docs/compatibility.md agree."""

import re

from answers import AS_RECORDED, DIFFERENT, for_cellar, is_exempt
from replay import load_recordings
from support.process import REPOSITORY

RECORDINGS = load_recordings()
PAGE = REPOSITORY / "docs" / "compatibility.md"


def table_rows() -> list[str]:
    return [line for line in PAGE.read_text().splitlines() if line.startswith("|")]


def cited(pattern: str) -> set[str]:
    return {name for row in table_rows() for name in re.findall(rf"`({pattern})`", row)}


def test_exactly_the_exempt_scenarios_have_a_chosen_answer() -> None:
    exempt = [name for name, scenario in RECORDINGS.items() if is_exempt(scenario)]
    assert sorted([*DIFFERENT, *AS_RECORDED]) == sorted(exempt)


def test_every_patch_changes_an_outcome() -> None:
    def outcomes(scenario: dict[str, list[dict[str, object]]]) -> list[object]:
        return [(step.get("result"), step.get("throws")) for step in scenario["steps"]]

    assert [name for name in DIFFERENT if outcomes(for_cellar(RECORDINGS[name])) == outcomes(RECORDINGS[name])] == []


def test_the_page_lists_exactly_the_scenarios_that_differ() -> None:
    assert cited(r"(?:t1|t2|model)-[\w-]+") == set(DIFFERENT)


def test_the_tests_that_the_page_cites_exist() -> None:
    sources = "".join(path.read_text() for path in (REPOSITORY / "tests").rglob("test_*.py"))
    assert cited(r"test_\w+") - set(re.findall(r"^def (test_\w+)", sources, re.M)) == set()
