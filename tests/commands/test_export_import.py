"""Export and import."""

import csv
import io
import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from support.client import Connection, Table, cells_of, column, noise, pack, unique_name
from support.commands import Commands
from support.process import HOST, MIB, skip_if_sanitized
from support.proxy import DroppingProxy
from support.stores import succeeds
from support.waiting import wait_until

PARTS = [*"=+-@'\"\\,;\t\r\n 1.aé\0\x1b\u202e\uff1d", "\\x41", "\r\n"]


def awkward(chance: random.Random, least: int = 0) -> str:
    parts = [part.encode().decode("latin-1") for part in PARTS] + ["\xff", "\xc3"]
    return "".join(chance.choices(parts, k=chance.randint(least, 5)))


def contents(connection: Connection, name: str) -> list:
    results = connection.getScannerResults(table=name, tscan={"maxVersions": 99}, numRows=10_000)
    return [(result["row"], cells_of(result)) for result in results]


def line(row: str, name: str = "f:a", value: object = "x", **cell: object) -> bytes:
    return json.dumps({"row": row, "cells": [{"column": name, "value": value, **cell}]}).encode() + b"\n"


def test_json_lines_keep_every_byte_version_timestamp_and_setting(cellar: Commands, thrift2, tmp_path: Path) -> None:
    chance = random.Random(1)
    source = Table.create(thrift2, {"name": "f", "maxVersions": 4, "inMemory": True}, {"name": "g", "maxVersions": 2})
    times = [0, 1, 1_700_000_000_000, 2**53 + 1, 2**63 - 2]
    puts = [
        {
            "row": awkward(chance, 1),
            "columnValues": [
                column(name) | {"value": awkward(chance), "timestamp": timestamp}
                for name in {f"{chance.choice('fg')}:{awkward(chance)}" for _ in range(3)}
                for timestamp in chance.sample(times, 2)
            ],
        }
        for _ in range(300)
    ]
    thrift2.putMultiple(table=source.name, tputs=puts)
    source.put(
        "wide", {f"f:{i}": noise(i, 10_000) for i in range(300)} | {"f:all": bytes(range(256)).decode("latin-1")}
    )
    copy, file = unique_name(), tmp_path / "rows.jsonl"
    cellar("export", source.name, file)
    cellar("import", copy, file)
    assert contents(thrift2, copy) == contents(thrift2, source.name)
    assert cellar("export", copy).replace(copy, source.name).encode() == file.read_bytes()
    assert [json.loads(text).get("row") for text in file.read_bytes().splitlines()].count("wide") == 3
    # A second import finds every cell in place.
    cellar("import", copy, file)


def test_a_cell_keeps_its_own_lifetime(cellar: Commands, table: Table) -> None:
    table.put("r", {"f:a": "1", "f:c": "3"})
    table.put("r", {"f:b": "2"}, attributes={"_ttl": pack(3_600_000)})
    exported, copy = cellar("export", table.name), unique_name()
    assert [json.loads(text).get("ttl_ms") for text in exported.splitlines()[1:-1]] == [None, 3_600_000, None]
    cellar("import", copy, "-", stdin=exported.encode())
    assert cellar("export", copy).replace(copy, table.name) == exported
    # HBase applies the first itself, and a gateway the second.
    for test in ("!=, 'binary:x'", "=, 'regexstring:.'"):
        assert cellar("export", table.name, "--filter", f"ValueFilter({test})") == exported


def test_quotes_inside_a_field_of_tsv_are_text(cellar: Commands, table: Table) -> None:
    text = b'id\tf:a\tf:b\nk\t5" disk\tsay "hi"\nl\t"two\nlines, 5"" wide"\tx\nm\t3"\t\n'
    cellar("import", table.name, "-", "--format", "tsv", stdin=text)
    assert table.contents() == {
        "k": {"f:a": '5" disk', "f:b": 'say "hi"'},
        "l": {"f:a": 'two\nlines, 5" wide', "f:b": "x"},
        "m": {"f:a": '3"'},
    }


def test_spaces_after_the_separators_are_no_part_of_the_values(cellar: Commands, table: Table) -> None:
    cellar("import", table.name, "-", "--format", "csv", stdin=b"id, f:a, g:b\n  \nk, 1, \n")
    assert table.contents() == {"k": {"f:a": "1"}}


@pytest.mark.parametrize("kind", ["csv", "tsv"])
def test_a_sheet_holds_no_formula_and_imports_to_the_same_values(cellar: Commands, thrift2, table, kind: str) -> None:
    chance = random.Random(2)
    names = [f"f:{awkward(chance)}" for _ in range(12)]
    table.put_rows({awkward(chance, 1): {n: awkward(chance) for n in chance.sample(names, 6)} for _ in range(1000)})
    text = cellar("export", table.name, "--format", kind)
    # A spreadsheet may split at any of these.
    for delimiter in ",;\t":
        for record in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
            for field in record:
                assert not re.match(r"\s*[-=+@\uff1d]", field) or re.fullmatch(r"-\d+(\.\d+)?", field), record
    copy = Table.create(thrift2)
    cellar("import", copy.name, "-", "--format", kind, stdin=text.encode())
    source, result = ([(k, [c[:2] for c in cells]) for k, cells in contents(thrift2, t.name)] for t in (table, copy))
    assert result == source


def test_a_sheet_is_plain_where_it_can_be(cellar: Commands, table: Table) -> None:
    table.put_rows({"a": {"f:n": "-1.5", "g:t": r'C:\x, "y"'}, "b": {"f:n": "=1+1"}, "c": {"g:t": ""}})
    assert cellar("export", table.name, "--format", "csv") == (
        '\ufeff:row,f:n,g:t\r\na,-1.5,"C:\\x, ""y"""\r\nb,\'=1+1,\r\nc,,\'\r\n'
    )
    assert cellar("export", table.name, "--format", "tsv", "--column", "f:n") == ":row\tf:n\na\t-1.5\nb\t'=1+1\n"


@pytest.fixture(scope="module")
def shared(server) -> str:
    name = unique_name()
    Commands(server.address)("create", name, "f")
    return name


SHEET = 'id,name,note\n{0}1,Åse,"a, ""b""\nc"\n{0}2,\'=C:\\x41 ,\n'


@pytest.mark.parametrize(
    ("text", "encoding", "options"),
    [
        (SHEET, "utf-8", []),
        (SHEET.rstrip(), "utf-8-sig", []),
        (SHEET.replace("note\n", "note\r\n").replace('"\n{', '"\r{') + "\n,,\r\n", "utf-8", []),
        ('id; name ;note;\n{0}1;Åse;"a, ""b""\nc";\n{0}2;\'=C:\\x41 ;\n', "cp1252", ["--encoding", "windows-1252"]),
        ('id\tname\tnote\r\n{0}1\tÅse\t"a, ""b""\nc"\r\n{0}2\t\'=C:\\x41 \t\r\n', "utf-16", ["--encoding", "utf-16"]),
        ('sep=|\nf:name|id|note\nÅse|{0}1|"a, ""b""\nc"\n\'=C:\\x41 |{0}2|\n', "utf-8", ["--key", "id"]),
        ('Staff, "all"\n\n' + SHEET, "utf-8", ["--skip-lines", "2"]),
    ],
)
def test_sheets_as_people_save_them(cellar: Commands, shared: str, text: str, encoding: str, options: list) -> None:
    key = unique_name() + "-"
    cellar("import", shared, "-", "--format", "csv", *options, stdin=text.format(key).encode(encoding))
    assert cellar.values(shared, "--prefix", key) == {
        f"{key}1": {"f:name": "Åse", "f:note": 'a, "b"\nc'},
        f"{key}2": {"f:name": "'=C:\\x41 "},
    }


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("csv", b"", "line 1: there is no header"),
        ("csv", b"Staff,,\nid,a,b\n", "line 1: .*--skip-lines"),
        ("csv", b"id,a;b\n", "line 1: .*--delimiter"),
        ("csv", b"id,a,f:a\n", "line 1: the header has 'f:a' twice"),
        ("csv", b"id,ff:a\n", "line 1: .*--family"),
        ("csv", "id,a\n".encode("utf-16"), "line 1: .*--encoding"),
        ("csv", b'id,a\r\nk,"x\r\ny"\r\n\r\nl,\xe9\r\n', "line 5: .*--encoding"),
        ("csv", b"id,a,b\nk,1\n", "line 2: it has 2 of the header's 3 fields"),
        ("csv", b"id,a\nk,1,5\n", "line 2: field 3, '5', has no heading"),
        ("csv", b'id,a\nk,"1\nl,2\n', "line 2: a quote is never closed"),
        ("csv", b'id,a\nk,5" disk\n', "line 2: a field with a quote"),
        ("csv", b"id,a\n,1\n", "line 2: its key is empty"),
        ("csv", b"id,a\nk,\n", "line 2: it has a key and no values"),
        ("csv", b"id,a\nk,1\nl,2\nk,3\n", "line 4: an earlier line has the key 'k'"),
        ("jsonl", b"\n" + line("k")[:-5], "line 2: this is not one line of JSON"),
        ("jsonl", b"", "line 1: there is nothing to import"),
        ("jsonl", b"[]", "line 1: a row must be an object"),
        ("jsonl", line("k", "g:a"), "line 1: the table has no family 'g'"),
        ("jsonl", line("k", value=5), "line 1: value must be a string"),
        ("jsonl", line("k", value={"base64": "?"}), "line 1: '\\?' is not base64"),
        ("jsonl", line("k", timestamp=-1), "line 1: -1 is not a timestamp"),
        ("jsonl", line("k", time=1), "line 1: a cell has the unknown member 'time'"),
        ("jsonl", b'{"row":"k","row":"l"}', "line 1: a row has 'row' twice"),
        ("jsonl", b'{"families":[]}\n' + line("k"), "line 3: the export was cut short"),
    ],
)
def test_a_bad_line_is_named(cellar: Commands, shared: str, kind: str, text: bytes, message: str) -> None:
    assert re.search(message, cellar.fails(1, "import", shared, "-", "--format", kind, stdin=text))


def test_bytes_outside_the_named_encoding_are_blamed_on_their_line(cellar: Commands, shared: str) -> None:
    options = ["--format", "csv", "--encoding", "windows-1252"]
    assert "line 3: " in cellar.fails(1, "import", shared, "-", *options, stdin=b"id,a\nk,1\nl,\x81\n")


def test_after_a_bad_line(cellar: Commands, table: Table) -> None:
    text = line("a") + b"bad\n" + line("b") + line("")
    for options, lines, stored in [(["--check"], "24", ""), ([], "2", "a"), (["--keep-going"], "24", "ab")]:
        said = cellar.fails(1, "import", table.name, "-", *options, stdin=text)
        assert re.findall(r"line (\d+):", said) == list(lines)
        assert list(cellar.values(table.name)) == list(stored)


def test_a_refusal_by_the_server_names_the_line(cellar: Commands, thrift2) -> None:
    name = Table.create(thrift2, attributes={"READONLY": "true"}).name
    assert "line 2: " in cellar.fails(1, "import", name, "-", stdin=b"\n" + line("a"))


@pytest.mark.parametrize("rows", [2, 200])
def test_cells_that_the_table_hides_are_reported(cellar: Commands, thrift2, rows: int) -> None:
    table = Table.create(thrift2, {"name": "f", "maxVersions": 2})
    keys = [f"{i:03}" for i in range(rows)]
    for timestamp in (1, 2):
        table.put_rows({key: {"f:a": f"v{timestamp}"} for key in keys}, timestamp=timestamp)
    exported = cellar("export", table.name).encode()
    cellar("delete", table.name, "001")
    assert "hide: 2, the first on line 3" in cellar.fails(1, "import", table.name, "-", stdin=exported)
    cellar("import", table.name, "-", "--new-timestamps", stdin=exported)
    assert cellar.values(table.name) == {key: {"f:a": "v2"} for key in keys}


@pytest.mark.parametrize("run", [10, 50, 250])
def test_of_two_lines_for_one_cell_the_later_wins(cellar: Commands, table: Table, run: int) -> None:
    """The second comes `run` lines after the first: in the same batch, in one beside it, or much later."""
    keys = random.Random(run).sample(range(1000), 250)
    runs = [keys[first : first + run] for first in range(0, 250, run)]
    text = b"".join(line(f"{i:03}", value=letter * 20_000) for each in runs for letter in "ab" for i in each)
    cellar("import", table.name, "-", stdin=text)
    assert cellar("count", table.name, "--filter", "ValueFilter(=, 'binaryprefix:b')") == "250\n"


def test_a_file_is_replaced_only_when_asked_and_only_by_a_whole_export(cellar: Commands, shared, tmp_path) -> None:
    file = tmp_path / "rows.jsonl"
    file.write_text("precious")
    file.chmod(0o600)
    assert "--overwrite" in cellar.fails(1, "export", shared, file)
    cellar.fails(1, "export", shared, file, "--overwrite", "--filter", "Nonsense()")
    assert file.read_text() == "precious"
    cellar("export", shared, file, "--overwrite")
    assert file.read_text() == cellar("export", shared)
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [file]


def test_an_export_over_a_bad_network_is_whole(server, cellar: Commands, table: Table) -> None:
    table.put_rows({f"{i:04}": {f"f:{j}": "x" * 20 for j in range(1 if i % 50 else 400)} for i in range(2000)})
    whole = cellar("export", table.name)
    with DroppingProxy(server.port, seed=3) as proxy:
        with subprocess.Popen(Commands(proxy.address).command("export", table.name), stdout=subprocess.PIPE) as export:
            # It cannot get far before this is read.
            first = export.stdout.read(1)
            proxy.drop_next()
            proxy.drop_rate = 0.1
            assert (first + export.stdout.read()).decode() == whole
        assert export.returncode == 0
        assert proxy.dropped > 0


@pytest.mark.parametrize("cell", [{"timestamp": 5}, {}])
def test_an_import_whose_reply_is_lost_stores_one_version(server, cellar: Commands, cell: dict) -> None:
    name = unique_name()
    cellar("create", name, "f", "--versions", 3)
    if not cell:
        succeeds("tokens", "enable", name, "--admin", f"{HOST}:{server.admin_port}")
    with DroppingProxy(server.port) as proxy:
        with subprocess.Popen(Commands(proxy.address).command("import", name, "-"), stdin=subprocess.PIPE) as running:
            # A batch and a bit. The rest is sent only at the end of the input.
            running.stdin.write(line("first", value="x" * 2 * MIB, **cell) + line("last", **cell))
            running.stdin.flush()
            wait_until(lambda: cellar("count", name) == "1\n", "the first batch")
            proxy.drop_next(2)
        assert (running.returncode, proxy.dropped) == (0, 2)
    assert [len(row["cells"]) for row in cellar.json("scan", name, "--versions", 9)] == [1, 1]


def peak_memory(command: list[str], report: Path) -> int:
    subprocess.run(["/usr/bin/time", "--format=%M", f"--output={report}", *command], check=True, timeout=600)
    skip_if_sanitized()
    return int(report.read_text()) * 1024


def test_a_row_larger_than_their_memory_passes_through_both(cellar: Commands, tmp_path: Path, monkeypatch) -> None:
    monkeypatch.setenv("MALLOC_CONF", "dirty_decay_ms:0")
    name, given, exported = unique_name(), tmp_path / "given", tmp_path / "exported"
    cellar("create", name, "f")
    with given.open("wb") as file:
        file.writelines(line("wide", f"f:{i:04}", "x" * 65_000, timestamp=1) for i in range(1500))
    assert peak_memory(cellar.command("import", name, given), tmp_path / "peak") < 64 * MIB
    assert peak_memory(cellar.command("export", name, exported), tmp_path / "peak") < 64 * MIB
    with exported.open() as file:
        assert sum(len(json.loads(text).get("cells", [])) for text in file) == 1500
    cellar("drop", name, "--confirm", name)
