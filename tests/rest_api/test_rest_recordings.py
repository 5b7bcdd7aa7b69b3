"""The scenarios recorded from HBase's REST gateway, and how Cellar's own answers and docs/compatibility.md agree."""

import re
from collections.abc import Iterator

import pytest

from rest_answers import AS_RECORDED, DIFFERENT, for_cellar, is_exempt
from rest_replay import load_recordings, run, shared_table
from support.process import HOST, REPOSITORY, Server, hbase_url

RECORDINGS = load_recordings()


@pytest.fixture(scope="module")
def recorded_table(server: Server) -> Iterator[str]:
    with shared_table(f"{HOST}:{server.rest_port}") as name:
        yield name


@pytest.mark.parametrize("name", RECORDINGS)
def test_scenario(server: Server, recorded_table: str, name: str) -> None:
    if hbase_url() and name == "schema-get-whole":
        pytest.skip("HBase adds attributes of its own")
    as_recorded = hbase_url() and name == "scanner-starts-at-first-read"
    scenario = RECORDINGS[name] if as_recorded else for_cellar(RECORDINGS[name])
    if problems := run(f"{HOST}:{server.rest_port}", recorded_table, scenario):
        pytest.fail("\n".join([scenario["about"], *problems]), pytrace=False)


def test_exactly_the_exempt_scenarios_have_a_chosen_answer() -> None:
    exempt = [name for name, scenario in RECORDINGS.items() if is_exempt(scenario)]
    assert sorted([*DIFFERENT, *AS_RECORDED]) == sorted(exempt)


def test_the_page_lists_exactly_the_scenarios_that_differ() -> None:
    section = (REPOSITORY / "docs" / "compatibility.md").read_text().split("\n## REST\n")[1].split("\n## ")[0]
    checks = " ".join(line.split(" | ")[-1] for line in section.splitlines() if line.startswith("|"))
    assert set(re.findall(r"`([a-z\d-]+)`", checks)) == set(DIFFERENT)
