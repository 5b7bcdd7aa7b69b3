"""The workloads that make up the report, in the order they run."""

from dataclasses import dataclass
from enum import Enum, auto


class Protocol(Enum):
    THRIFT = auto()
    REST = auto()
    RIAK_HTTP = auto()
    RIAK_PB = auto()


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    loadgen_workload: str
    fixed_connections: int | None = None
    protocol: Protocol = Protocol.THRIFT
    tokens: bool = False
    flags: tuple[str, ...] = ()  # Further options of cellar-bench.


RIAK_TITLES = {
    "increment": "increment a counter",
    "hot-increment": "increment one hot counter",
    "set-add": "add to small sets",
    "map-update": "update a map",
    "fetch": "fetch a counter",
    "small-set": "add to one set of 10",
    "large-set": "add to one set of 1,000,000",
    "set-fetch": "fetch a set of 10",
    "churned-fetch": "fetch a set of 10 that 1,000,000 have left",
}


def riak(prefix: str, label: str, protocol: Protocol) -> list[Workload]:
    return [
        Workload(f"{prefix}-{name}", f"Riak {label}: {title}", f"{prefix}-{name}", protocol=protocol)
        for name, title in RIAK_TITLES.items()
    ]


LOAD = Workload("load", "bulk load in rows: 100 a call, 4 connections", "load", fixed_connections=4)

# What fills each protocol's table. Riak's workloads fill their own buckets.
LOADS = {
    Protocol.THRIFT: LOAD,
    Protocol.REST: Workload("rest-load", "REST: load", "rest-load", protocol=Protocol.REST),
}

WORKLOADS = [
    LOAD,
    Workload("get", "get a row", "get"),
    Workload("put", "put a row", "put"),
    Workload("token-put", "put a row, with a retry token", "put", tokens=True),
    Workload("increment", "increment a cell", "increment"),
    Workload("token-increment", "increment a cell, with a retry token", "increment", tokens=True),
    Workload("hot-increment", "increment one hot cell", "hot-increment"),
    Workload("token-hot-increment", "increment one hot cell, with a retry token", "hot-increment", tokens=True),
    Workload("check-and-put", "checkAndPut, uncontended", "check-and-put"),
    Workload("scan", "scan 100 rows in one call", "scan"),
    Workload("prefix-scan", "scan 100 rows by PrefixFilter, no bounds", "prefix-scan"),
    Workload("value-scan", "scan 1,000 rows, a value filter keeps 10", "value-scan"),
    Workload("single-get", "get, on one connection", "get", fixed_connections=1),
    Workload("rest-put", "REST: raw PUT", "rest-put", protocol=Protocol.REST),
    Workload("rest-get", "REST: JSON GET", "rest-get", protocol=Protocol.REST),
    *riak("riak", "HTTP", Protocol.RIAK_HTTP),
    Workload("single-small-set", "Riak HTTP: set of 10, one connection", "riak-small-set", 1, Protocol.RIAK_HTTP),
    Workload(
        "single-large-set", "Riak HTTP: set of 1,000,000, one connection", "riak-large-set", 1, Protocol.RIAK_HTTP
    ),
    *riak("pb", "PB", Protocol.RIAK_PB),
]
