"""Every site here is embedded. tests/hbase has one on a cluster."""

from collections.abc import Callable, Iterator

import pytest

from support.process import Launch
from support.sites import Site, Wire, await_streaming


@pytest.fixture
def wire() -> Iterator[Callable[..., Wire]]:
    wires: list[Wire] = []

    def lay(target: Site | None = None) -> Wire:
        wires.append(Wire(target))
        return wires[-1]

    yield lay
    for each in wires:
        each.close()


@pytest.fixture
def site(launch: Launch) -> Callable[..., Site]:
    """Starts a site that dials the wires."""

    def start(name: str, *wires: Wire, options: tuple[str, ...] = ()) -> Site:
        peers = [word for each in wires for word in ("--peer", each.address)]
        return Site(name, launch("--site", name, *peers, *options))

    return start


@pytest.fixture
def pair(site: Callable[..., Site], wire: Callable[..., Wire]) -> tuple[Site, Site, Wire]:
    """Only the second names the other."""
    eu = site("eu")
    between = wire(eu)
    us = site("us", between)
    await_streaming(eu, us)
    return eu, us, between
