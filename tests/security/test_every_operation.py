"""Every operation is refused to a stranger, and to a user whose rights are all elsewhere.

The operations are read from the server's own definitions and route tables, so a new one is tried as soon as it exists.
It must then be refused, or be named here as one that any user may call.
"""

import re
from collections.abc import Iterator

import pytest

from support.client import Json
from support.process import REPOSITORY
from support.rest import Reply, cell_set
from support.riak_pb import CODES, ENUMS, MESSAGES, NAMES, RiakError, encode, frame
from support.security import DENIED, Http, Secured
from wire import load_schema, split_type

# These tell of the server, or list only what the user may see.
FOR_ANY_USER = {
    "thrift1": {"getTableNames", "getTableNamesWithIsTableEnabled", "getClusterId", "getThriftServerType"},
    "thrift2": {
        *("getTableNamesByPattern", "getTableDescriptorsByPattern", "listNamespaces", "listNamespaceDescriptors"),
        *("getClusterId", "getThriftServerType", "cellarInfo"),
    },
    "rest": {"list_tables", "list_namespaces", "get_version", "get_cluster_version", "get_cluster_status", "get_info"},
    "riak_http": {"get_root", "ping", "get_stats", "map_reduce", "search"},
    "riak_pb": {"ping", "get_client_id", "set_client_id", "get_server_info"},
}

callers = pytest.mark.parametrize("user", [None, "outsider", "prometheus", "peer"])


def source(path: str) -> str:
    return (REPOSITORY / path).read_text()


def rows_of(path: str, table: str) -> list[list[str]]:
    """The leading plain fields of each row of a std::to_array."""
    [body] = re.findall(rf"{table} = std::to_array<\w+>\(\{{\n(.*?)^\}}\);", source(path), re.S | re.M)
    rows = re.split(r"^    \{", body, flags=re.M)[1:]
    assert rows
    return [[text or word for text, word in re.findall(r'"([^"]*)"|([\w:]+)', row)] for row in rows]


def assert_reveals_nothing(secured: Secured, reply: object) -> None:
    for secret in [secured.namespace, secured.objects, secured.sets, secured.SECRET.decode()]:
        assert secret not in str(reply)


@pytest.fixture(autouse=True)
def _nothing_changes(secured: Secured) -> Iterator[None]:
    def contents() -> list[bytes]:
        with secured.rest("root") as rest, secured.riak("root") as riak:
            tables = [f"/{secured.table}/*", f"/{secured.table}/schema", f"/namespaces/{secured.namespace}/tables"]
            bucket = f"/types/{secured.objects}/buckets/b"
            keys = [f"{bucket}/keys?keys=true&props=true", f"{bucket}/keys/k"]
            keys.append(f"/types/{secured.sets}/buckets/b/datatypes/k")
            replies = [*(rest("GET", path) for path in tables), *(riak("GET", path) for path in keys)]
            return [reply.expect(200).body for reply in replies]

    before = contents()
    yield
    assert contents() == before


def thrift_value(secured: Secured, schema: Json, name: str, kind: str) -> Json:
    """The least that is well formed, and names the table or its namespace wherever it can."""
    outer, inner = split_type(kind)
    special = {
        "TTableName": {"ns": secured.namespace, "qualifier": "t"},
        "TMutation": {"put": {"row": secured.table, "columnValues": [{"family": "f", "qualifier": "q", "value": "v"}]}},
        "TCompareOp": "EQUAL",
        "ColumnDescriptor": {"name": "f"},
        "string": ".*" if name == "regex" else secured.namespace,
        "binary": f"{secured.table},r,1" if name == "row" and schema is load_schema(1) else secured.table,
        "bool": False,
    }
    if kind in special:
        return special[kind]
    if outer in ("list", "set"):
        return [thrift_value(secured, schema, name, inner[0])]
    if outer == "map":
        return {}
    if kind in schema["structs"]:
        fields = [field for field in schema["structs"][kind] if field[3] != "optional"]
        return {field: thrift_value(secured, schema, field, its_kind) for _, field, its_kind, *_ in fields}
    return next(iter(schema["enums"][kind])) if kind in schema["enums"] else 1


@callers
@pytest.mark.parametrize("api", [1, 2])
def test_thrift(secured: Secured, api: int, user: str | None) -> None:
    schema = load_schema(api)
    service = source(f"idl/hbase{api}.thrift").partition("\nservice ")[2]
    methods = set(re.findall(r"^  \S.*? (\w+)\(", service, re.M))
    assert methods == schema["calls"].keys()
    with secured.thrift("root", api) as root, secured.thrift(user, api) as caller:
        scanner = (
            root.scannerOpen(tableName=secured.table, startRow="")
            if api == 1
            else root.openScanner(table=secured.table, tscan={})
        )
        for method in sorted(methods):
            fields = schema["calls"][method]["args"]
            arguments = {name: thrift_value(secured, schema, name, kind) for _, name, kind, *_ in fields}
            scanner_argument = dict.fromkeys(arguments.keys() & {"id", "scannerId"}, scanner)
            if method == "cellarLogIn":
                continue
            reply = caller.client.call(method, arguments | scanner_argument)
            if user and method in FOR_ANY_USER[f"thrift{api}"]:
                assert "result" in reply, method
                assert_reveals_nothing(secured, reply)
            elif user and scanner_argument:
                assert reply == {"result": None} or "scanner" in reply["message"], method
            else:
                assert reply.get("message", "").startswith(DENIED), (method, reply)
        rows = root.scannerGet(id=scanner) if api == 1 else root.getScannerRows(scannerId=scanner, numRows=1)
        assert len(rows) == 1


def assert_refused(reply: Reply, user: str | None, request: str) -> None:
    assert reply.status == (403 if user else 401), (request, reply.body)
    assert DENIED.encode() in reply.body
    assert ("WWW-Authenticate" in reply.headers) == (user is None)


@pytest.mark.parametrize("port", ["port", "rest_port", "riak_http_port", "admin_port"])
def test_every_http_port_asks_for_a_password(secured: Secured, port: str) -> None:
    requests = {"port": "POST /", "rest_port": "GET /", "riak_http_port": "GET /", "admin_port": "GET /bucket-types"}
    with Http(getattr(secured.server, port)) as stranger:
        assert_refused(stranger(*requests[port].split()), None, port)


@callers
def test_rest(secured: Secured, user: str | None) -> None:
    bodies = {"schema": {"ColumnSchema": [{"name": "g"}]}, "scanner": {}, "...": cell_set((b"r", b"f:q", b"v"))}
    with secured.rest("root") as root, secured.rest(user) as caller:
        scanner = root("PUT", f"/{secured.table}/scanner", {}).headers["Location"].rpartition("/")[2]
        for method, pattern, operation, *_ in rows_of("src/protocol/rest/routes.cc", "kRoutes"):
            path = pattern.replace("_", secured.namespace if pattern.startswith("namespaces") else secured.table, 1)
            path = path.replace("scanner/_", f"scanner/{scanner}").replace("ROWS/...", "r/f:q").replace("_", "f:q")
            query = "?by=1" if "increment" in pattern else "?row=r" if "multiget" in pattern else ""
            body = bodies.get(pattern.rpartition("/")[2]) if method in ("PUT", "POST") else None
            token = {"idempotency_key": "once"} if "once" in pattern else {}
            reply = caller(method, f"/{path}{query}", body, **token)
            if user and operation in FOR_ANY_USER["rest"]:
                assert_reveals_nothing(secured, reply.expect(200).body)
            elif user and scanner in path:
                reply.expect(404, "never existed")
            else:
                assert_refused(reply, user, f"{method} {path}")
        assert root("GET", f"/{secured.table}/scanner/{scanner}").cells()


@callers
def test_riak_http(secured: Secured, user: str | None) -> None:
    with secured.riak(user) as caller:
        for methods, pattern, operation, *_ in rows_of("src/protocol/riak_http/routes.cc", "kRoutes"):
            kind = secured.sets if "datatypes" in pattern else secured.objects
            words = {"TYPE": kind, "BUCKET": "b", "KEY": "k", "INDEX": "$key", "FIRST": "a", "LAST": "z", "...": "x"}
            for whole in {pattern.replace("~/", "types/TYPE/"), pattern.replace("~/", "")}:
                path = "/".join(words.get(word, word) for word in whole.split("/"))
                for method in set(methods.replace("kRead", "GET").split(", ")) - {"HEAD"}:
                    body = {"props": {"n_val": 1}} if method in ("PUT", "POST") else None
                    reply = caller(method, f"/{path}?keys=true&buckets=true", body)
                    if user and operation in FOR_ANY_USER["riak_http"]:
                        assert reply.status in (200, 501)
                        assert_reveals_nothing(secured, reply.body)
                    else:
                        assert_refused(reply, user, f"{method} {path}")


def pb_fields(secured: Secured, message: str) -> Json:
    def value(name: str, kind: str) -> Json:
        if kind in MESSAGES:
            return pb_fields(secured, kind)
        if kind == "bytes":
            return {"type": secured.sets if message.startswith("Dt") else secured.objects, "key": "k"}.get(name, "b")
        return next(iter(ENUMS[kind])) if kind in ENUMS else 1

    fields = MESSAGES.get(message, {}).values()
    return {f.name: value(f.name, f.type) for f in fields if f.label == "required" or f.name in ("type", "key")}


@callers
def test_riak_pb(secured: Secured, user: str | None) -> None:
    rows = rows_of("src/protocol/riak_pb/methods.cc", "kMethods")
    served = {int(code): operation for code, _, operation, *_ in rows if code.isdigit()}
    with secured.pb(user) as caller:
        for code in set(range(256)) - {CODES["RpbAuthReq"], CODES["RpbStartTls"]}:
            request = frame(code, encode(NAMES[code], pb_fields(secured, NAMES[code])) if code in served else b"")
            if user and served.get(code) in FOR_ANY_USER["riak_pb"]:
                assert_reveals_nothing(secured, caller.exchange(request))
            else:
                with pytest.raises(RiakError, match=DENIED if code in served else "not supported"):
                    caller.exchange(request)


@callers
def test_admin(secured: Secured, user: str | None) -> None:
    granted = {"prometheus": "Rights::kMetrics", "peer": "Rights::kReplicate"}.get(user or "")
    with secured.admin(user) as caller:
        for method, pattern, _, needs, *_ in rows_of("src/protocol/admin/admin.cc", "kRoutes"):
            reply = caller(method, "/" + pattern.replace("*", secured.table))
            if pattern == "health" or needs == granted:
                assert reply.status not in (401, 403), pattern
            else:
                assert_refused(reply, user, f"{method} {pattern}")
