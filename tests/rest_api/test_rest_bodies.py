"""Bodies as people and their tools write them, and the limits on them."""

import gzip
from collections.abc import Iterator

import pytest

from support.client import Table, open_table
from support.process import MIB, Server, largest_value
from support.rest import JSON, PROTOBUF, RAW, XML, Rest, b64

JSON_BODY = '{"Row":[{"key":"cg==","Cell":[{"column":"ZjpxcQ==","timestamp":10,"$":"+/8="}]}]}'
XML_BODY = '<CellSet><Row key="cg=="><Cell column="ZjpxcQ==" timestamp="10">+/8=</Cell></Row></CellSet>'
BODY_BYTES_MAX = 16 * MIB

SPELLINGS = {
    "json-bom": (JSON, JSON_BODY.encode("utf-8-sig")),
    "json-charset": ("Application/JSON ;charset=UTF-8", JSON_BODY),
    "json-unpadded": (JSON, JSON_BODY.replace("=", "")),
    "json-url-alphabet": (JSON, JSON_BODY.replace("+/", "-_")),
    "json-escaped-slash": (JSON, JSON_BODY.replace("/", "\\/")),
    "json-number-as-string": (JSON, JSON_BODY.replace("10", '"10"')),
    "json-number-as-float": (JSON, JSON_BODY.replace("10", "1.0e1")),
    "json-object-for-list": (JSON, JSON_BODY.replace("[", "").replace("]", "")),
    "xml-bom": (XML, XML_BODY.encode("utf-8-sig")),
    "xml-utf-16": (f"{XML}; charset=utf-16", XML_BODY.encode("utf-16")),
    "xml-unpadded": (XML, XML_BODY.replace("==", "").replace("8=", "8")),
    "xml-split-text": (XML, XML_BODY.replace("+/8=", "+<!-- note -->&#47;<![CDATA[8=]]>")),
    "xml-namespace": (XML, XML_BODY.replace("<CellSet>", '<CellSet xmlns="urn:x" note="ignored">')),
}

MISTAKES = {
    "json-cut-short": (JSON, JSON_BODY[:-1], "malformed JSON at byte"),
    "json-twice": (JSON, JSON_BODY * 2, "malformed JSON"),
    "json-list": (JSON, f"[{JSON_BODY}]", "object"),
    "json-unknown-name": (JSON, JSON_BODY.replace("timestamp", "time"), "'time'"),
    "json-plain-value": (JSON, JSON_BODY.replace("+/8=", "hello!"), "base64"),
    "json-fraction": (JSON, JSON_BODY.replace("10", "10.5"), "'10.5'"),
    "json-deep": (JSON, '{"Row":' + "[" * 10_000, "nested"),
    "json-number-as-bytes": (JSON, JSON_BODY.replace('"+/8="', "1000"), "base64"),
    "json-boolean-as-key": (JSON, JSON_BODY.replace('"cg=="', "true"), "base64"),
    "json-no-values": (JSON, JSON_BODY.replace('"+/8="', "[]"), "base64"),
    "json-two-values": (JSON, JSON_BODY.replace('"+/8="', '["YQ==","Yg=="]'), "base64"),
    "json-two-times": (JSON, JSON_BODY.replace("10", "[10,20]"), "'timestamp'"),
    "json-repeated-name": (JSON, JSON_BODY.replace('"Cell"', '"Cell":[],"Cell"'), "repeats"),
    "xml-repeated-name": (XML, XML_BODY.replace("<Row", '<Row key="cw=="'), "repeats 'key'"),
    "xml-null": (XML, XML_BODY.replace("+/8=", "YWJj&#0;YWJj"), "&#0;"),
    "xml-null-in-key": (XML, XML_BODY.replace("cg==", "YWJj&#x100000000;YWJj").encode("utf-16"), "&#0;"),
    "xml-text-and-elements": (XML, XML_BODY.replace(' timestamp="10">', "><timestamp>10</timestamp>"), "both"),
    "xml-other-root": (XML, "<Scanner/>", "CellSet"),
    "xml-twice": (XML, XML_BODY * 2, "one CellSet"),
    "xml-unknown-element": (XML, XML_BODY.replace("Row", "row"), "'row'"),
    "xml-entity": (XML, '<!DOCTYPE CellSet [<!ENTITY v "+/8=">]>' + XML_BODY.replace("+/8=", "&v;"), "DOCTYPE"),
    "xml-deep": (XML, XML_BODY.replace("+/8=", "<a>" * 100_000 + "</a>" * 100_000), "'a'"),
    "protobuf-garbled": (PROTOBUF, b"\x0a\x7fshort", "protobuf"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_body_is_read_as_meant(rest: Rest, table: Table, name: str) -> None:
    content_type, body = SPELLINGS[name]
    rest.put(f"/{table.name}/any", body, content_type=content_type).expect(200)
    assert table.versions("r") == [("f:qq", "\xfb\xff", 10)]


@pytest.mark.parametrize("name", MISTAKES)
def test_a_bad_body_is_refused_with_its_cause(rest: Rest, table: Table, name: str) -> None:
    content_type, body, mention = MISTAKES[name]
    rest.put(f"/{table.name}/any", body, content_type=content_type).expect(400, mention)
    assert rest.get(f"/{table.name}/*").cells() == []


def test_gzip_bodies_are_checked(rest: Rest, table: Table) -> None:
    path, packed = f"/{table.name}/r/f:q", gzip.compress(b"half")
    rest.put(path, packed[:-1], content_type=RAW, content_encoding="gzip").expect(400, "gzip")
    rest.put(path, packed, content_type=RAW, content_encoding="br").expect(415, "'br'")
    assert table.contents() == {}
    rest.put(path, packed * 2, content_type=RAW, content_encoding="gzip").expect(200)
    assert table.get("r") == {"f:q": "halfhalf"}


@pytest.fixture(scope="module")
def small_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    own = Server(tmp_path_factory.mktemp("small"), "--memory", "128MiB")
    yield own
    own.stop()


@pytest.fixture
def small(small_server: Server) -> Iterator[tuple[Rest, str]]:
    """A connection to a server with the least memory, and the path of a cell there."""
    with open_table(small_server.address) as table, Rest(small_server.rest_port) as connection:
        yield connection, f"/{table.name}/r/f:q"


def test_the_size_of_a_body_is_limited(small: tuple[Rest, str]) -> None:
    rest, path = small
    rest.put(path, b"", content_type=RAW, content_length=str(BODY_BYTES_MAX + 1)).expect(413, str(BODY_BYTES_MAX))


def test_the_decompressed_size_is_limited(small_server: Server, small: tuple[Rest, str]) -> None:
    rest, path = small
    gigabyte = gzip.compress(bytes(MIB)) * 1024
    rest.put(path, gigabyte, content_type=RAW, content_encoding="gzip").expect(413, "decompressed")
    rest.get(path).expect(404)
    assert small_server.peak_memory() < 256 * MIB


@pytest.mark.parametrize("content_type", [JSON, XML, PROTOBUF])
def test_the_number_of_items_is_limited(small_server: Server, small: tuple[Rest, str], content_type: str) -> None:
    rest, path = small
    start, item, end = {
        JSON: (b'{"Row":[', b"{},", b"{}]}"),
        XML: (b"<CellSet>", b"<Row/>", b"</CellSet>"),
        PROTOBUF: (b"", b"\x0a\x00", b""),
    }[content_type]
    body = start + item * (15 * MIB // len(item)) + end
    rest.put(path, body, content_type=content_type).expect(413, "items")
    assert small_server.peak_memory() < 256 * MIB


def test_the_largest_value_fits_and_one_more_byte_does_not(small: tuple[Rest, str]) -> None:
    rest, path = small
    value = (bytes(range(256)) * (10 * MIB // 256))[: largest_value("r", "f:q")]
    rest.put(path, {"Row": [{"Cell": [{"$": b64(value)}]}]}).expect(200)
    rest.put(path, value + b"x", content_type=RAW).expect(400, "limit")
    assert gzip.decompress(rest.get(path, accept=RAW, accept_encoding="gzip").body) == value


def test_the_longest_key_fits_in_a_path(rest: Rest, table: Table) -> None:
    path = f"/{table.name}/{'%FF' * 32767}"
    rest.put(f"{path}/f:q", b"v", content_type=RAW).expect(200)
    assert rest.get(path).cells() == [(b"\xff" * 32767, b"f:q", b"v")]
    rest.get(f"{path}x").expect(400, "32767")
