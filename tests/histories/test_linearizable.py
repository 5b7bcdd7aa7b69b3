"""Every row's calls have one order that fits what all clients saw, whatever their protocols, and across SIGKILLs."""

import secrets
from pathlib import Path

import pytest

from support.histories import any_call, assert_linearizable, call_for_several_gateways
from support.process import Launch, hbase_url

SHORT_AND_LONG = pytest.mark.parametrize(
    ("seed", "rounds"),
    [pytest.param(1, 2, id="short"), pytest.param(secrets.randbelow(1 << 32), 100, id="long", marks=pytest.mark.slow)],
)


@SHORT_AND_LONG
def test_one_server(launch: Launch, tmp_path: Path, seed: int, rounds: int) -> None:
    assert_linearizable([launch()], any_call, seed, rounds, tmp_path)


@SHORT_AND_LONG
def test_two_gateways(launch: Launch, tmp_path: Path, seed: int, rounds: int) -> None:
    if not hbase_url():
        pytest.skip("only gateways share a store")
    assert_linearizable([launch(), launch()], call_for_several_gateways, seed, rounds, tmp_path)
