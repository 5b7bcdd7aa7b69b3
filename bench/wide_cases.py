"""Every interface, and inputs that nothing was tuned on, in the order they run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from bench.loadgen_runner import TableShape
from bench.workloads import Protocol, Workload

WIDE = "wide"
SMALL_MEMORY_MIB = 128
# The share of --memory that caches rows and blocks.
CACHE_SHARE = 0.4
# In times the usual duration.
SUSTAINED = 30


@dataclass(frozen=True)
class Interface:
    name: str
    title: str
    protocol: Protocol
    prefix: str  # Of cellar-bench's workloads.
    flags: tuple[str, ...] = ()


THRIFTS = [
    Interface(f"thrift{version}-{wire}", f"Thrift {version} {label}", Protocol.THRIFT, prefix, (flag,))
    for version, prefix in ((2, ""), (1, "thrift1-"))
    for wire, label, flag in (
        ("framed", "framed", "--transport=framed"),
        ("buffered", "buffered", "--transport=buffered"),
        ("compact", "compact", "--compact"),
        ("http", "HTTP", "--transport=http"),
    )
]
THRIFT = THRIFTS[0]
REST = Interface("rest", "REST", Protocol.REST, "rest-")
RIAK_HTTP = Interface("riak-http", "Riak HTTP", Protocol.RIAK_HTTP, "riak-")
RIAK_PB = Interface("riak-pb", "Riak PB", Protocol.RIAK_PB, "pb-")
INTERFACES = [*THRIFTS, REST, RIAK_HTTP, RIAK_PB]


class Server(Enum):
    USUAL = auto()
    SECURE = auto()
    SMALL = auto()


class Table(Enum):
    USUAL = auto()
    TINY = auto()
    LARGE = auto()
    WIDE = auto()
    VERSIONS = auto()
    COLD = auto()
    OBJECTS = auto()

    def shape(self, usual: TableShape) -> TableShape:
        """Most grow with the usual table, and have at most its bytes."""
        cold_bytes = int(10 * CACHE_SHARE * SMALL_MEMORY_MIB) << 20
        return {
            Table.USUAL: usual,
            Table.TINY: replace(usual, value_size=10),
            Table.LARGE: TableShape(max(1, usual.rows // 1000), 1, 1_000_000),
            Table.WIDE: TableShape(max(1, usual.rows // 2000), 10_000, 100),
            Table.VERSIONS: TableShape(max(1, usual.rows // 200), 1, 100, versions=1000),
            Table.COLD: replace(usual, rows=cold_bytes // (usual.cells * usual.value_size)),
            Table.OBJECTS: TableShape(usual.rows, 1, 1000),
        }[self]


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    call: str
    flags: tuple[str, ...] = ()
    interface: Interface = THRIFT
    table: Table = Table.USUAL
    server: Server = Server.USUAL
    connections: int | None = None
    is_sustained: bool = False

    @property
    def workload(self) -> Workload:
        interface = self.interface
        call, flags = interface.prefix + self.call, (*interface.flags, *self.flags)
        return Workload(self.name, self.title, call, self.connections, interface.protocol, flags=flags)


CALLS = {"get": "get", "multi-get": "get 100 rows", "scan": "scan 100 rows", "put": "put"}
FORMATS = {"json": "JSON", "xml": "XML", "protobuf": "protobuf", "raw": "raw"}
YCSB = {
    "a": "50% updates",
    "b": "5% updates",
    "c": "only gets",
    "d": "latest rows, 5% inserts",
    "e": "short scans, 5% inserts",
    "f": "50% read-modify-writes",
}


def each_call(name: str, title: str, calls: str, like: Case) -> Iterator[Case]:
    for call in calls.split():
        yield replace(like, name=f"{name}-{call}", title=f"{title}: {CALLS[call]}", call=call)


PLAIN = Case("", "", "")


def reads() -> Iterator[Case]:
    """On the usual table as the load left it."""
    for thrift in THRIFTS:
        yield from each_call(thrift.name, thrift.title, "get scan", replace(PLAIN, interface=thrift))
    yield Case("reverse-scan", "scan 100 rows backwards", "reverse-scan")
    yield Case("filtered-scan", "scan 1,000 rows, a value filter keeps 10", "value-scan")
    yield Case("big-multi-get", "get 1,000 rows in one call", "multi-get", ("--batch=1000",), connections=8)


def writes() -> Iterator[Case]:
    for thrift in THRIFTS:
        yield from each_call(thrift.name, thrift.title, "put", replace(PLAIN, interface=thrift))
    yield from each_call("zipfian", "zipfian keys", "get put", replace(PLAIN, flags=("--zipfian",)))
    for letter, mix in YCSB.items():
        yield Case(f"ycsb-{letter}", f"YCSB {letter.upper()}: {mix}", f"ycsb-{letter}")
    yield from each_call("one-connection", "1 connection", "get put", replace(PLAIN, connections=1))
    yield from each_call("many-connections", "5,000 connections", "get put", replace(PLAIN, connections=5000))


def other_interfaces() -> Iterator[Case]:
    for name, label in FORMATS.items():
        # A raw reply is one value.
        calls = "get scan put" if name == "raw" else "get multi-get scan put"
        like = replace(PLAIN, interface=REST, flags=(f"--format={name}",))
        yield from each_call(f"rest-{name}", f"REST {label}", calls, like)
    for riak in RIAK_HTTP, RIAK_PB:
        like = replace(PLAIN, interface=riak, table=Table.OBJECTS)
        yield from each_call(riak.name, f"{riak.title} objects", "put get", like)
        yield Case(f"{riak.name}-deep-map", f"{riak.title}: update a map 16 deep", "map-update", ("--depth=16",), riak)


def other_shapes() -> Iterator[Case]:
    yield from each_call("tiny", "10-byte values", "get scan put", replace(PLAIN, table=Table.TINY))
    yield from each_call("large", "1 MB values", "get put", replace(PLAIN, table=Table.LARGE, connections=8))
    yield Case("wide-row-get", "10,000 columns: get all", "get", table=Table.WIDE, connections=8)
    like = replace(PLAIN, table=Table.WIDE, flags=("--one-column",))
    yield from each_call("wide-column", "one of 10,000 columns", "get put", like)
    yield Case("newest-version-get", "1,000 versions: get the newest", "get", table=Table.VERSIONS)
    yield Case("all-versions-get", "1,000 versions: get all", "get", ("--read-versions=1000",), table=Table.VERSIONS)


def other_servers() -> Iterator[Case]:
    for interface in THRIFT, REST, RIAK_HTTP, RIAK_PB:
        table = Table.OBJECTS if interface in (RIAK_HTTP, RIAK_PB) else Table.USUAL
        like = replace(PLAIN, interface=interface, table=table, server=Server.SECURE)
        calls = "get put" if interface == THRIFT else "get"
        yield from each_call(f"tls-{interface.name}", f"TLS and a password, {interface.title}", calls, like)
    like = replace(PLAIN, table=Table.COLD, server=Server.SMALL)
    yield from each_call("cold", "ten times the cache", "get scan put", like)


CASES = [
    *reads(),
    *writes(),
    *other_interfaces(),
    *other_shapes(),
    *other_servers(),
    # Last, as it leaves the most compaction behind.
    Case("sustained-put", "sustained puts", "put", is_sustained=True),
]
