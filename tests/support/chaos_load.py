"""Clients that keep working through two gateways while servers come and go, and then check what they were told."""

import itertools
import random
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException
from typing import Self

from thrift.transport.TTransport import TTransportException

from support.client import CallError, Table, open_table, token, unique_name, unpack
from support.data_types import Key
from support.process import Server
from support.riak import Reply, Riak
from support.waiting import wait_until

# Rows start with one of these, so that every client uses every region.
LETTERS = "abcdefghij"


class NotAppliedError(Exception):
    pass


class InDoubtError(Exception):
    pass


@contextmanager
def classified() -> Iterator[None]:
    """Turns the failures that a client must expect into those two. Any other, such as a hang, fails the test."""
    try:
        yield
    except CallError as error:
        if error.message.startswith("OutcomeUnknownException"):
            raise InDoubtError from error
        if error.can_retry:
            raise NotAppliedError from error
        raise
    except (TTransportException, ConnectionError, HTTPException) as error:
        if getattr(error, "type", None) == TTransportException.TIMED_OUT:
            raise
        raise InDoubtError from error


def succeeded(reply: Reply) -> Reply:
    if reply.status in (500, 503):
        raise InDoubtError if reply.status == 500 else NotAppliedError
    assert reply.status in (200, 204), reply.body
    return reply


class Client(ABC):
    # Leaves the servers some of a small machine.
    pause_seconds = 0.02
    _seeds = itertools.count()

    def __init__(self, table: str) -> None:
        self.name = unique_name()
        self.table = table
        self.rng = random.Random(next(self._seeds))
        self.successes = 0

    @abstractmethod
    def attempt(self, gateway: Server) -> None:
        """Does one piece of work, or raises as `classified` does."""

    @abstractmethod
    def verify(self, gateway: Server) -> None: ...

    @contextmanager
    def opened(self, gateway: Server) -> Iterator[Table]:
        with classified(), open_table(gateway.address, self.table) as table:
            yield table


class Writer(Client):
    """Puts batches of new rows, without tokens."""

    # Every scan has to read what it adds.
    pause_seconds = 0.15

    def __init__(self, table: str) -> None:
        super().__init__(table)
        self.sent: list[str] = []
        self.acknowledged: list[str] = []

    def attempt(self, gateway: Server) -> None:
        rows = [f"{self.rng.choice(LETTERS)}-{self.name}-{len(self.sent) + index}" for index in range(3)]
        self.sent += rows
        with self.opened(gateway) as table:
            table.put_rows({row: {"f:a": row, "g:a": row} for row in rows})
        self.acknowledged += rows

    def verify(self, gateway: Server) -> None:
        with self.opened(gateway) as table:
            found = {row: values for row, values in table.contents().items() if f"-{self.name}-" in row}
        assert set(self.acknowledged) <= found.keys() <= set(self.sent)
        assert all(values == {"f:a": row, "g:a": row} for row, values in found.items())


class Overwriter(Client):
    """Reads one of its rows, which must hold the last acknowledged value or one in doubt, and puts the next."""

    def __init__(self, table: str) -> None:
        super().__init__(table)
        self.values = map(str, itertools.count())
        self.acknowledged: dict[str, str] = {}
        self.in_doubt: set[str] = set()

    def _check(self, table: Table, row: str) -> None:
        value = table.get(row).get("f:a")
        assert value == self.acknowledged.get(row) or value in self.in_doubt

    def attempt(self, gateway: Server) -> None:
        row, value = f"{self.rng.choice(LETTERS)}-{self.name}", next(self.values)
        try:
            with self.opened(gateway) as table:
                self._check(table, row)
                table.put(row, {"f:a": value})
        except InDoubtError:
            self.in_doubt.add(value)
            raise
        self.acknowledged[row] = value

    def verify(self, gateway: Server) -> None:
        with self.opened(gateway) as table:
            for row in self.acknowledged:
                self._check(table, row)


class Incrementer(Client):
    """Adds one to a cell of its own in rows that all share. With tokens, it retries each until it has an answer."""

    def __init__(self, table: str, with_tokens: bool) -> None:
        super().__init__(table)
        self.with_tokens = with_tokens
        self.totals: dict[str, list[int]] = defaultdict(list)
        self.doubts: dict[str, int] = defaultdict(int)
        self._choose_next()

    def _choose_next(self) -> None:
        self.row, self.attributes = f"{self.rng.choice(LETTERS)}-counters", token() if self.with_tokens else {}

    def attempt(self, gateway: Server) -> None:
        try:
            with self.opened(gateway) as table:
                self.totals[self.row].append(table.increment(self.row, f"f:{self.name}", attributes=self.attributes))
        except InDoubtError:
            self.doubts[self.row] += not self.with_tokens
            raise
        self._choose_next()

    def verify(self, gateway: Server) -> None:
        for row, totals in self.totals.items():
            with self.opened(gateway) as table:
                final = unpack(table.get(row)[f"f:{self.name}"])
            assert totals == sorted(set(totals))
            assert len(totals) <= totals[-1] <= final <= len(totals) + self.doubts[row]


class Scanner(Client):
    """Reads the whole table, which must show each row once, and all that were there when it began."""

    pause_seconds = 0.5

    def __init__(self, table: str, is_reversed: bool, fixed_rows: Sequence[str], writer: Writer) -> None:
        super().__init__(table)
        self.is_reversed, self.fixed_rows, self.writer = is_reversed, fixed_rows, writer

    @contextmanager
    def paused_at(self, gateway: Server, row: str) -> Iterator[None]:
        """Scans to about there, and after the block to the end."""
        due = {*self.fixed_rows, *self.writer.acknowledged}
        rows: list[str] = []
        with open_table(gateway.address, self.table) as table:
            scanner = table.open_scanner(reversed=self.is_reversed, caching=10)

            def fetch(count: int) -> bool:
                batch = [result["row"] for result in table.fetch(scanner, count)]
                rows.extend(batch)
                return len(batch) == count

            while fetch(25) and (rows[-1] > row) == self.is_reversed:
                pass
            yield
            while fetch(200):
                pass
            table.connection.closeScanner(scannerId=scanner)
        assert rows == sorted(set(rows), reverse=self.is_reversed)
        assert due - set(rows) == set()

    def attempt(self, gateway: Server) -> None:
        with classified(), self.paused_at(gateway, self.rng.choice(LETTERS)):
            time.sleep(0.2)

    def verify(self, gateway: Server) -> None:
        self.attempt(gateway)


class MapUpdater(Client):
    """Updates one map, retrying under an idempotency key."""

    def attempt(self, gateway: Server) -> None:
        update = {"update": {"n_counter": 1, "s_set": {"add": str(self.successes)}}}
        with classified(), Riak(gateway.riak_http_port) as riak:
            succeeded(Key(riak, "maps", self.name).send(update, idempotency_key=f"{self.name}.{self.successes}"))

    def verify(self, gateway: Server) -> None:
        with Riak(gateway.riak_http_port) as riak:
            value = Key(riak, "maps", self.name).value()
        assert value == {"n_counter": self.successes, "s_set": sorted(map(str, range(self.successes)))}


class Indexer(Client):
    """Gives a few objects a new term at each write, and asks the index for what it was just told is stored."""

    def attempt(self, gateway: Server) -> None:
        key, term = LETTERS[self.successes % len(LETTERS)], self.rng.randrange(10**9)
        with classified(), Riak(gateway.riak_http_port) as riak:
            succeeded(riak.put(f"/buckets/{self.name}/keys/{key}", "v", {"X-Riak-Index-n_int": str(term)}))
            assert succeeded(riak.get(f"/buckets/{self.name}/index/n_int/{term}")).json() == {"keys": [key]}

    def verify(self, gateway: Server) -> None:
        root = f"/buckets/{self.name}"
        with Riak(gateway.riak_http_port) as riak:
            keys = riak.get(f"{root}/keys?keys=true").json()["keys"]
            held = sorted((int(riak.get(f"{root}/keys/{key}").headers["X-Riak-Index-n_int"]), key) for key in keys)
            found = riak.get(f"{root}/index/n_int/0/{10**9}?return_terms=true").json()["results"]
        assert keys == list(LETTERS[: self.successes])
        assert found == [{str(term): key} for term, key in held]


class Load:
    """Runs each client on a thread for the length of a `with` block."""

    def __init__(self, clients: Sequence[Client], gateways: Sequence[Server]) -> None:
        self._clients, self._gateways = clients, gateways
        self._finish, self._abandon = threading.Event(), threading.Event()
        self._pool = ThreadPoolExecutor(len(clients))

    def __enter__(self) -> Self:
        self._futures = [self._pool.submit(self._work, client) for client in self._clients]
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if not failure:
                self._finish.set()
                wait_until(lambda: all(future.done() for future in self._futures), "the clients to finish")
                self._raise_failures()
        finally:
            self._abandon.set()
            self._pool.shutdown()

    def _work(self, client: Client) -> None:
        gateways = itertools.cycle(self._gateways)
        while not self._abandon.wait(client.pause_seconds):
            try:
                client.attempt(next(gateways))
            except (NotAppliedError, InDoubtError):
                continue
            client.successes += 1
            # Only after a success, which leaves no retry owing.
            if self._finish.is_set():
                return

    def _raise_failures(self) -> None:
        for future in self._futures:
            if future.done():
                future.result()

    def await_progress(self) -> None:
        """Until every client has done a piece of work from start to end."""
        goals = [client.successes + 2 for client in self._clients]

        def reached() -> bool:
            self._raise_failures()
            return all(client.successes >= goal for client, goal in zip(self._clients, goals, strict=True))

        wait_until(reached, "every client to get on")
