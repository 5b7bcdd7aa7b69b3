"""For the commands that move whole stores: varied contents, and a way to compare them."""

import hashlib
import subprocess
import time
from pathlib import Path

from support.client import MAX_I32, Connection, Json, Table, column, noise, pack, tput
from support.data_types import Key
from support.process import BINARY, MIB, Server, size_of
from support.riak import Riak, create_type
from support.waiting import PATIENCE_SECONDS, now_ms

BULK_ROWS = 4000
DAY_MS = 24 * 60 * 60 * 1000
OBJECT = "/buckets/b/keys/large"
TYPES = {"counters": {"increment": 5}, "sets": {"add_all": list(map(str, range(3000)))}, "visits": {"add": "x"}}


def cellar(*arguments: object, prefix: tuple[str, ...] = ()) -> subprocess.CompletedProcess[str]:
    command = [*prefix, BINARY, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=5 * PATIENCE_SECONDS)


def succeeds(*arguments: object) -> str:
    outcome = cellar(*arguments)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    return outcome.stdout


def fails(*arguments: object) -> str:
    outcome = cellar(*arguments)
    assert outcome.returncode == 1, outcome.stdout + outcome.stderr
    return outcome.stdout + outcome.stderr


def kill_midway(destination: Path, *arguments: object) -> None:
    """With SIGKILL, once the command has put 16 MiB into that folder."""
    with subprocess.Popen([BINARY, *map(str, arguments)]) as process:
        try:
            while size_of(destination) < 16 * MIB:
                assert process.poll() is None
                time.sleep(0.002)
        finally:
            process.kill()


def create(connection: Connection, name: str, *families: Json, **fields: Json) -> Table:
    space, _, qualifier = name.rpartition(":")
    table = Table(connection, name)
    table.table_name = {"ns": space or "default", "qualifier": qualifier}
    split_keys = fields.pop("splitKeys", [])
    description = {"tableName": table.table_name, "columns": list(families) or [{"name": "f"}], **fields}
    connection.createTable(desc=description, splitKeys=split_keys)
    return table


def fill_bulk(connection: Connection) -> None:
    """With 40 MB that do not compress."""
    bulk = create(connection, "bulk", splitKeys=["1", "3"])
    for first in range(0, BULK_ROWS, 500):
        bulk.put_rows({f"{row:04}": {"f:a": noise(row, 10_000)} for row in range(first, first + 500)})


def fill(server: Server) -> None:
    with Connection(2, server.address) as connection:
        fill_bulk(connection)
        connection.createNamespace(namespaceDesc={"name": "shop", "configuration": {"owner": "us"}})
        connection.createNamespace(namespaceDesc={"name": "unused"})
        families = [{"name": "f", "maxVersions": 500}, {"name": "g", "timeToLive": 10**7}]
        odd = create(connection, "shop:odd", *families, attributes={"note": "kept"})
        odd.put("\x00", {"f:": "", "g:\x00\xff": "\x00\xff"})
        odd.put("\xff" * 32_000, {"f:a": "v"})
        odd.put("lifetime", {"f:a": "v"}, attributes={"_ttl": pack(DAY_MS)})
        odd.put("gone", {"f:a": "v"})
        odd.delete("gone")
        odd.increment("counter", "f:n", 7)
        times = [0, *range(1000, 1300), now_ms() + DAY_MS, 2**63 - 2]
        versions = [column("f:a") | {"value": str(at), "timestamp": at} for at in times]
        connection.put(table=odd.name, tput={"row": "versions", "columnValues": versions})
        for number in range(3):
            odd.put("huge", {f"f:large{number}": noise(number, 3 * MIB)})
        odd.put("wide", {f"f:{number}": "v" for number in range(30_000)})
        create(connection, "empty")
        sealed = create(connection, "sealed")
        connection.put(table=sealed.name, tput=tput("r", {"f:a": "v"}))
        description = connection.getTableDescriptor(table=sealed.table_name)
        connection.modifyTable(desc=description | {"attributes": {"READONLY": "true"}})
    create_type(server, "visits", datatype="hll")
    with Riak(server.riak_http_port) as riak:
        for name, update in TYPES.items():
            Key(riak, name, "b").update(update)
        riak.put(OBJECT, noise(1, 3 * MIB).encode("latin-1"), {"X-Riak-Index-n_int": "7"}).expect(204)


def digest_of(table: Table) -> tuple[int, str]:
    digest, scanner, rows = hashlib.sha256(), table.open_scanner(maxVersions=MAX_I32), 0
    while batch := table.fetch(scanner, 500):
        for result in batch:
            rows += 1
            digest.update(result["row"].encode())
            for cell in result["columnValues"]:
                digest.update(f"{cell['family']}:{cell['qualifier']}@{cell['timestamp']}={cell['value']};".encode())
    return rows, digest.hexdigest()


def contents(server: Server) -> Json:
    """All that fill() wrote, as clients see it."""
    seen: Json = {}
    with Connection(2, server.address) as connection:
        seen["namespaces"] = sorted(connection.listNamespaces())
        seen["shop"] = connection.getNamespaceDescriptor(name="shop")
        for description in connection.getTableDescriptorsByPattern(includeSysTables=False):
            name = "{ns}:{qualifier}".format(**description["tableName"])
            attributes = description.get("attributes", {})
            regions = connection.getAllRegionLocations(table=name)
            seen[name] = {
                "cells": digest_of(Table(connection, name)),
                "families": [
                    (each["name"], each["maxVersions"], each["timeToLive"]) for each in description["columns"]
                ],
                "attributes": (attributes.get("note"), attributes.get("READONLY")),
                "splits": [region["regionInfo"].get("startKey", "") for region in regions],
            }
    with Riak(server.riak_http_port) as riak:
        seen["types"] = {name: Key(riak, name, "b").get().json() for name in TYPES}
        stored = riak.get(OBJECT).expect(200)
        seen["object"] = (hashlib.sha256(stored.body).hexdigest(), stored.headers["X-Riak-Vclock"])
        seen["index"] = riak.get("/buckets/b/index/n_int/7").json()
    return seen


def expect_data_types_to_go_on(server: Server) -> None:
    with Riak(server.riak_http_port) as riak:
        counter, members = Key(riak, "counters", "b"), Key(riak, "sets", "b")
        count, first = counter.value(), members.value()[0]
        counter.update({"increment": 1})
        members.update({"remove": first, "context": members.context()})
        assert counter.value() == count + 1
        assert first not in members.value()
