"""The scenarios recorded from Riak's protobuf port, and how Cellar's own answers and docs/compatibility.md agree."""

import re

import pytest

from pb_answers import AS_RECORDED, DIFFERENT, for_cellar, is_exempt
from pb_replay import load_recordings, run
from support.process import REPOSITORY, Server

RECORDINGS = load_recordings()


@pytest.mark.parametrize("name", RECORDINGS)
def test_scenario(riak_server: Server, name: str) -> None:
    scenario = for_cellar(RECORDINGS[name])
    if problems := run(riak_server.riak_pb_port, scenario):
        pytest.fail("\n".join([scenario["about"], *problems]), pytrace=False)


def test_exactly_the_exempt_scenarios_have_a_chosen_answer() -> None:
    exempt = [name for name, scenario in RECORDINGS.items() if is_exempt(scenario)]
    assert sorted([*DIFFERENT, *AS_RECORDED]) == sorted(exempt)


def test_the_page_lists_exactly_the_exempt_scenarios() -> None:
    page = (REPOSITORY / "docs" / "compatibility.md").read_text()
    assert set(re.findall(r"`(pb-[a-z\d-]+)`", page)) == {*DIFFERENT, *AS_RECORDED}
