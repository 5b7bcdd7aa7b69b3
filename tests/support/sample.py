"""Writes a small data directory with every kind of record, for later releases to open.

    PYTHONPATH=tests:tests/conformance/hbase-thrift build/venv/bin/python -m support.sample tests/samples/NAME

Everything is written twice: under the name `filed` before a restart, which moves it into table files, and under
`logged` after it. `held.json` has what clients kept from then.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from support.client import Connection, Json, Table, column, pack, token
from support.clock import DAY_MS, MINUTE_MS, Clock, shifted_clock
from support.data_types import Key
from support.process import Server
from support.riak import Riak, create_type
from support.sites import Site, Wire, await_streaming
from support.stores import create
from support.waiting import wait_until

HALVES = ("filed", "logged")
START = 1_800_000_000_000
WINDOW_MS = DAY_MS
# Of a token whose window has passed by the next restart.
FORGOTTEN = {half: START - WINDOW_MS + (10 * number + 5) * MINUTE_MS for number, half in enumerate(HALVES)}
WIDE = {f"f:{number:03}": f"value {number:020}" for number in range(300)} | {"g:large": "large " * 2000}
MEMBERS = [f"member {number:03}" for number in range(200)]
LARGE_SIBLING = b"large " * 1000


def write_afar(there: Site, here: Site, half: str) -> None:
    """These give keys a second actor."""
    there.bucket = here.bucket = half
    there.update("counters/k", increment=100)
    there.update("sets/k", add="from afar")
    here.await_value("counters/k", 100)
    here.await_value("sets/k", ["from afar"])


def write_what_is_swept(connection: Connection, half: str) -> None:
    """The sweeping flushes the log, so this has to come first."""
    connection.createNamespace(namespaceDesc={"name": half, "configuration": {"owner": "us"}})
    for name in ("dropped", "truncated", "altered"):
        table = create(connection, f"{half}:{name}", {"name": "f"}, {"name": "g"})
        table.put("r", {"f:a": "1", "g:a": "2"})
        if name == "altered":
            connection.deleteColumnFamily(tableName=table.table_name, column="g")
        else:
            table.drop() if name == "dropped" else table.truncate()
    table.increment("forgotten", "f:n", attributes=token(f"t1.{FORGOTTEN[half]}.{half}"))


def write_cells(table: Table) -> None:
    for timestamp in (1, 2, 3, 4):
        table.put("versions", {"f:a": str(timestamp)}, timestamp=timestamp)
    table.put("\x00\xff", {"f:": "", "g:\x00\xff": "\x00\xff"}, timestamp=0)
    table.put("wide", WIDE)
    table.put("server's time", {"f:a": "v"})
    table.put("client's time", {"f:a": "v"}, timestamp=START + DAY_MS)
    table.put("own lifetime", {"f:a": "v"}, attributes={"_ttl": pack(DAY_MS)})
    table.put("family's lifetime", {"brief:a": "older"}, timestamp=START - 1)
    table.put("family's lifetime", {"brief:a": "newer"}, timestamp=START)
    table.put("kept deleted", {"kept:a": "v"}, timestamp=10)
    table.delete("kept deleted", timestamp=20)
    for kind in ("DELETE_COLUMN", "DELETE_COLUMNS", "DELETE_FAMILY", "DELETE_FAMILY_VERSION"):
        target = column("f" if "FAMILY" in kind else "f:a") | {"timestamp": 10}
        table.connection.deleteSingle(table=table.name, tdelete={"row": kind, "columns": [target], "deleteType": kind})
    table.delete("deleted until tomorrow", timestamp=START + DAY_MS)


def use_tokens(table: Table, riak: Riak, half: str) -> list[Json]:
    """Returns the answers, which a second call must get too."""
    counter = Key(riak, "counters", half)
    return [
        table.increment("tokens", "f:n", 7, attributes=token(f"t1.{START}.{half}")),
        table.append("tokens", "f:text", "once", attributes=token(f"bare {half}")),
        table.increment_within("tokens", "f:n", -9, minimum=0, attributes=token(f"bounded {half}")),
        counter.send({"increment": 5}, "?returnbody=true", idempotency_key=f"counter {half}").json()["value"],
    ]


def write_tables(connection: Connection, half: str) -> Table:
    connection.createNamespace(namespaceDesc={"name": f"{half}_empty"})
    families = [
        {"name": "f", "maxVersions": 3, "attributes": {"note": "\x00\xff"}, "configuration": {"a": "b"}},
        {"name": "g"},
        {"name": "brief", "maxVersions": 2, "minVersions": 1, "timeToLive": DAY_MS // 1000},
        {"name": "kept", "keepDeletedCells": "TRUE"},
    ]
    table = create(connection, f"{half}:cells", *families, attributes={"note": "kept"}, splitKeys=["m", "\xff"])
    write_cells(table)
    disabled = create(connection, f"{half}:disabled", durability="ASYNC_WAL")
    disabled.put("r", {"f:a": "v"})
    disabled.disable()
    return table


def write_data_types(server: Server, riak: Riak, half: str) -> Json:
    for datatype in ("gset", "hll"):
        create_type(server, f"{half}-{datatype}", datatype=datatype)
        Key(riak, f"{half}-{datatype}", half).update({"add_all": ["a", "b", "c"]})
    Key(riak, "registers", half).update({"assign": "text"})
    Key(riak, "flags", half).update({"enable": True})
    riak.post(f"/buckets/{half}/counters/old", "3").expect(204)

    members = Key(riak, "sets", half)
    members.update({"add_all": [*MEMBERS, "seen and removed", "removed unseen"]})
    members.update({"remove": "seen and removed", "context": members.context()})
    members.update({"remove": "removed unseen"})
    held = {"set": members.context(), "register": Key(riak, "registers", half).context()}
    members.update({"add": "after the context"})

    fields = Key(riak, "maps", half)
    inner = {"update": {"n_counter": -2, "s_set": {"add": "inner"}}}
    kept = {"n_counter": 1, "r_register": "text", "f_flag": "enable", "s_set": {"add": "a"}, "m_map": inner}
    fields.update({"update": kept | {"gone_set": {"add": "a"}, "gone_counter": 4}})
    fields.update({"remove": ["gone_set", "gone_counter"], "context": fields.context()})
    deleted = Key(riak, "sets", f"{half}-deleted")
    deleted.update({"add": "a"})
    deleted.delete()
    return held


def write_objects(server: Server, riak: Riak, half: str) -> Json:
    metadata = {"X-Riak-Meta-Color": "red", "Link": '</buckets/b/keys/k>; riaktag="next"', "X-Riak-Index-n_int": "-7"}
    riak.put(f"/buckets/{half}/keys/plain", {"a": 1}, metadata).expect(204)
    riak.put(f"/buckets/{half}/keys/deleted", "v").expect(204)
    riak.delete(f"/buckets/{half}/keys/deleted").expect(204)
    create_type(server, f"{half}-siblings", allow_mult=True, n_val=5)
    path = f"/types/{half}-siblings/buckets/{half}/keys/k"
    first = riak.put(f"{path}?returnbody=true", "first").expect(200).headers["X-Riak-Vclock"]
    riak.put(path, "small", {"x-riak-index-t_bin": "small"}).expect(204)
    riak.put(path, LARGE_SIBLING, {"x-riak-index-t_bin": "large"}).expect(204)
    riak.delete(path, x_riak_vclock=first).expect(204)
    return {"siblings": riak.get(path).expect(300).headers["X-Riak-Vclock"]}


def write_half(server: Server, clock: Clock, half: str) -> Json:
    with Connection(2, server.address) as connection:
        write_what_is_swept(connection, half)
    clock.step(10 * MINUTE_MS)
    server.restart()
    with Connection(2, server.address) as connection, Riak(server.riak_http_port) as riak:
        riak.put(f"/buckets/{half}/props", {"props": {"allow_mult": True, "n_val": 4}}).expect(204)
        table = write_tables(connection, half)
        use_tokens(table, riak, half)
        held = write_data_types(server, riak, half) | write_objects(server, riak, half)
        return held | {"cluster": connection.getClusterId()}


def write_sample(sample: Path, scratch: Path) -> None:
    for name in ("here", "there"):
        (scratch / name).mkdir()
    with shifted_clock(scratch) as clock:
        clock.set(START)
        with Server(scratch / "here", "--site", "here", "--token-window", str(WINDOW_MS // 1000)) as server:
            here = Site("here", server)
            wire = Wire(here)
            with Server(scratch / "there", "--site", "there", "--peer", wire.address) as peer:
                there = Site("there", peer)
                await_streaming(here, there)
                for half in HALVES:
                    write_afar(there, here, half)
            wire.close()
            wait_until(lambda: here.peers("there")[0]["state"] == "unreachable", "the peer to be missed")
            # From here on outboxes, feeds and tags wait for the peer.
            held = {half: write_half(server, clock, half) for half in HALVES}
    shutil.copytree(server.data, sample / "data", ignore=shutil.ignore_patterns("LOCK", "OPTIONS-*"))
    (sample / "held.json").write_text(json.dumps(held, indent=2) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_sample(Path(sys.argv[1]), Path(folder))
