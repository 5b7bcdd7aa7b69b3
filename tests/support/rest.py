"""Terse access to the REST API, on one kept-alive connection."""

import base64
import http.client
import re
from typing import Self

from support.http_base import HttpClient, HttpReply, Json, dashed

# Row, column and value.
Cell = tuple[bytes, bytes, bytes]

JSON = "application/json"
XML = "text/xml"
PROTOBUF = "application/x-protobuf"
RAW = "application/octet-stream"


def b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def cell_set(*cells: Cell) -> Json:
    """One entry for each run of cells with the same row."""
    rows: list[Json] = []
    for row, column, value in cells:
        if not rows or rows[-1]["key"] != b64(row):
            rows.append({"key": b64(row), "Cell": []})
        rows[-1]["Cell"].append({"column": b64(column), "$": b64(value)})
    return {"Row": rows}


class Reply(HttpReply):
    def cells(self) -> list[Cell]:
        decode = base64.b64decode
        rows = self.json()["Row"]
        return [(decode(row["key"]), decode(cell["column"]), decode(cell["$"])) for row in rows for cell in row["Cell"]]

    def expect(self, status: int, mention: str = "") -> Self:
        """An error must also be one line of text that has `mention`."""
        assert self.status == status, self.body
        if status >= 400:
            assert self.headers.get_content_type() == "text/plain"
            assert re.fullmatch(rb"[ -~]+\n", self.body)
            assert mention in self.body.decode()
        return self


class Rest(HttpClient):
    """Sends and accepts JSON unless the headers say otherwise. Their names are keywords, with `_` for `-`."""

    def begin(self, method: str, path: str, body: Json = None, **headers: str) -> http.client.HTTPResponse:
        return self.request(method, path, body, {"accept": JSON, "content-type": JSON} | dashed(headers))

    def send(self, method: str, path: str, body: Json = None, **headers: str) -> Reply:
        return Reply.of(self.begin(method, path, body, **headers))

    def get(self, path: str, **headers: str) -> Reply:
        return self.send("GET", path, **headers)

    def put(self, path: str, body: Json, **headers: str) -> Reply:
        return self.send("PUT", path, body, **headers)

    def write(self, table: str, *cells: Cell) -> None:
        self.put(f"/{table}/rows", cell_set(*cells)).expect(200)

    def open_scanner(self, table: str, **fields: Json) -> str:
        """Returns its path."""
        location = self.put(f"/{table}/scanner", fields).expect(201).headers["Location"]
        return location[location.index(f"/{table}/") :]
