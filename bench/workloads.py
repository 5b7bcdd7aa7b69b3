"""The workloads that make up the report, in the order they run."""

from dataclasses import dataclass
from enum import Enum, auto


class Protocol(Enum):
    THRIFT = auto()
    REST = auto()


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    loadgen_workload: str
    fixed_connections: int | None = None
    protocol: Protocol = Protocol.THRIFT


LOAD = Workload("load", "bulk load in rows: 100 a call, 4 connections", "load", fixed_connections=4)

# What fills each protocol's table.
LOADS = {
    Protocol.THRIFT: LOAD,
    Protocol.REST: Workload("rest-load", "REST: load", "rest-load", protocol=Protocol.REST),
}

WORKLOADS = [
    LOAD,
    Workload("get", "get a row", "get"),
    Workload("put", "put a row", "put"),
    Workload("increment", "increment a cell", "increment"),
    Workload("hot-increment", "increment one hot cell", "hot-increment"),
    Workload("check-and-put", "checkAndPut, uncontended", "check-and-put"),
    Workload("scan", "scan 100 rows in one call", "scan"),
    Workload("prefix-scan", "scan 100 rows by PrefixFilter, no bounds", "prefix-scan"),
    Workload("value-scan", "scan 1,000 rows, a value filter keeps 10", "value-scan"),
    Workload("single-get", "get, on one connection", "get", fixed_connections=1),
    Workload("rest-put", "REST: raw PUT", "rest-put", protocol=Protocol.REST),
    Workload("rest-get", "REST: JSON GET", "rest-get", protocol=Protocol.REST),
]
