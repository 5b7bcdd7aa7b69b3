"""A client that does a little of everything on a bounded set of keys, and checks each reply against what it wrote."""

import random
import socket
import uuid
from collections import Counter, defaultdict
from contextlib import ExitStack

from support.client import Connection, Table, column, refused, token, values_of
from support.process import HOST, Server
from support.raw import encode, http_head
from support.rest import RAW, Rest
from support.riak import Riak
from support.riak_pb import PbConnection, map_update, request
from wire import MODES

ROWS, KEYS, MEMBERS = 100, 20, 30
VALUE_SIZES = [10, 100, 1000, 10_000, 100_000]


class MixedLoad:
    """Its tables and buckets are its own. It needs the bucket types of `create_recorded_types`."""

    def __init__(self, server: Server, seed: int) -> None:
        self.server = server
        self.chance = random.Random(seed)
        self.bucket = f"mixed{seed}"
        self.steps = 0
        self.rows: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self.members: defaultdict[str, set[str]] = defaultdict(set)
        self.objects: dict[str, bytes] = {}
        self.connections = ExitStack()
        self._connect()
        self.table = Table.create(self.thrift2)
        self.tallies = Table.create(self.thrift2, {"name": "f", "maxVersions": 3})

    def step(self) -> None:
        activities = [
            *[self.write_row, self.read_row] * 3,
            *(self.delete_row, self.increment, self.take_lock, self.scan, self.abandon_scanner, self.make_mistakes),
            *(self.count, self.change_set, self.change_map, self.assign, self.grow_sets),
            *(self.write_object, self.resolve_siblings, self.list_keys, self.reconnect, self.leave_midway),
        ]
        self.steps += 1
        self.chance.choice(activities if self.steps % 200 else [self.churn_table, self.monitor])()

    def _connect(self) -> None:
        server, keep = self.server, self.connections.enter_context
        self.thrift1 = keep(Connection(1, server.address, self.chance.choice(MODES)))
        self.thrift2 = keep(Connection(2, server.address, self.chance.choice(MODES)))
        self.rest = keep(Rest(server.rest_port))
        self.riak = keep(Riak(server.riak_http_port))
        self.pb = keep(PbConnection(server.riak_pb_port))

    def _name(self, count: int = KEYS) -> str:
        return f"k{self.chance.randrange(count):03}"

    def _value(self) -> bytes:
        return self.chance.randbytes(self.chance.choice(VALUE_SIZES))

    def _data_type(self, bucket_type: str) -> tuple[str, dict[str, str]]:
        """One key: its path, and its fields for protobuf."""
        key = self._name()
        path = f"/types/{bucket_type}/buckets/{self.bucket}/datatypes/{key}"
        return path, {"type": bucket_type, "bucket": self.bucket, "key": key}

    def reconnect(self) -> None:
        self.connections.close()
        self._connect()
        self.table.connection = self.tallies.connection = self.thrift2

    def leave_midway(self) -> None:
        server, value = self.server, self._value()
        upload = http_head(f"Content-Length: {len(value)}", method="PUT", path="/buckets/b/keys/k") + value
        starts = {
            server.port: encode(1, "binary", "getRow", {"tableName": "t", "row": value.decode("latin-1")}),
            server.rest_port: upload,
            server.riak_http_port: upload,
            server.riak_pb_port: request("RpbPutReq", bucket="b", key="k", content={"value": value}),
            server.admin_port: upload,
        }
        port, start = self.chance.choice(list(starts.items()))
        with socket.create_connection((HOST, port)) as connection:
            connection.sendall(start[:-1])

    def write_row(self) -> None:
        row, value, name = self._name(ROWS), self._value(), self.table.name
        self.rows[row] = text = value.decode("latin-1")
        match self.chance.randrange(3):
            case 0:
                self.thrift1.mutateRow(tableName=name, row=row, mutations=[{"column": "f:v", "value": text}])
            case 1:
                self.table.put(row, {"f:v": text}, attributes=token())
            case _:
                self.rest.put(f"/{name}/{row}/f:v", value, content_type=RAW).expect(200)

    def read_row(self) -> None:
        row, name = self._name(ROWS), self.table.name
        match self.chance.randrange(3):
            case 0:
                found = [cell["value"] for cell in self.thrift1.get(tableName=name, row=row, column="f:v")]
            case 1:
                found = list(self.table.get(row).values())
            case _:
                reply = self.rest.get(f"/{name}/{row}")
                found = [] if reply.status == 404 else [value.decode("latin-1") for _, _, value in reply.cells()]
        assert found == ([self.rows[row]] if row in self.rows else [])

    def delete_row(self) -> None:
        row = self._name(ROWS)
        self.table.delete(row)
        self.rows.pop(row, None)

    def increment(self) -> None:
        """Each write is sent twice, and applies once."""
        row, timed, bare = self._name(), token(), str(uuid.uuid4())
        self.counts[row] += 2
        for _ in range(2):
            assert self.tallies.increment(row, "f:n", attributes=timed) == self.counts[row] - 1
        for _ in range(2):
            reply = self.rest.send("POST", f"/-/increment/{self.tallies.name}/{row}/f:n?by=1", idempotency_key=bare)
            assert reply.json() == {"applied": True, "value": self.counts[row]}

    def take_lock(self) -> None:
        row = self._name()
        assert self.tallies.check_and_put(row, "f:lock", "", "mine")
        assert not self.tallies.check_and_put(row, "f:lock", "", "yours")
        assert self.tallies.append(row, "f:lock", "!") == "mine!"
        assert self.tallies.check_and_delete(row, "f:lock", "mine!")

    def scan(self) -> None:
        prefix, name = self._name(ROWS)[:-1], self.table.name
        expected = sorted((row, value) for row, value in self.rows.items() if row.startswith(prefix))
        found: list[tuple[str, str]] = []
        match self.chance.randrange(3):
            case 0:
                scanner = self.thrift1.scannerOpenWithPrefix(tableName=name, startAndPrefix=prefix, columns=[])
                while batch := self.thrift1.scannerGetList(id=scanner, nbRows=4):
                    found += [(row["row"], row["columns"]["f:v"]["value"]) for row in batch]
                self.thrift1.scannerClose(id=scanner)
            case 1:
                rows = self.table.scan(filterString=f"RowFilter(=, 'regexstring:^{prefix}')")
                found = [(row["row"], values_of(row)["f:v"]) for row in rows]
            case _:
                reply = self.rest.get(f"/{name}/{prefix}*")
                found = [(row.decode(), value.decode("latin-1")) for row, _, value in reply.cells()]
        assert found == expected

    def abandon_scanner(self) -> None:
        self.tallies.fetch(self.tallies.open_scanner(columns=[column("f:n")]), 1)
        self.rest.open_scanner(self.table.name)

    def make_mistakes(self) -> None:
        with refused("TIOError"):
            Table(self.thrift2, f"missing{self.steps}").get("r")
        self.rest.put(f"/{self.table.name}/r", b"{").expect(400)
        self.riak.post(self._data_type("counters")[0], {"increment": "x"}).expect(400)

    def count(self) -> None:
        path, key = self._data_type("counters")
        self.counts[path] += 5
        self.pb.call("DtUpdateReq", **key, op={"counter_op": {"increment": 2}})
        self.riak.post(path, {"increment": 3}, idempotency_key=str(uuid.uuid4())).expect(204)
        assert self.pb.call("DtFetchReq", **key)["value"] == {"counter_value": self.counts[path]}

    def change_set(self) -> None:
        path, key = self._data_type("sets")
        added, removed = self._name(MEMBERS), self._name(MEMBERS)
        self.pb.call("DtUpdateReq", **key, op={"set_op": {"adds": [added, "always"]}})
        self.members[path] = (self.members[path] | {added, "always"}) - {removed}
        reply = self.riak.post(f"{path}?returnbody=true", {"remove": removed})
        assert reply.json()["value"] == sorted(self.members[path])
        if self.chance.random() < 0.05:
            self.riak.delete(path.replace("datatypes", "keys")).expect(204)
            del self.members[path]

    def change_map(self) -> None:
        path, key = self._data_type("maps")
        text = self._name(ROWS)
        self.counts[path] += 1
        self.pb.call("DtUpdateReq", **key, op=map_update("tags", "SET", set_op={"adds": [text]}))
        update = {"update": {"n_counter": 1, "inner_map": {"update": {"r_register": text}}}, "remove": ["tags_set"]}
        value = self.riak.post(f"{path}?returnbody=true", update).json()["value"]
        assert value == {"n_counter": self.counts[path], "inner_map": {"r_register": text}}

    def assign(self) -> None:
        text, verb = self._name(ROWS), self.chance.choice(["enable", "disable"])
        for bucket_type, update, value in (
            ("registers", {"assign": text}, text),
            ("flags", {verb: True}, verb == "enable"),
        ):
            path, _ = self._data_type(bucket_type)
            self.riak.post(path, update).expect(204)
            assert self.riak.get(path).json()["value"] == value

    def grow_sets(self) -> None:
        for bucket_type in "gsets", "hlls":
            path, _ = self._data_type(bucket_type)
            member = self._name(MEMBERS)
            self.members[path].add(member)
            value = self.riak.post(f"{path}?returnbody=true", {"add": member}).json()["value"]
            if bucket_type == "gsets":
                assert value == sorted(self.members[path])
            else:
                assert abs(value - len(self.members[path])) <= 2

    def write_object(self) -> None:
        key = self._name()
        path = f"/buckets/{self.bucket}/keys/{key}"
        if key in self.objects and self.chance.random() < 0.2:
            self.pb.call("RpbDelReq", bucket=self.bucket, key=key)
            del self.objects[key]
            self.riak.get(path).expect(404)
            return
        self.objects[key] = self._value()
        self.riak.put(path, self.objects[key], {"X-Riak-Index-size_int": str(len(self.objects[key]))}).expect(204)
        [content] = self.pb.call("RpbGetReq", bucket=self.bucket, key=key)["content"]
        assert content["value"] == self.objects[key]

    def resolve_siblings(self) -> None:
        key = {"type": "siblings", "bucket": self.bucket, "key": self._name()}
        added = self.pb.call("RpbPutReq", **key, content={"value": "rival"}, return_body=True)
        assert {content["value"] for content in added["content"]} - {b"resolved"} == {b"rival"}
        stored = self.pb.call(
            "RpbPutReq", **key, vclock=added["vclock"], content={"value": "resolved"}, return_body=True
        )
        assert [content["value"] for content in stored["content"]] == [b"resolved"]

    def list_keys(self) -> None:
        assert sorted(self.riak.get(f"/buckets/{self.bucket}/keys?keys=true").json()["keys"]) == sorted(self.objects)
        small = self.riak.get(f"/buckets/{self.bucket}/index/size_int/0/1000").json()["keys"]
        assert sorted(small) == sorted(key for key, value in self.objects.items() if len(value) <= 1000)

    def churn_table(self) -> None:
        table = Table.create(self.thrift2)
        table.put("r", {"f:a": "1"})
        table.truncate()
        assert table.contents() == {}
        table.drop()

    def monitor(self) -> None:
        with Rest(self.server.admin_port) as admin:
            for path in "/health", "/metrics", "/console/":
                admin.get(path).expect(200)
