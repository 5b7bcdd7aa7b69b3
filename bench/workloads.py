"""The workloads that make up the report, in the order they run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    loadgen_workload: str
    fixed_connections: int | None = None


LOAD = Workload("load", "bulk load in rows: 100 a call, 4 connections", "load", fixed_connections=4)

WORKLOADS = [
    LOAD,
    Workload("get", "get a row", "get"),
    Workload("put", "put a row", "put"),
    Workload("increment", "increment a cell", "increment"),
    Workload("hot-increment", "increment one hot cell", "hot-increment"),
    Workload("check-and-put", "checkAndPut, uncontended", "check-and-put"),
    Workload("scan", "scan 100 rows in one call", "scan"),
    Workload("single-get", "get, on one connection", "get", fixed_connections=1),
]
