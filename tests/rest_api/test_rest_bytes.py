"""Every byte survives, whichever way it is written and read, and none is ever taken for markup."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, unquote_to_bytes
from xml.etree import ElementTree

import pytest

from rest_replay import NESTED, decode_protobuf, encode_protobuf
from support.client import Connection, Table
from support.rest import PROTOBUF, RAW, XML, Cell, Rest, b64

EVERY_BYTE = bytes(range(256))
CELL = (EVERY_BYTE, b"f:" + EVERY_BYTE[::-1], EVERY_BYTE * 2)
KEY, COLUMN, VALUE = CELL


def text(data: bytes) -> str:
    return data.decode("latin-1")


def as_cell(*parts: str) -> Cell:
    key, column, value = (part.encode("latin-1") for part in parts)
    return key, column, value


@dataclass
class Ways:
    rest: Rest
    thrift1: Connection
    table: Table

    @property
    def path(self) -> str:
        return f"/{self.table.name}/{quote(KEY, '')}/{quote(COLUMN, '')}"

    def write_raw(self) -> None:
        self.rest.put(self.path, VALUE, content_type=RAW).expect(200)

    def write_json(self) -> None:
        self.rest.write(self.table.name, CELL)

    def write_xml(self) -> None:
        body = f'<CellSet><Row key="{b64(KEY)}"><Cell column="{b64(COLUMN)}">{b64(VALUE)}</Cell></Row></CellSet>'
        self.rest.put(self.path, body, content_type=XML).expect(200)

    def write_protobuf(self) -> None:
        body = encode_protobuf({1: [{1: [quote(KEY)], 2: [{2: [quote(COLUMN)], 4: [quote(VALUE)]}]}]})
        self.rest.put(self.path, body, content_type=PROTOBUF).expect(200)

    def write_thrift1(self) -> None:
        mutations = [{"column": text(COLUMN), "value": text(VALUE)}]
        self.thrift1.mutateRow(tableName=self.table.name, row=text(KEY), mutations=mutations, attributes={})

    def write_thrift2(self) -> None:
        self.table.put(text(KEY), {text(COLUMN): text(VALUE)})

    def read_raw(self) -> Cell:
        reply = self.rest.get(self.rest.open_scanner(self.table.name), accept=RAW).expect(200)
        return base64.b64decode(reply.headers["X-Row"]), base64.b64decode(reply.headers["X-Column"]), reply.body

    def read_json(self) -> Cell:
        [cell] = self.rest.get(self.path).cells()
        return cell

    def read_xml(self) -> Cell:
        [row] = ElementTree.fromstring(self.rest.get(self.path, accept=XML).body)
        [cell] = row
        decode = base64.b64decode
        return decode(row.attrib["key"]), decode(cell.attrib["column"]), decode(cell.text or "")

    def read_protobuf(self) -> Cell:
        [row] = decode_protobuf(self.rest.get(self.path, accept=PROTOBUF).body, NESTED["CellSet"])["1"]
        [cell] = row["2"]
        return unquote_to_bytes(row["1"][0]), unquote_to_bytes(cell["2"][0]), unquote_to_bytes(cell["4"][0])

    def read_thrift1(self) -> Cell:
        [row] = self.thrift1.getRow(tableName=self.table.name, row=text(KEY), attributes={})
        [(column, cell)] = row["columns"].items()
        return as_cell(row["row"], column, cell["value"])

    def read_thrift2(self) -> Cell:
        [(key, values)] = self.table.contents().items()
        [(column, value)] = values.items()
        return as_cell(key, column, value)


WRITERS = [Ways.write_raw, Ways.write_json, Ways.write_xml, Ways.write_protobuf, Ways.write_thrift1, Ways.write_thrift2]
READERS = [Ways.read_raw, Ways.read_json, Ways.read_xml, Ways.read_protobuf, Ways.read_thrift1, Ways.read_thrift2]


@pytest.mark.parametrize("write", WRITERS)
def test_all_bytes_cross_every_protocol(
    rest: Rest, thrift1: Connection, table: Table, write: Callable[[Ways], None]
) -> None:
    ways = Ways(rest, thrift1, table)
    write(ways)
    for read in READERS:
        assert read(ways) == CELL, read.__name__


def test_each_byte_alone_is_a_key_in_a_path(rest: Rest, table: Table) -> None:
    for byte in EVERY_BYTE:
        rest.put(f"/{table.name}/%{byte:02x}/f:%{byte:02X}", bytes([byte]), content_type=RAW).expect(200)
    assert table.contents() == {chr(byte): {f"f:{chr(byte)}": chr(byte)} for byte in EVERY_BYTE}
    for byte in EVERY_BYTE:
        assert rest.get(f"/{table.name}/%{byte:02x}/f", accept=RAW).body == bytes([byte])
        rest.send("DELETE", f"/{table.name}/%{byte:02x}").expect(200)
    assert table.contents() == {}


@pytest.mark.parametrize(("segment", "key"), [("a;b", "a;b"), ("%73chema", "schema")])
def test_a_key_in_a_path_arrives_whole(rest: Rest, table: Table, segment: str, key: str) -> None:
    rest.put(f"/{table.name}/{segment}/f:q", b"v", content_type=RAW).expect(200)
    assert list(table.contents()) == [key]


def test_a_raw_value_cannot_be_taken_for_a_page(rest: Rest, table: Table) -> None:
    table.put("row", {"f:q": "<html><script>alert(1)</script>"})
    reply = rest.get(f"/{table.name}/row/f:q", accept="text/html,*/*;q=0.8").expect(200)
    assert (reply.headers["Content-Type"], reply.headers["X-Content-Type-Options"]) == (RAW, "nosniff")


def test_a_schema_of_any_bytes_is_well_formed(rest: Rest, thrift2: Connection) -> None:
    attributes = {"note": '"<&\\\n\x00\xff\xc3\xa9', 'a="b" c': "1", "xmlns": "urn:x", "name": "other"}
    table = Table.create(thrift2, {"name": "<f&'\">"}, attributes=attributes)
    schema = rest.get(f"/{table.name}/schema").json()
    assert (schema["name"], schema["note"], schema['a="b" c']) == (table.name, '"<&\\\n\x00\\xFFé', "1")
    root = ElementTree.fromstring(rest.get(f"/{table.name}/schema", accept=XML).body)
    assert root.tag == "TableSchema"
    root.attrib.pop("hbase.store.file-tracker.impl", None)
    assert root.attrib == {"name": table.name, "IS_META": "false", "note": '"<&\\\n\\x00\\xFFé'}
    assert root[0].attrib["name"] == "<f&'\">"


def test_a_location_is_a_plain_url(rest: Rest) -> None:
    path = "/caf%C3%A9/schema"
    reply = rest.put(path, {"ColumnSchema": [{"name": "f"}]}, host='x/"><b>').expect(201)
    assert reply.headers["Location"] == f"http://{rest.connection.host}:{rest.connection.port}{path}"
    rest.send("DELETE", path).expect(200)
