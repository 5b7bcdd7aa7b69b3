"""SIGKILL at random moments under load, and during the recovery from that.

Each kind of write counts up in a place of its own, so what is found there tells which step was the last to apply.
"""

import http.client
import random
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import pytest
from thrift.transport.TTransport import TTransportException

from support.client import Table, noise, open_table, pack, token, unpack
from support.data_types import Key
from support.process import Launch, Server, serve_command
from support.riak import Riak
from support.waiting import wait_until

GONE = (TTransportException, OSError, EOFError, http.client.HTTPException)


@dataclass
class Client:
    table: Table
    riak: Riak

    def value(self, bucket_type: str, missing: object):
        reply = Key(self.riak, bucket_type, "b").get()
        return missing if reply.status == 404 else reply.json()["value"]


@dataclass
class Stream:
    write: Callable[[Client, int], None]
    # Checks that all is of one step, and returns that.
    read: Callable[[Client], int]
    has_tokens: bool = False
    is_synced: bool = True
    tried: int = 0
    # The last step that was acknowledged or read.
    known: int = 0

    def advance(self, client: Client) -> None:
        self.tried += 1
        self.write(client, self.tried)
        self.known = max(self.known, self.tried if self.is_synced else 0)

    def look(self, client: Client) -> int:
        least = self.known
        found = self.read(client)
        assert least <= found <= self.tried
        self.known = max(self.known, found if self.is_synced else 0)
        return found

    def audit(self, client: Client) -> None:
        found = self.look(client)
        if self.has_tokens:
            for step in range(max(self.tried - 2, 1), self.tried + 1):
                self.write(client, step)
            found = self.read(client)
            assert found == self.tried
        self.known = self.tried = found


def wide_row(row: str, value_bytes: int, **fields: str) -> Stream:
    def cells(step: int) -> dict[str, str]:
        value = f"{step}:{noise(step, value_bytes)}"
        return {f"{family}:{column}": value for family in "fg" for column in range(10)} if step else {}

    def read(client: Client) -> int:
        found = client.table.get(row)
        step = int(found.get("f:0", "0").partition(":")[0])
        is_whole = found == cells(step)
        assert is_whole, f"row {row} is torn"
        return step

    return Stream(lambda client, step: client.table.put(row, cells(step), **fields), read, is_synced=not fields)


def swaps() -> Stream:
    def write(client: Client, step: int) -> None:
        assert client.table.check_and_put("swapped", "f:a", str(step - 1 or ""), str(step))

    return Stream(write, lambda client: int(client.table.get("swapped").get("f:a", 0)))


def increments() -> Stream:
    def write(client: Client, step: int) -> None:
        assert client.table.increment("counted", "f:n", attributes=token(f"increment-{step}")) == step

    return Stream(write, lambda client: unpack(client.table.get("counted").get("f:n", pack(0))), has_tokens=True)


def appends() -> Stream:
    def write(client: Client, step: int) -> None:
        assert len(client.table.append("appended", "f:a", "x", attributes=token(f"append-{step}"))) == step

    return Stream(write, lambda client: len(client.table.get("appended").get("f:a", "")), has_tokens=True)


def map_updates() -> Stream:
    def write(client: Client, step: int) -> None:
        members = {"add": str(step), "remove": str(step - 1)}
        update = {"counters": {"n": {"increment": 1}}, "sets": {"s": members}}
        Key(client.riak, "maps", "b").send({"update": update}, idempotency_key=f"map-{step}").expect(204)

    def read(client: Client) -> int:
        value = client.value("maps", {"n_counter": 0, "s_set": ["0"]})
        assert value["s_set"] == [str(value["n_counter"])]
        return value["n_counter"]

    return Stream(write, read, has_tokens=True)


def object_puts() -> Stream:
    def body(step: int) -> bytes:
        return random.Random(step).randbytes(150_000)

    def write(client: Client, step: int) -> None:
        client.riak.put("/buckets/b/keys/k", body(step), {"x-riak-index-step_int": str(step)}).expect(204)

    def read(client: Client) -> int:
        reply = client.riak.get("/buckets/b/keys/k")
        step = 0 if reply.status == 404 else int(reply.headers["x-riak-index-step_int"])
        is_whole = step == 0 or reply.body == body(step)
        assert is_whole, "the object is torn"
        return step

    return Stream(write, read)


@contextmanager
def connect(server: Server, table: str) -> Iterator[Client]:
    with open_table(server.address, table) as opened, Riak(server.riak_http_port) as riak:
        yield Client(opened, riak)


def kill_under_load(server: Server, table: str, streams: list[Stream], seconds: float) -> None:
    killing = threading.Event()

    def repeat(work: Callable[[Client], object]) -> None:
        with suppress(*GONE), connect(server, table) as client:
            while True:
                work(client)
        assert killing.is_set()

    before = [stream.tried for stream in streams]
    works = [*(stream.advance for stream in streams), lambda client: random.choice(streams).look(client)]
    with ThreadPoolExecutor(len(works)) as pool:
        workers = [pool.submit(repeat, work) for work in works]

        def all_are_going() -> bool:
            return all(stream.tried > tried + 1 for stream, tried in zip(streams, before, strict=True))

        try:
            wait_until(lambda: all_are_going() or any(worker.done() for worker in workers), "the writers")
            time.sleep(seconds)
        finally:
            killing.set()
            server.kill()
        for worker in workers:
            worker.result()


def kill_while_starting(server: Server, seconds: float) -> None:
    with subprocess.Popen(serve_command(server.data, *server.options), stderr=subprocess.DEVNULL) as process:
        time.sleep(seconds)
        process.kill()


@pytest.mark.parametrize("kills", [5, pytest.param(200, marks=pytest.mark.slow)])
def test_nothing_acknowledged_or_read_is_lost_torn_or_repeated(launch: Launch, kills: int) -> None:
    moments = random.Random(kills)
    # The least memory makes the store flush and compact meanwhile.
    server = launch("--memory", "128MiB")
    with open_table(server.address) as table:
        name = table.name
    rows = [wide_row("small", 10), wide_row("large", 20_000), wide_row("unsynced", 500, durability="ASYNC_WAL")]
    streams = [*rows, swaps(), increments(), appends(), map_updates(), object_puts()]
    for _ in range(kills):
        kill_under_load(server, name, streams, moments.uniform(0, 0.5))
        if moments.random() < 0.25:
            kill_while_starting(server, moments.uniform(0, 0.15))
        server.start()
        with connect(server, name) as client:
            for stream in streams:
                stream.audit(client)
    print(f"{kills} kills, {sum(stream.tried for stream in streams)} writes")
