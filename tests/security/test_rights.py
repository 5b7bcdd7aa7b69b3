"""What each right allows, and what belongs to whom."""

import pytest

from support.client import refused, token, tput, unique_name
from support.rest import cell_set
from support.riak_pb import RiakError
from support.security import DENIED, Secured


def test_a_reader_reads_and_changes_nothing(secured: Secured) -> None:
    bucket = f"/types/{secured.objects}/buckets/b"
    members = f"/types/{secured.sets}/buckets/b/datatypes/k"
    with secured.rest("reader") as rest, secured.riak("reader") as riak:
        assert rest("GET", f"/{secured.table}/r").cells() == [(b"r", b"f:q", secured.SECRET)]
        rest("GET", f"/{secured.table}/schema").expect(200)
        rest("PUT", f"/{secured.table}/r", cell_set((b"r", b"f:q", b"v"))).expect(403, "needs write on table")
        rest("DELETE", f"/{secured.table}/r").expect(403, "needs write")
        assert riak("GET", f"{bucket}/keys/k").body == secured.SECRET
        assert "k" in riak("GET", f"{bucket}/index/$key/a/z").json()["keys"]
        assert riak("GET", members).json()["value"] == [secured.SECRET.decode()]
        writes = [("PUT", f"{bucket}/keys/k"), ("DELETE", f"{bucket}/keys/k"), ("POST", members)]
        assert [riak(*write, {"add": "x"}).status for write in writes] == [403] * 3


def test_a_writer_of_rows_learns_nothing(secured: Secured) -> None:
    row, table = unique_name(), secured.table
    cell = {"family": "f", "qualifier": "q"}
    with secured.thrift("writer") as thrift, secured.rest("writer") as rest:
        thrift.put(table=table, tput=tput(row, {"f:q": "v"}))
        rest("DELETE", f"/{table}/{row}").expect(200)
        probes = {
            "get": {"tget": {"row": "r"}},
            "exists": {"tget": {"row": "r"}},
            "openScanner": {"tscan": {}},
            "getScannerResults": {"tscan": {}, "numRows": 1},
            "increment": {"tincrement": {"row": "r", "columns": [cell], "returnResults": False}},
            "append": {"tappend": {"row": "r", "columns": [cell | {"value": ""}]}},
            "checkAndPut": {"row": "r", **cell, "value": "guess", "tput": tput("r", {"f:other": "v"})},
            "checkAndDelete": {"row": "r", **cell, "value": "guess", "tdelete": {"row": "r"}},
            "cellarIncrementWithin": {"increment": {"row": "r", **cell, "amount": 0, "decimalText": True}},
        }
        for method, arguments in probes.items():
            with refused("TIOError", DENIED, "needs read"):
                getattr(thrift, method)(table=table, **arguments)
        rest("PUT", f"/{table}/r?check=append", cell_set((b"r", b"f:q", b""))).expect(403, "needs read and write")
    with secured.thrift("reader") as reader:
        assert not reader.exists(table=table, tget={"row": row})


def test_a_writer_of_keys_learns_nothing(secured: Secured) -> None:
    bucket = f"/types/{secured.objects}/buckets/b"
    with secured.riak("writer") as riak, secured.pb("writer") as pb:
        new = f"{bucket}/keys/{unique_name()}"
        assert [riak(method, new, b"v").status for method in ["DELETE", "PUT", "DELETE"]] == [204] * 3
        probes = [
            riak("GET", f"{bucket}/keys/k"),
            riak("GET", f"{bucket}/keys?keys=true"),
            riak("GET", f"{bucket}/index/$key/a/z"),
            riak("GET", f"/types/{secured.objects}/buckets?buckets=true"),
            riak("PUT", f"{bucket}/keys/k?returnbody=true", b"v"),
            riak("PUT", f"{bucket}/keys/k", b"v", if_none_match="*"),
            riak("DELETE", f"{bucket}/keys/k", if_match='"guess"'),
            riak("GET", f"/types/{secured.sets}/buckets/b/datatypes/k?member=guess"),
            riak("POST", f"/types/{secured.sets}/buckets/b/datatypes/k?returnbody=true", {"add": "x"}),
        ]
        assert [(reply.status, b"needs read" in reply.body) for reply in probes] == [(403, True)] * len(probes)
        for asks in ["return_body", "return_head", "if_none_match", "if_not_modified"]:
            with pytest.raises(RiakError, match="needs read"):
                pb.call("RpbPutReq", type=secured.objects, bucket="b", key="k", content={"value": "v"}, **{asks: True})


def test_pipelined_writes_are_judged_one_by_one(secured: Secured) -> None:
    row = unique_name()
    put = ("put", {"table": secured.table, "tput": tput(row, {"f:q": "v"})})
    increment = {"row": row, "columns": [{"family": "f", "qualifier": "n"}]}
    log_in = ("cellarLogIn", {"user": "root", "password": "wrong"})
    calls = [put, ("increment", {"table": secured.table, "tincrement": increment}), put, log_in, put]
    with secured.thrift("writer") as thrift:
        for number, (method, arguments) in enumerate(calls):
            thrift.client.write_call(method, arguments, number)
        thrift.client.transport.flush()
        replies = [thrift.client.read_reply(method, number) for number, (method, _) in enumerate(calls)]
    assert [DENIED in str(reply) for reply in replies] == [False, True, False, True, True]


def test_a_call_for_several_tables_writes_none_unless_all_are_allowed(secured: Secured) -> None:
    row = unique_name()
    increments = [{"table": table, "row": row, "column": "f:n", "ammount": 1} for table in [secured.table, "other"]]
    with secured.thrift("editor", api=1) as thrift:
        with refused("IOError", DENIED, "'other'"):
            thrift.incrementRows(increments=increments)
        assert thrift.getRow(tableName=secured.table, row=row) == []


def test_only_an_admin_changes_how_things_are_set_up(secured: Secured) -> None:
    schema, families = f"/{secured.namespace}:{unique_name()}/schema", {"ColumnSchema": [{"name": "f"}]}
    props = f"/types/{secured.objects}/buckets/{unique_name()}/props"
    with secured.rest("editor") as rest, secured.riak("editor") as riak:
        for method in ["PUT", "POST", "DELETE"]:
            rest(method, f"/{secured.table}/schema", families).expect(403, "needs admin")
        assert [riak(method, props, {"props": {}}).status for method in ["GET", "PUT", "DELETE"]] == [200, 403, 403]
    with secured.rest("owner") as rest, secured.riak("owner") as riak:
        with_code = families | {"coprocessor$1": "|com.example.Observer|1|"}
        rest("PUT", schema, with_code).expect(403, "admin on the server")
        rest("PUT", schema, families).expect(201)
        rest("POST", schema, with_code).expect(403, "admin on the server")
        rest("DELETE", schema).expect(200)
        rest("PUT", f"/namespaces/{secured.namespace}").expect(403, "admin on the server")
        riak("PUT", props, {"props": {"n_val": 1}}).expect(204)


def test_listings_show_only_what_the_user_has_a_right_on(secured: Secured) -> None:
    sibling = f"{secured.namespace}:{unique_name()}"
    with secured.rest("root") as root, secured.rest("writer") as writer:
        root("PUT", f"/{sibling}/schema", {"ColumnSchema": [{"name": "f"}]}).expect(201)
        assert {"name": sibling} in root("GET", "/").json()["table"]
        assert writer("GET", "/").json() == {"table": [{"name": secured.table}]}
        assert writer("GET", f"/namespaces/{secured.namespace}/tables").json() == {"table": [{"name": "t"}]}
        assert writer("GET", "/namespaces").json() == {"Namespace": [secured.namespace]}
        existing, missing = (writer("GET", f"/{sibling}{end}/exists").status for end in ["", "x"])
        assert existing == missing == 403


def test_riaks_figures_need_the_right_to_metrics(secured: Secured) -> None:
    with secured.riak("reader") as reader, secured.riak("prometheus") as prometheus:
        assert "node_gets" in prometheus("GET", "/stats").json()
        assert reader("GET", "/stats").json().keys() & {"node_gets", "riak_kv_version"} == {"riak_kv_version"}


def test_a_scanner_belongs_to_its_user(secured: Secured) -> None:
    with secured.thrift("reader") as opener, secured.thrift("reader") as again, secured.thrift("root") as other:
        scanner = opener.openScanner(table=secured.table, tscan={})
        with refused("TIllegalArgument", "never existed"):
            other.getScannerRows(scannerId=scanner, numRows=1)
        other.closeScanner(scannerId=scanner)
        assert len(again.getScannerRows(scannerId=scanner, numRows=1)) == 1


def test_a_token_belongs_to_its_user(secured: Secured) -> None:
    increment = {"row": unique_name(), "columns": [{"family": "f", "qualifier": "n"}], "attributes": token()}
    key, totals, made = unique_name(), [], []
    for user in ["editor", "root", "editor", "root"]:
        with secured.thrift(user) as thrift, secured.riak(user) as riak:
            totals.append(
                ord(thrift.increment(table=secured.table, tincrement=increment)["columnValues"][0]["value"][-1])
            )
            paths = [f"/types/{secured.objects}/buckets/{key}/keys", f"/types/{secured.sets}/buckets/{key}/datatypes"]
            replies = [riak("POST", path, {"add": "x"}, idempotency_key=f"{key}{path}") for path in paths]
            made.append([reply.expect(201).headers["Location"] for reply in replies])
    assert totals == [1, 2, 1, 2]
    assert made[:2] == made[2:]
    assert len({*made[0], *made[1]}) == 4
