"""Records what clients of every protocol see of a few rows while their servers are killed, and has Porcupine check it.

Each client is a process, so that they truly run at once, and all read the same monotonic clock. A round has rows of
its own and one kill, which keeps the calls without an answer few enough for the checker's search.
"""

import http.client
import json
import multiprocessing
import random
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from thrift.transport.TTransport import TTransportException

from support.client import open_table, token
from support.history_calls import COLUMNS, Json, Request, RestRows, Thrift1, Thrift2
from support.process import REPOSITORY, Server
from support.waiting import PATIENCE_SECONDS, wait_until

CHECKER = REPOSITORY / "build" / "history_checker"
PROTOCOLS = (Thrift1, Thrift2, RestRows)
CLIENTS = 6
ROWS = 3
# What each client does at least, before a round's kill and again after it.
CALLS_EACH = 100
LOST_CONNECTION = (ConnectionError, TTransportException, http.client.IncompleteRead)
PROCESSES = multiprocessing.get_context("fork")

# Draws a call, given the row as the client last saw it.
Mix = Callable[[random.Random, Sequence[int]], Json]


def new_cells(rng: random.Random, columns: Iterable[int]) -> list[Json]:
    """Values that no other call writes, so that a read tells which write it saw."""
    return [{"column": index, "value": rng.randrange(1, 1 << 50)} for index in columns]


def pick(rng: random.Random, calls: Sequence[tuple[int, Json]]) -> Json:
    return rng.choices([call for _, call in calls], [weight for weight, _ in calls])[0]


def any_call(rng: random.Random, seen: Sequence[int]) -> Json:
    columns = rng.sample(range(len(COLUMNS)), rng.choice([1, 1, 2, 3]))
    tested = rng.choice([columns[0], rng.randrange(len(COLUMNS))])
    check = {"column": tested, "value": seen[tested]}
    calls = [
        (6, {}),
        (2, {"put": new_cells(rng, columns)}),
        (1, {"delete": columns}),
        (1, {"delete": columns, "put": new_cells(rng, [tested])}),
        (4, {"check": check, "put": new_cells(rng, columns)}),
        (2, {"check": check, "delete": columns}),
        (4, {"increment": {"column": tested, "value": rng.randrange(1, 1 << 20)}}),
    ]
    return pick(rng, calls)


def call_for_several_gateways(rng: random.Random, seen: Sequence[int]) -> Json:
    """What docs/hbase.md promises across gateways. The last column is a counter, which only increments change."""
    columns = rng.sample(range(len(COLUMNS) - 1), rng.randint(1, 2))
    tested = rng.choice(columns)
    check = {"column": tested, "value": seen[tested]}
    calls = [
        (6, {}),
        (2, {"put": new_cells(rng, columns)}),
        (4, {"check": check, "put": new_cells(rng, columns[: rng.randint(1, 2)])}),
        (4 if seen[tested] else 0, {"check": check, "delete": [tested]}),
        (4, {"increment": {"column": len(COLUMNS) - 1, "value": rng.randrange(1, 1 << 20)}}),
    ]
    return pick(rng, calls)


class Board:
    """What the clients share with the process that kills their servers."""

    def __init__(self, servers: int) -> None:
        self.round = PROCESSES.RawValue("i")
        self.is_over = PROCESSES.RawValue("b")
        self.answers = PROCESSES.RawArray("q", CLIENTS)
        # Thrift's and REST's. Zero while the server may be down.
        self.ports = [PROCESSES.RawArray("i", 2) for _ in range(servers)]


class Client:
    def __init__(self, number: int, board: Board, table: str, mix: Mix, seed: int) -> None:
        self.number, self.board, self.table, self.mix = number, board, table, mix
        self.protocol = PROTOCOLS[number % len(PROTOCOLS)]
        self.rng = random.Random(f"{seed} {number}")
        self.seen: dict[str, list[int]] = defaultdict(lambda: [0] * len(COLUMNS))
        # Each with the time when it was first sent.
        self.unanswered: list[tuple[Request, int]] = []

    def run(self, output: Path) -> None:
        ports = self.board.ports[self.number % len(self.board.ports)]
        with output.open("w") as self.output:
            while not self.board.is_over.value:
                if port := ports[self.protocol is RestRows]:
                    with suppress(*LOST_CONNECTION):
                        self.converse(port)
                    self.give_up(lambda request: not request.token)
                else:
                    time.sleep(0.001)
            self.give_up(lambda _: True)

    def converse(self, port: int) -> None:
        with closing(self.protocol(port, self.table)) as connection:
            while not self.board.is_over.value:
                if not self.unanswered:
                    rows = self.rng.sample(range(ROWS), 1 if self.protocol is RestRows else self.rng.randint(1, ROWS))
                    requests = [self.draw(f"round{self.board.round.value}-{row}") for row in rows]
                    self.unanswered = [(request, time.monotonic_ns()) for request in requests]
                for answer in connection.answers([request for request, _ in self.unanswered]):
                    self.record(*self.unanswered.pop(0), answer)
                    self.board.answers[self.number] += 1

    def draw(self, row: str) -> Request:
        while True:
            call = self.mix(self.rng, self.seen[row])
            request = Request(row, call, token()["cellar.token"] if call and self.rng.random() < 0.25 else None)
            if self.protocol.can_make(request):
                return request

    def give_up(self, on: Callable[[Request], bool]) -> None:
        """The other requests are sent again, and must then apply once."""
        for request, start in self.unanswered:
            if on(request) and request.call:
                self.record(request, start, None)
        self.unanswered = [(request, start) for request, start in self.unanswered if not on(request)]

    def record(self, request: Request, start: int, answer: Json) -> None:
        end = time.monotonic_ns()
        line = {"client": self.number, "row": request.row, "call": request.call, "answer": answer}
        print(json.dumps(line | {"start": start, "end": end}), file=self.output)
        if answer is None or answer.get("held") is False:
            return
        seen = self.seen[request.row]
        seen[:] = answer.get("row", seen)
        for cell in request.call.get("put", ()):
            seen[cell["column"]] = cell["value"]


def record(servers: Sequence[Server], table: str, mix: Mix, seed: int, rounds: int, folder: Path) -> list[Path]:
    """Returns a file for each client. The seed gives the calls and the victims, but not how they interleave."""
    board, rng = Board(len(servers)), random.Random(seed)
    files = [folder / f"client{number}.jsonl" for number in range(CLIENTS)]
    clients = [
        PROCESSES.Process(target=Client(number, board, table, mix, seed).run, args=[file])
        for number, file in enumerate(files)
    ]

    def let_clients_work() -> None:
        for ports, server in zip(board.ports, servers, strict=True):
            ports[:] = server.port, server.rest_port
        before = list(board.answers)

        def have_made(calls: int) -> bool:
            assert all(client.is_alive() for client in clients), "a client has failed"
            assert all(server.running for server in servers), "a server has died by itself"
            return all(now - then >= calls for now, then in zip(board.answers, before, strict=True))

        # Call by call, so that only a client that is stuck fails the wait, however slow the machine is.
        for calls in range(1, CALLS_EACH + 1):
            wait_until(partial(have_made, calls), "an answer for every client")

    for client in clients:
        client.start()
    try:
        for board.round.value in range(rounds):
            let_clients_work()
            victim = rng.randrange(len(servers))
            board.ports[victim][:] = 0, 0
            servers[victim].kill()
            servers[victim].start()
            let_clients_work()
    finally:
        board.is_over.value = True
        for client in clients:
            client.join(PATIENCE_SECONDS)
            client.kill()
    assert [client.exitcode for client in clients] == [0] * CLIENTS
    return files


def run_checker(history: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([CHECKER], input=history, cwd=folder, capture_output=True, text=True)


def census(history: str) -> Counter[str]:
    """How many calls there are of each kind and outcome, such as `check+put held`."""
    counts: Counter[str] = Counter()
    for line in map(json.loads, history.splitlines()):
        kind = "+".join(line["call"]) or "get"
        held = {True: " held", False: " failed", None: ""}
        counts["unknown" if line["answer"] is None else kind + held[line["answer"].get("held")]] += 1
    return counts


def assert_linearizable(servers: Sequence[Server], mix: Mix, seed: int, rounds: int, folder: Path) -> None:
    with open_table(servers[0].address) as table:
        servers[0].enable_tokens(table.name)
    history = "".join(file.read_text() for file in record(servers, table.name, mix, seed, rounds, folder))
    counts = census(history)
    print(f"seed {seed}: {counts.total()} calls and {rounds} kills: {dict(counts)}")
    verdict = run_checker(history, folder)
    assert verdict.returncode == 0, f"{verdict.stdout}{verdict.stderr}the history and its drawings are in {folder}"
    # Rows on which no check ever holds, or ever fails, would prove little.
    assert {"check+put held", "check+put failed", "check+delete held", "check+delete failed"} <= counts.keys()
