"""Clients that take what they can from a server, on all its ports at once. The tests use them too."""

import http.client
import json
import random
import resource
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, islice

from bench.processes import LOOPBACK, BenchError
from bench.thrift import I32, PATIENCE_SECONDS, Thrift, binary, cell, message, nested, number, row, structs

TABLE = b"rude"
ROWS, VALUE_BYTES = 200, 10_000
OBJECT_PATH, SET_PATH = "/buckets/rude/keys/k", "/types/sets/buckets/rude/datatypes/k"
PB_GET, PB_PUT, PB_FETCH = 9, 11, 80


@dataclass(frozen=True)
class Ports:
    """Of a server on loopback."""

    thrift: int
    rest: int
    riak_http: int
    riak_pb: int
    admin: int


def http_request(method: str, path: str, body: bytes = b"", length: int | None = None, more: str = "") -> bytes:
    head = f"{method} {path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n{more}"
    return f"{head}Content-Length: {len(body) if length is None else length}\r\n\r\n".encode() + body


def pb_request(code: int, *fields: bytes) -> bytes:
    """Of short strings, numbered from one."""
    body = b"".join(bytes([at << 3 | 2, len(field)]) + field for at, field in enumerate(fields, 1))
    return struct.pack(">IB", 1 + len(body), code) + body


def store_large_values(ports: Ports) -> None:
    """A table, an object and a set, each of about 2 MB."""
    chance = random.Random(1)
    with Thrift(f"{LOOPBACK}:{ports.thrift}") as thrift:
        thrift.create(TABLE)
        thrift.put(TABLE, [row(b"%03d" % at, [cell(b"v", chance.randbytes(VALUE_BYTES))]) for at in range(ROWS)])
    members = json.dumps({"add_all": [chance.randbytes(500).hex() for _ in range(2000)]}).encode()
    with closing(http.client.HTTPConnection(LOOPBACK, ports.riak_http, timeout=PATIENCE_SECONDS)) as riak:
        for path in OBJECT_PATH, SET_PATH:
            riak.request("POST", path, members, {"Content-Type": "application/json"})
            if reason := riak.getresponse().read():
                raise BenchError(f"cannot store {path}: {reason.decode()}")


@contextmanager
def crowd(openings: list[tuple[int, bytes]], count: int) -> Iterator[list[socket.socket]]:
    """Connections that each send their port's opening, as far as the server takes it, and read nothing."""
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with ExitStack() as stack:
        connections = []
        for port, opening in islice(cycle(openings), count):
            connections.append(stack.enter_context(socket.create_connection((LOOPBACK, port), PATIENCE_SECONDS)))
            connections[-1].setblocking(False)
            with suppress(ConnectionError):
                connections[-1].send(opening)
        yield connections


@contextmanager
def never_reading(ports: Ports, count: int) -> Iterator[list[socket.socket]]:
    """Each asks for more than the sockets between it and the server can hold."""
    scan = message("getScannerResults", binary(1, TABLE) + nested(2, b"") + number(I32, 3, ROWS))
    openings = [
        (ports.thrift, scan * 5),
        (ports.thrift, http_request("POST", "/", scan[4:]) * 5),
        (ports.rest, http_request("GET", "/rude/*") * 5),
        (ports.rest, http_request("GET", "/rude/001/f:v") * 700),
        (ports.riak_http, http_request("GET", OBJECT_PATH) * 5),
        (ports.riak_http, http_request("GET", SET_PATH) * 5),
        (ports.riak_pb, pb_request(PB_GET, b"rude", b"k") * 5),
        (ports.riak_pb, pb_request(PB_FETCH, b"rude", b"k", b"sets") * 5),
        (ports.admin, http_request("GET", "/console/console.css") * 700),
    ]
    with crowd(openings, count) as connections:
        yield connections


def unfinished_uploads(ports: Ports, sent: int, declared: int = 8_000_000) -> list[tuple[int, bytes]]:
    start = b"x" * sent
    put = message("putMultiple", binary(1, TABLE) + structs(2, [row(b"r", [cell(b"v", bytes(declared))])]))
    return [
        (ports.thrift, put[: 100 + sent]),
        (ports.thrift, put[4 : 100 + sent]),
        (ports.thrift, http_request("POST", "/", put[4 : 100 + sent], len(put) - 4)),
        (ports.rest, http_request("PUT", "/rude/r/f:v", start, declared)),
        (ports.riak_http, http_request("PUT", OBJECT_PATH, start, declared, "Content-Type: text/plain\r\n")),
        (ports.riak_pb, struct.pack(">IB", declared, PB_PUT) + start),
        (
            ports.admin,
            http_request("POST", "/replication", start, declared, "Content-Type: application/x-protobuf\r\n"),
        ),
    ]


@contextmanager
def trickling(ports: Ports, count: int) -> Iterator[list[socket.socket]]:
    """Each sends the start of a head or a body, and then a byte a second."""
    head = b"GET /" + b"x" * 10_000
    heads = [(port, head[:size]) for port in (ports.rest, ports.riak_http) for size in (10, len(head))]
    with crowd([*unfinished_uploads(ports, 0), *unfinished_uploads(ports, 100_000), *heads], count) as connections:
        stopped = threading.Event()

        def trickle() -> None:
            while not stopped.wait(1):
                for connection in connections:
                    with suppress(ConnectionError, BlockingIOError):
                        connection.send(b"x")

        sender = threading.Thread(target=trickle)
        sender.start()
        try:
            yield connections
        finally:
            stopped.set()
            sender.join()


@contextmanager
def hoarding_files(ports: Ports, count: int) -> Iterator[list[socket.socket]]:
    """Each takes a descriptor for its socket and, once memory for requests has run out, one for a spool."""
    with crowd(unfinished_uploads(ports, 200_000), count) as connections:
        yield connections


def abandon_scanners(ports: Ports, count: int, between: Callable[[], object] = lambda: None) -> None:
    """A third through each API that has them, on one connection each. Those of Thrift 2 fetch a row first."""
    batch = 100
    old_open = message("scannerOpen", binary(1, TABLE) + binary(2, b""))
    new_open = message("openScanner", binary(1, TABLE) + nested(2, binary(1, b"r")))
    rest_open = http_request("PUT", "/rude/scanner", b"{}", more="Content-Type: application/json\r\n")
    with (
        Thrift(f"{LOOPBACK}:{ports.thrift}") as old,
        Thrift(f"{LOOPBACK}:{ports.thrift}") as new,
        socket.create_connection((LOOPBACK, ports.rest), PATIENCE_SECONDS) as rest,
        rest.makefile("rb") as rest_replies,
    ):
        new.put(TABLE, [row(b"r", [cell(b"v", b"small")])])
        for _ in range(0, count, 3 * batch):
            old.socket.sendall(old_open * batch)
            new.socket.sendall(new_open * batch)
            rest.sendall(rest_open * batch)
            fetches = [
                message("getScannerRows", number(I32, 1, new.receive()) + number(I32, 2, 1)) for _ in range(batch)
            ]
            new.socket.sendall(b"".join(fetches))
            for _ in range(batch):
                old.receive()
                new.receive()
                if b" 201 " not in (status := rest_replies.readline()):
                    raise BenchError(f"REST opened no scanner: {status.decode()}")
                while rest_replies.readline().strip():
                    pass
            between()
