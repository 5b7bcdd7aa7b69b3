"""The filter strings recorded from HBase, and the filters that its Java client serialized."""

import base64
import json
from collections.abc import Iterator

import pytest

import filters
import plain_meaning
from support.client import Connection, Json, Table, refused
from support.process import REPOSITORY, Server


def load(name: str) -> list[Json]:
    return list(map(json.loads, (REPOSITORY / "tests/conformance/hbase-thrift" / name).read_text().splitlines()))


DATA, *_cases = load("filters.jsonl")
CASES = {case["name"]: case for case in _cases}
SERIALIZED = load("filter-bytes.jsonl")

# HBase answers these. Each has words from Cellar's refusal.
REFUSED = {
    "dependent-column-05": "equal or not equal",
    "malformed-07": "position 19",
    "malformed-12": "position 19",
    "malformed-23": "position 12",
    "regex-11": "lookahead",
    "regex-13": "possessive quantifier",
    "spelling-13": "position 15",
    "spelling-14": "position 18",
}
QUIRKS = [name for name, case in CASES.items() if "quirk" in case["tags"] and name not in REFUSED]
AS_RECORDED = [name for name in CASES if name not in {*REFUSED, *QUIRKS}]


@pytest.fixture(scope="module")
def corpus(server: Server) -> Iterator[Table]:
    with Connection(2, server.address) as connection:
        table = Table.create(connection, *DATA["families"])
        connection.putMultiple(table=table.name, tputs=filters.puts(DATA))
        yield table


def read_of(case: Json) -> Json:
    return case.get("scan") or case["get"]


def observe(corpus: Table, case: Json) -> Json:
    return filters.observe(corpus.connection.client, corpus.name, DATA, case)


@pytest.mark.parametrize("name", AS_RECORDED)
def test_a_filter_string_is_answered_as_recorded(corpus: Table, name: str) -> None:
    case = CASES[name]
    expected = {"error": "TIOError"} if "error" in case else case
    assert filters.mismatch(expected | {"tags": []}, observe(corpus, case)) is None


@pytest.mark.parametrize("name", QUIRKS)
def test_a_quirk_gets_its_plain_meaning(corpus: Table, name: str) -> None:
    assert observe(corpus, CASES[name]) == plain_meaning.answer(DATA, read_of(CASES[name]))


@pytest.mark.parametrize("name", REFUSED)
def test_what_the_grammar_or_re2_rules_out_is_refused(corpus: Table, name: str) -> None:
    assert {"quirk", "java-regex"} & set(CASES[name]["tags"])
    with refused("TIOError", REFUSED[name]):
        corpus.scan(**CASES[name]["scan"])


def test_the_model_departs_from_hbase_exactly_in_the_quirks() -> None:
    def departs(case: Json) -> bool:
        return filters.mismatch(case, plain_meaning.answer(DATA, read_of(case))) is not None

    untagged = [name for name in AS_RECORDED if not CASES[name]["tags"]]
    assert [name for name in [*QUIRKS, *untagged] if departs(CASES[name])] == QUIRKS


@pytest.mark.parametrize("case", SERIALIZED, ids=lambda case: ascii(case.get("same_as") or case["refusal"])[1:40])
def test_a_serialized_filter(corpus: Table, case: Json) -> None:
    scan = {"filterBytes": base64.b64decode(case["base64"]).decode("latin-1"), "maxVersions": 2}
    if "refusal" in case:
        with refused("TIOError", case["refusal"]):
            corpus.scan(**scan)
    else:
        expected = plain_meaning.answer(DATA, {"filterString": case["same_as"], "maxVersions": 2})
        assert expected["cells"]
        assert observe(corpus, {"scan": scan}) == expected
