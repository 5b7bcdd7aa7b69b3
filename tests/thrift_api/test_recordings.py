"""The scenarios recorded from HBase, each in all six modes."""

from functools import partial

import pytest

from answers import for_cellar
from replay import Replayer, load_recordings
from support.process import Server, hbase_url
from support.waiting import in_parallel
from wire import MODES, Client

RECORDINGS = load_recordings()


@pytest.fixture(scope="module")
def replayers(server: Server) -> list[Replayer]:
    return [Replayer(partial(Client, address=server.address, mode=mode)) for mode in MODES]


@pytest.mark.parametrize("name", RECORDINGS)
def test_scenario(replayers: list[Replayer], name: str) -> None:
    if hbase_url() and name == "model-major-compact-is-minor":
        pytest.skip("HBase compacts in the background; test_a_major_compaction_forgets_deletes waits for it")
    scenario = for_cellar(RECORDINGS[name], on_hbase=bool(hbase_url()))
    # Side by side, so that a scenario's sleeps are paid once.
    problems = in_parallel(len(MODES), lambda index: replayers[index].run(scenario))
    if any(problems):
        lines = [f"{mode}: {problem}" for mode, problem in zip(MODES, problems, strict=True) if problem]
        pytest.fail("\n".join([scenario["about"], *lines]), pytrace=False)
