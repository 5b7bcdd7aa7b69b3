"""The calls of a history, as tests/histories/checker/model.go defines them, and how each protocol makes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from support.client import CallError, column, pack, tdelete, tput, unpack, values_of
from support.process import HOST
from support.rest import Reply, Rest, cell_set
from wire import Client

Json = Any
COLUMNS = ("f:a", "g:b", "f:c")


@dataclass
class Request:
    row: str
    call: Json
    token: str | None = None


def stored(number: int) -> str:
    return pack(number) if number else ""


def row_answer(values: Mapping[str, str]) -> Json:
    assert values.keys() <= set(COLUMNS)
    return {"row": [unpack(values.get(name, "")) for name in COLUMNS]}


def puts_of(call: Json) -> dict[str, str]:
    return {COLUMNS[cell["column"]]: stored(cell["value"]) for cell in call.get("put", ())}


def deletes_of(call: Json) -> list[str]:
    return [COLUMNS[index] for index in call.get("delete", ())]


def deletes_row(call: Json) -> bool:
    return len(call.get("delete", ())) == len(COLUMNS)


class Thrift:
    """Pipelines the requests that it is given together."""

    api: int
    mode: str

    def __init__(self, port: int, table: str) -> None:
        self.client = Client(self.api, f"{HOST}:{port}", self.mode)
        self.table = table

    def close(self) -> None:
        self.client.close()

    def encode(self, row: str, call: Json, attributes: Json) -> tuple[str, Json]:
        raise NotImplementedError

    def decode(self, call: Json, result: Json) -> Json:
        raise NotImplementedError

    def answers(self, requests: Sequence[Request]) -> Iterator[Json]:
        calls = [self.encode(r.row, r.call, {"cellar.token": r.token} if r.token else {}) for r in requests]
        for sequence, (name, args) in enumerate(calls):
            self.client.write_call(name, args, sequence)
        self.client.transport.flush()
        for sequence, (name, _) in enumerate(calls):
            reply = self.client.read_reply(name, sequence)
            if "throws" in reply:
                raise CallError(reply)
            call, result = requests[sequence].call, reply["result"]
            yield {"held": result} if "check" in call else self.decode(call, result)


class Thrift1(Thrift):
    api, mode = 1, "buffered-binary"

    @staticmethod
    def can_make(request: Request) -> bool:
        if "check" in request.call:
            return "delete" not in request.call and len(request.call["put"]) == 1
        return not (request.token and "increment" in request.call)

    def encode(self, row: str, call: Json, attributes: Json) -> tuple[str, Json]:
        target = {"tableName": self.table, "row": row}
        if cell := call.get("increment"):
            return "atomicIncrement", target | {"column": COLUMNS[cell["column"]], "value": cell["value"]}
        target["attributes"] = attributes
        puts = [{"column": name, "value": value} for name, value in puts_of(call).items()]
        if cell := call.get("check"):
            check = {"column": COLUMNS[cell["column"]], "value": stored(cell["value"])}
            return "checkAndPut", target | check | {"mput": puts[0]}
        if deletes_row(call) and not puts:
            return "deleteAllRow", target
        if mutations := [{"column": name, "isDelete": True} for name in deletes_of(call)] + puts:
            return "mutateRow", target | {"mutations": mutations}
        return "getRow", target

    def decode(self, call: Json, result: Json) -> Json:
        if not call:
            return row_answer({name: cell["value"] for row in result for name, cell in row["columns"].items()})
        return {"total": result} if "increment" in call else {}


class Thrift2(Thrift):
    api, mode = 2, "buffered-compact"

    @staticmethod
    def can_make(request: Request) -> bool:
        return True

    def encode(self, row: str, call: Json, attributes: Json) -> tuple[str, Json]:
        args: Json = {"table": self.table}
        if cell := call.get("increment"):
            amounts = [column(COLUMNS[cell["column"]]) | {"amount": cell["value"]}]
            return "increment", args | {"tincrement": {"row": row, "columns": amounts, "attributes": attributes}}
        if cell := call.get("check"):
            args |= {"row": row, **column(COLUMNS[cell["column"]]), "value": stored(cell["value"])}
        put = tput(row, puts_of(call), attributes=attributes)
        delete = tdelete(row, *([] if deletes_row(call) else deletes_of(call)), attributes=attributes)
        if "put" in call and "delete" in call:
            mutations = [{"deleteSingle": delete}, {"put": put}]
            return "mutateRow", args | {"trowMutations": {"row": row, "mutations": mutations}}
        if "put" in call:
            return "checkAndPut" if cell else "put", args | {"tput": put}
        if "delete" in call:
            return "checkAndDelete" if cell else "deleteSingle", args | {"tdelete": delete}
        return "get", args | {"tget": {"row": row}}

    def decode(self, call: Json, result: Json) -> Json:
        if not call:
            return row_answer(values_of(result))
        if cell := call.get("increment"):
            return {"total": unpack(values_of(result)[COLUMNS[cell["column"]]])}
        return {}


class RestRows:
    def __init__(self, port: int, table: str) -> None:
        self.rest = Rest(port)
        self.rest.connection.connect()
        self.table = table

    def close(self) -> None:
        self.rest.connection.close()

    @staticmethod
    def can_make(request: Request) -> bool:
        call = request.call
        if "check" not in call:
            return not {"put", "delete"} <= call.keys()
        tested = call["check"]["column"]
        return call.get("delete") == [tested] or COLUMNS[tested] in puts_of(call)

    def answers(self, requests: Sequence[Request]) -> Iterator[Json]:
        return map(self.answer, requests)

    def answer(self, request: Request) -> Json:
        call, path = request.call, f"/{self.table}/{request.row}"
        headers = {"idempotency_key": request.token} if request.token else {}

        def send(query: str, cells: Iterable[tuple[str, str]]) -> Reply:
            body = cell_set(*((request.row.encode(), name.encode(), value.encode("latin-1")) for name, value in cells))
            return self.rest.put(path + query, body, **headers)

        if cell := call.get("increment"):
            [(_, _, total)] = send("?check=increment&rr=true", [(COLUMNS[cell["column"]], str(cell["value"]))]).cells()
            return {"total": unpack(total.decode("latin-1"))}
        if cell := call.get("check"):
            expected = (COLUMNS[cell["column"]], stored(cell["value"]))
            reply = send("?check=put" if "put" in call else "?check=delete", [*puts_of(call).items(), expected])
            assert reply.status in (200, 304), reply.body
            return {"held": reply.status == 200}
        if "put" in call:
            send("", puts_of(call).items()).expect(200)
        elif "delete" in call:
            columns = "" if deletes_row(call) else "/" + ",".join(deletes_of(call))
            self.rest.send("DELETE", path + columns, **headers).expect(200)
        else:
            reply = self.rest.get(path)
            cells = [] if reply.status == 404 else reply.cells()
            return row_answer({name.decode(): value.decode("latin-1") for _, name, value in cells})
        return {}
