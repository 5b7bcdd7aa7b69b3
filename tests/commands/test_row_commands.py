"""The commands for tables and rows."""

import os
import pty
import re
import subprocess

import pytest

from support.client import Table, pack, unique_name
from support.commands import Commands
from support.process import BINARY, Launch
from support.programs import output_of


def test_a_table_is_created_listed_described_and_dropped(cellar: Commands) -> None:
    name = f"{unique_name()}:scan"
    cellar("create", name, "a", "b", "--versions", "010", "--ttl", 60, "--set", "MIN_VERSIONS=1")
    assert "TableExists" in cellar.fails(1, "create", name, "a")
    assert name in cellar("tables").split("\n")
    assert {"table": name} in cellar.json("tables")
    assert re.search(
        r"is enabled\nFAMILY  VERSIONS  TTL   SETTINGS\na       10        60 s  .*MIN_VERSIONS=1",
        cellar("describe", name),
    )
    [described] = cellar.json("describe", name)
    assert [(f["name"], f["versions"], f["ttl"]) for f in described["families"]] == [("a", 10, 60), ("b", 10, 60)]

    cellar.fails(2, "drop", name, stdin=f"{name}\n".encode())
    cellar.fails(2, "drop", name, "--confirm", "yes")
    for answer, code in [("y", 2), (name, 0)]:
        assert cellar.json("describe", name) == [described]
        keyboard, terminal = pty.openpty()
        os.write(keyboard, f"{answer}\n".encode())
        assert subprocess.run(cellar.command("drop", name), stdin=terminal, timeout=120).returncode == code
        os.close(keyboard)
        os.close(terminal)
    assert "TableNotFound" in cellar.fails(1, "drop", name, "--confirm", name)


def test_rows_are_shown_in_columns_and_never_as_control_codes(cellar: Commands, table: Table) -> None:
    hostile = "\x1b[2J\x07\r\n\x7f\u009b\u202e\\".encode() + b"\xff\xc3"
    table.put("ann", {"f:city": "東京".encode().decode("latin-1"), "g:\x1b": hostile.decode("latin-1")}, timestamp=5)
    cellar("put", table.name, "東京", "f:a=b=c", "--timestamp", 1234)
    escaped = r"\x1b[2J\x07\x0d\x0a\x7f\xc2\x9b\xe2\x80\xae\\\xff\xc3"
    assert cellar("scan", table.name).split("\n") == [
        "ROW   COLUMN  TIMESTAMP  VALUE",
        "ann   f:city  5          東京",
        rf"ann   g:\x1b  5          {escaped}",
        "東京  f:a     1234       b=c",
        "",
    ]
    assert cellar("scan", table.name, "--json").replace("\n", "").isprintable()
    assert cellar.fails(1, "get", table.name, "ann", "\x1b[2J").strip().isprintable()
    # What is shown can be typed.
    cellar("put", table.name, r"\x00", rf"f:\x3d={escaped}")
    assert table.get("\0") == {"f:=": hostile.decode("latin-1")}


def test_numbers_and_hex(cellar: Commands, table: Table) -> None:
    cellar("put", table.name, "r", "f:n=-2", "--as", "int64")
    cellar("put", table.name, "r", "f:t=3132", "--as", "hex")
    assert cellar("incr", table.name, "r", "f:n") == "-1\n"
    assert cellar.json("incr", table.name, "r", "f:n", 11) == [{"value": 10}]
    assert cellar("incr", table.name, "r", "f:n", -7, "--min", 0) == "3\n"
    assert "stays at 3" in cellar.fails(1, "incr", table.name, "r", "f:n", -7, "--min", 0)
    cellar.fails(1, "incr", table.name, "r", "f:t")
    assert table.get("r") == {"f:n": pack(3), "f:t": "12"}
    assert re.findall(r"\S+$", cellar("get", table.name, "r", "--as", "int64"), re.M) == ["VALUE", "3", '"12"']
    assert cellar.values(table.name) == {"r": {"f:n": {"base64": "AAAAAAAAAAM="}, "f:t": "12"}}
    assert cellar.values(table.name, "--as", "int64") == {"r": {"f:n": {"int64": 3}, "f:t": "12"}}
    assert cellar.values(table.name, "--as", "hex", "--column", "f:t") == {"r": {"f:t": {"hex": "3132"}}}


def test_versions_and_deletes(cellar: Commands, thrift2) -> None:
    name = Table.create(thrift2, {"name": "f", "maxVersions": 5}, {"name": "g"}).name

    def cells(*arguments: object) -> list[str]:
        [row] = cellar.json("get", name, "get", *arguments)
        return [f"{cell['column']}@{cell['timestamp']}" for cell in row["cells"]]

    for timestamp in (1, 2, 3):
        cellar("put", name, "get", "f:a=x", "f:b=x", "g:=x", "--timestamp", timestamp)
    cellar("put", name, r"get\x00", "f:a=next")
    assert cells() == ["f:a@3", "f:b@3", "g:@3"]
    assert cells("f:a", "--versions", 9, "--since", 1, "--before", 3) == ["f:a@2", "f:a@1"]
    cellar("delete", name, "get", "f:a", "--timestamp", 2)
    cellar("delete", name, "get", "f:b", "g")
    cellar.fails(1, "delete", name, "get", "")
    assert cells("--versions", 9) == ["f:a@3", "f:a@1"]
    cellar("delete", name, "get")
    cellar.fails(3, "get", name, "get")
    cellar.fails(3, "get", name, r"\xff" * 32767)


@pytest.fixture(scope="module")
def cities(server) -> str:
    cellar, name = Commands(server.address), unique_name()
    cellar("create", name, "f")
    cellar("import", name, "-", "--format", "csv", stdin=b"id,age,city\na1,1,Oslo\na2,2,Rome\nb1,3,Oslo\nc1,4,Bern\n")
    return name


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ([], "a1 a2 b1 c1"),
        (["--prefix", "a"], "a1 a2"),
        (["--prefix=", "--stop=b"], "a1 a2"),
        (["--start", "a2", "--stop", "c1"], "a2 b1"),
        (["--limit", "3"], "a1 a2 b1"),
        (["--limit", "0"], ""),
        (["--column", "f:none"], ""),
        (["--filter", "ValueFilter(=, 'binary:Rome') OR PrefixFilter('c')"], "a2 c1"),
        (["--filter", "SingleColumnValueFilter('f', 'city', =, 'binary:Oslo')"], "a1 b1"),
    ],
)
def test_scan_and_count_choose_the_same_rows(cellar: Commands, cities: str, options: list[str], keys: str) -> None:
    assert list(cellar.values(cities, *options)) == keys.split()
    assert cellar("count", cities, *options) == f"{len(keys.split())}\n"


def test_a_reversed_scan(cellar: Commands, cities: str) -> None:
    assert list(cellar.values(cities, "--reverse", "--limit", 2)) == ["c1", "b1"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["put", "r", "f:a"],
        ["put", "r", "f=1"],
        ["put", "", "f:a=1"],
        ["put", "r", r"f:a=C:\temp"],
        ["put", "r", "f:a=abc", "--as", "hex"],
        ["put", "r", "f:a=1.5", "--as", "int64"],
        ["incr", "r", "f:a", "9223372036854775808"],
        ["delete", "a1", "--timestamp", "1"],
        ["delete", "a1", "[]"],
        ["delete", "a1", "++"],
        ["delete", "a1", "--timestamp=", "f:age"],
        ["put", "r", "[f:a=1,f:b=2]"],
        ["import", "-", "--key", "id"],
        ["scan", "--versions", "0"],
        ["scan", "--versions", "4294967297"],
        ["scan", "--as", "octal"],
    ],
)
def test_a_wrong_use_exits_with_2_and_changes_nothing(cellar: Commands, cities: str, arguments: list[str]) -> None:
    cellar.fails(2, arguments[0], cities, *arguments[1:])
    assert list(cellar.values(cities)) == ["a1", "a2", "b1", "c1"]


def test_odd_words_are_keys_and_values_too(cellar: Commands, table: Table) -> None:
    keys = ["++", "--prefix=", "-x", "[]", "[a,b]", "scan"]
    for key in keys:
        cellar("put", table.name, "--", key, f"f:a={key}")
    assert table.contents() == {key: {"f:a": key} for key in keys}


def test_a_mistyped_name_is_named(cellar: Commands) -> None:
    assert "scna" in cellar.fails(2, "scna")
    assert subprocess.run([BINARY], timeout=120).returncode == 2
    assert re.fullmatch(r"cellar: TableNotFoundException: [^;]*typo[^;]*", cellar.fails(1, "scan", "typo"))


def test_a_server_that_is_down_exits_with_4(launch: Launch) -> None:
    server = launch()
    server.stop()
    assert server.address in Commands(server.address).fails(4, "tables")


def test_the_address_may_come_from_the_environment(server, cities: str) -> None:
    assert output_of(BINARY, "count", cities, "--json", CELLAR_THRIFT=server.address) == '{"rows":4}\n'


def test_output_that_cannot_be_written_is_a_failure(cellar: Commands, cities: str) -> None:
    with open("/dev/full", "wb") as full:
        assert subprocess.run(cellar.command("scan", cities), stdout=full, timeout=120).returncode == 1
