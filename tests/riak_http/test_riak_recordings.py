"""Riak's recorded HTTP scenarios, and how Cellar's own answers and docs/compatibility.md agree."""

import re

import pytest

from riak_answers import AS_RECORDED, DIFFERENT, is_exempt, patched
from riak_replay import load_recordings, run
from support.process import HOST, REPOSITORY, Server

RECORDINGS = load_recordings("http-buckets.jsonl", "http-datatypes.jsonl", "http-objects.jsonl")


@pytest.mark.parametrize("name", RECORDINGS)
def test_scenario(riak_server: Server, name: str) -> None:
    scenario = patched(RECORDINGS[name], DIFFERENT)
    if problems := run(f"{HOST}:{riak_server.riak_http_port}", scenario):
        pytest.fail("\n".join([scenario["about"], *problems]), pytrace=False)


def test_exactly_the_exempt_scenarios_have_a_chosen_answer() -> None:
    exempt = [name for name, scenario in RECORDINGS.items() if is_exempt(scenario)]
    assert sorted([*DIFFERENT, *AS_RECORDED]) == sorted(exempt)


def test_the_page_lists_exactly_the_scenarios_that_differ() -> None:
    page = (REPOSITORY / "docs" / "compatibility.md").read_text()
    section = page.split("\n## Riak over HTTP\n")[1].split("\n## ")[0]
    checks = " ".join(line.split(" | ")[-1] for line in section.splitlines() if line.startswith("|"))
    assert set(re.findall(r"`([a-z\d-]+)`", checks)) == set(DIFFERENT)
