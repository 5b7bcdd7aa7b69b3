"""Three sites, one of them two gateways to a cluster of its own: the shared cluster would keep them as its peers."""

import random
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from support.chaos_load import Client, Load, classified, succeeded
from support.process import HOST, MIB, Launch, Server
from support.riak import Json, Riak
from support.sites import MISSING, Site, Wire
from support.waiting import wait_until
from tools.hbase_cluster import Cluster, free_ports

# Enough for a busy machine. A deleted key is forgotten only after it has passed, which may take several rounds.
HBASE_TIMEOUT_SECONDS = 45
# More than are sent at once.
MANY_MEMBERS = 5000


@pytest.fixture(autouse=True)
def _patience(monkeypatch: pytest.MonkeyPatch) -> None:
    for module in ("riak", "waiting"):
        monkeypatch.setattr(f"support.{module}.PATIENCE_SECONDS", 480)


@dataclass
class World:
    """The wires form a ring: `us` dials `eu`, which dials `listener`, and `dialler` dials `us`.

    Those two are the gateways of the site `asia`. So each has a peer of its own, and must find what the other wrote.
    The wires are cut at first.
    """

    eu: Site
    us: Site
    dialler: Site
    listener: Site
    to_eu: Wire
    to_us: Wire
    to_asia: Wire

    @property
    def gateways(self) -> list[Site]:
        return [self.dialler, self.listener]

    @property
    def everyone(self) -> list[Site]:
        return [self.eu, self.us, *self.gateways]

    def await_value(self, key: str, expected: Json) -> None:
        for site in self.everyone:
            site.await_value(key, expected)

    @contextmanager
    def cut(self, *wires: Wire) -> Iterator[None]:
        for wire in wires:
            wire.is_cut = True
        yield
        for wire in wires:
            wire.is_cut = False

    def apart(self) -> AbstractContextManager[None]:
        return self.cut(self.to_eu, self.to_us, self.to_asia)


@pytest.fixture
def world(tmp_path: Path, launch: Launch) -> Iterator[World]:
    with Cluster(tmp_path) as cluster, closing(Wire()) as to_eu, closing(Wire()) as to_us, closing(Wire()) as to_asia:

        def start(name: str, *options: str) -> Site:
            # It keeps its port, so that no client strays to another server.
            [port] = free_ports(1)
            return Site(name, launch("--site", name, "--riak-http", f"{HOST}:{port}", *options, embedded=True))

        to_eu.is_cut = to_us.is_cut = to_asia.is_cut = True
        on_hbase = ("--hbase", cluster.zk_url, "--hbase-timeout", str(HBASE_TIMEOUT_SECONDS))
        to_eu.target = start("eu", "--peer", to_asia.address)
        to_us.target = start("us", "--peer", to_eu.address)
        dialler = start("asia", "--peer", to_us.address, *on_hbase)
        to_asia.target = start("asia", *on_hbase)
        yield World(to_eu.target, to_us.target, dialler, to_asia.target, to_eu, to_us, to_asia)
        if text := cluster.obituaries():
            pytest.fail(text)


class Updater(Client):
    """Updates keys that all sites share. It repeats a round until it is through, under the same idempotency keys."""

    def __init__(self, site: Site) -> None:
        super().__init__("")
        self.site = site

    def member(self, number: int) -> str:
        return f"{self.name}.{number}"

    def attempt(self, gateway: Server) -> None:
        member = self.member(self.successes)
        updates = {
            "counters/load": {"increment": 1},
            f"counters/{member}": {"increment": 1},
            "sets/load": {"add": member},
            "maps/load": {"update": {"n_counter": 1, "s_set": {"add": member}}},
            "registers/load": {"assign": member},
        }
        with classified(), Riak(gateway.riak_http_port) as riak:
            for key, update in updates.items():
                succeeded(riak.post(self.site.path(key), update, idempotency_key=f"{key}.{member}"))

    def verify(self, gateway: Server) -> None:
        """The keys that were written only once, where no later write makes up for one that was not sent."""
        site = Site(self.site.name, gateway)
        for number in range(self.successes):
            site.await_value(f"counters/{self.member(number)}", 1)


def crash(site: Site) -> None:
    site.server.kill()
    site.server.start()


def copy_large_sets(world: World) -> None:
    """They are written before the sites have met, so there is no record of the changes to send instead."""
    writers = (world.eu, world.listener)
    members = {site.name: [f"{site.name}{number:04}" for number in range(MANY_MEMBERS)] for site in writers}
    with world.apart():
        for site in writers:
            site.update(f"sets/from-{site.name}", add_all=members[site.name])
            site.update("sets/from-both", add_all=members[site.name])
    for name, own in members.items():
        world.await_value(f"sets/from-{name}", own)
    world.await_value("sets/from-both", members["asia"] + members["eu"])


def lose_nothing_under_load(world: World) -> None:
    # An idempotency key counts within one site.
    groups = [[world.eu], [world.us], world.gateways]
    updaters = [[Updater(sites[0]), Updater(sites[0])] for sites in groups]
    with ExitStack() as stack:
        loads = [
            stack.enter_context(Load(clients, [site.server for site in sites]))
            for clients, sites in zip(updaters, groups, strict=True)
        ]

        def go_on() -> None:
            for load in loads:
                load.await_progress()

        for wires, victim in [
            ([], world.dialler),
            ([world.to_eu], world.us),
            ([world.to_us, world.to_asia], world.listener),
            ([world.to_asia], world.eu),
            ([world.to_eu, world.to_us, world.to_asia], world.dialler),
        ]:
            with world.cut(*wires):
                go_on()
                crash(victim)
                go_on()
            # The next fault is to strike while changes flow.
            world.eu.update("counters/faults", increment=1)
            world.await_value("counters/faults", world.eu.value("counters/faults"))

    clients = [client for group in updaters for client in group]
    members = sorted(client.member(number) for client in clients for number in range(client.successes))
    world.await_value("counters/load", len(members))
    world.await_value("sets/load", members)
    world.await_value("maps/load", {"n_counter": len(members), "s_set": members})
    lasts = [{client.member(client.successes - 1)} for client in clients]
    wait_until(lambda: {site.value("registers/load") for site in world.everyone} in lasts, "the registers to agree")
    for client in clients:
        for site in (world.eu, world.us, world.listener):
            client.verify(site.server)


def merge_what_was_written_apart(world: World, remover: Site, adder: Site) -> None:
    def key(name: str) -> str:
        return f"{name}-by-{remover.name}"

    for name in ("blind", "seen", "deleted"):
        remover.update(key(f"sets/{name}"), add_all=["a", "x"])
    for name in ("blind", "seen", "deleted"):
        world.await_value(key(f"sets/{name}"), ["a", "x"])

    with world.apart():
        remover.update(key("sets/blind"), remove="x")
        remover.update(key("sets/seen"), remove="x", context=remover.read(key("sets/seen"))["context"])
        remover.delete(key("sets/deleted"))
        remover.update(key("registers/k"), assign="earlier")
        adder.update(key("sets/blind"), add_all=["x", "y"])
        adder.update(key("sets/seen"), add_all=["x", "y"])
        adder.update(key("sets/deleted"), add="e")
        adder.update(key("registers/k"), assign="later")
        crash(remover)

    world.await_value(key("sets/blind"), ["a", "y"])
    world.await_value(key("sets/seen"), ["a", "x", "y"])
    world.await_value(key("sets/deleted"), ["e"])
    world.await_value(key("registers/k"), "later")


def make_siblings(world: World) -> None:
    """Of values that are stored in pieces, and with indexes."""
    world.listener.send("PUT", "/buckets/b/props", {"props": {"allow_mult": True}}).expect(204)

    def await_all(what: str, holds: Callable[[Site], bool]) -> None:
        wait_until(lambda: all(map(holds, world.everyone)), what)

    def terms(site: Site) -> list[str]:
        found = site.send("GET", "/buckets/b/index/from_bin/a/z?return_terms=true").json()["results"]
        return sorted(term for result in found for term in result)

    await_all("the property", lambda site: site.send("GET", "/buckets/b/props").json()["props"]["allow_mult"])
    values = {name: random.Random(name).randbytes(2 * MIB) for name in ("asia", "eu", "us")}
    with world.apart():
        for site in (world.listener, world.eu, world.us):
            with Riak(site.server.riak_http_port) as riak:
                riak.put("/buckets/b/keys/k", values[site.name], {"x-riak-index-from_bin": site.name}).expect(204)
    await_all("the siblings", lambda site: terms(site) == list(values))
    for site in world.everyone:
        siblings = site.send("GET", "/buckets/b/keys/k", accept="multipart/mixed").expect(300)
        assert all(value in siblings.body for value in values.values())

    world.us.send("PUT", "/buckets/b/keys/k", "one", x_riak_vclock=siblings.headers["X-Riak-Vclock"]).expect(204)
    await_all("the resolved value", lambda site: site.send("GET", "/buckets/b/keys/k").body == b"one")
    assert not any(map(terms, world.everyone))


def forget_deleted_keys(world: World) -> None:
    deleters = {"sets/from-both": world.eu, "maps/load": world.listener, "sets/load": world.dialler}
    for key, site in deleters.items():
        site.delete(key)
    for key in deleters:
        world.await_value(key, MISSING)

    for site in world.everyone:
        for key in deleters:
            wait_until(partial(site.is_forgotten, key), f"{site.name} to forget {key}")

    # Nothing comes back with the key's next life.
    world.us.update("sets/from-both", add="new")
    world.await_value("sets/from-both", ["new"])


# In one test, since a cluster takes long to start.
def test_sites_agree_through_partitions_and_crashes(world: World) -> None:
    copy_large_sets(world)
    lose_nothing_under_load(world)
    merge_what_was_written_apart(world, remover=world.dialler, adder=world.eu)
    merge_what_was_written_apart(world, remover=world.us, adder=world.listener)
    make_siblings(world)
    forget_deleted_keys(world)
