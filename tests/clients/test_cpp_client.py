"""Cellar's own C++ client: its live suite, and what it does when replies are lost and servers crash."""

import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from support.client import Table, open_table, pack, unique_name, unpack
from support.process import BINARY, HOST, Launch, Server
from support.programs import output_of, running
from support.proxy import DroppingProxy
from support.relay import Call, Relay, Step
from support.waiting import now_ms, wait_until
from support.zookeeper import free_port

pytestmark = pytest.mark.usefixtures("token_tables")

WRITES = 10_000
HOUR_MS = 3_600_000
ROWS = "abcdefg"


class Probe:
    """Takes the commands of clients/cpp/tests/probe.cc."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output = process.stdin, process.stdout

    def send(self, command: str) -> None:
        self._input.write(f"{command}\n")

    def answer(self) -> str:
        return self._output.readline().strip()

    def __call__(self, command: str) -> str:
        self.send(command)
        return self.answer()


@contextmanager
def probe_of(table: Table, *servers: str, retries: int = 3, timeout_ms: int = 30_000) -> Iterator[Probe]:
    framed, backoff_ms = 1, 1
    program = BINARY.with_name("cellar_client_probe")
    with running(program, table.name, framed, retries, timeout_ms, backoff_ms, *servers) as process:
        yield Probe(process)


@pytest.fixture
def relay(server: Server) -> Iterator[Relay]:
    with Relay(server.port) as started:
        yield started


@pytest.fixture
def probe(table: Table, relay: Relay) -> Iterator[Probe]:
    with probe_of(table, relay.address) as started:
        yield started


def failing(message: str, *, applied: bool = False, **fields: bool) -> Step:
    def step(call: Call) -> bytes:
        if applied:
            call.forward()
        return call.answer(io={"message": message, **fields})

    return step


BUSY = failing("the store is reopening", canRetry=True)
RERUNS = [
    pytest.param(mode, marks=pytest.mark.embedded_only("the suite's tables have fixed names, so it runs once"))
    for mode in ["buffered-binary", "buffered-compact", "framed-compact"]
]


@pytest.mark.parametrize("mode", ["framed-binary", *RERUNS])
def test_live_suite(launch: Launch, mode: str) -> None:
    output = output_of(BINARY.with_name("cellar_client_live_tests"), CELLAR_SERVER=launch().address, CELLAR_MODE=mode)
    assert "[       OK ]" in output


@pytest.mark.parametrize(
    ("command", "method", "before", "answer"),
    [
        ("put", "put", None, "done"),
        ("put-many", "putMultiple", None, "done"),
        ("delete", "deleteSingle", "x", "done"),
        ("delete-many", "deleteMultiple", "x", "done"),
        ("mutate", "mutateRow", None, "done"),
        ("claim", "checkAndPut", None, "1"),
        ("release", "checkAndDelete", "me", "1"),
        ("swap", "checkAndMutate", None, "1"),
        ("increment", "increment", None, "1"),
        ("append", "append", "a", "ax"),
        ("deduct", "cellarIncrementWithin", "1", "0"),
    ],
)
def test_a_retried_write_gets_its_first_answer_and_spares_a_later_write(
    table: Table, relay: Relay, probe: Probe, command: str, method: str, before: str | None, answer: str
) -> None:
    def overtake(call: Call) -> None:
        call.forward()
        table.put("r", {"f:n": "later"})

    if before:
        table.put("r", {"f:n": before})
    relay.next(method, overtake, Call.lose_reply)
    assert probe(f"{command} r") == answer
    assert len(relay.seen(method)) == 3
    assert table.get("r") == {"f:n": "later"}


def test_when_retries_run_out_the_error_says_whether_anything_may_have_happened(relay: Relay, probe: Probe) -> None:
    relay.next("increment", *[BUSY] * 4)
    assert probe("increment r").startswith("Unavailable")
    relay.next("increment", Call.lose_reply, *[BUSY] * 3)
    assert probe("increment r").startswith("OutcomeUnknown")
    relay.next("increment", Call.lose_reply, failing("TableNotEnabledException: t", canRetry=False))
    assert probe("increment r").startswith("OutcomeUnknown")
    relay.next("increment", failing("OutcomeUnknownException: a sync failed", applied=True, canRetry=False))
    assert probe("increment r") == "3"
    relay.next("get", *[Call.lose_reply] * 4)
    assert probe("get r").startswith("Unavailable")


def test_a_silent_server_times_out_and_the_write_is_retried(table: Table, relay: Relay) -> None:
    answered = threading.Event()

    def stay_silent(call: Call) -> None:
        call.forward()
        answered.wait()

    relay.next("increment", stay_silent)
    with probe_of(table, relay.address, retries=100, timeout_ms=300) as probe:
        assert probe("increment r") == "1"
    answered.set()


def test_a_change_of_schema_is_not_repeated(relay: Relay, probe: Probe) -> None:
    relay.next("createTable", Call.lose_reply)
    assert probe(f"create {unique_name()}").startswith("OutcomeUnknown")
    assert len(relay.seen("createTable")) == 1


@pytest.mark.parametrize("step_ms", [-HOUR_MS, HOUR_MS])
def test_after_the_servers_clock_moves_the_client_reads_it_again(relay: Relay, probe: Probe, step_ms: int) -> None:
    relay.next("cellarInfo", lambda call: call.info(nowMs=now_ms() + step_ms), Call.info)
    assert probe("increment r") == "1"
    assert len(relay.seen("increment")) == 2


def test_a_write_in_doubt_is_not_given_a_new_token(relay: Relay, probe: Probe) -> None:
    relay.next("increment", Call.lose_reply, failing("TokenExpiredException: too old", canRetry=False))
    assert probe("increment r").startswith("OutcomeUnknown")
    assert len(relay.seen("increment")) == 2


def test_retries_stop_with_the_token_window(relay: Relay, probe: Probe) -> None:
    relay.next("cellarInfo", *[lambda call: call.info(tokenWindowMs=0)] * 2)
    relay.next("increment", Call.lose_reply)
    assert probe("increment r") == "OutcomeUnknown outcome unknown: the token's window has passed"


def test_a_table_that_takes_no_tokens_gets_none_and_no_second_attempt(relay: Relay, probe: Probe) -> None:
    relay.next("cellarTakesTokens", *[lambda call: call.answer(result=False)] * 3)
    relay.next("increment", BUSY, Call.lose_reply)
    assert probe("increment r").startswith("OutcomeUnknown")
    assert [call.tokens for call in relay.seen("increment")] == [[], []]


def test_with_hbases_gateway_only_reads_are_repeated_and_no_bound_is_ignored(
    table: Table, relay: Relay, probe: Probe
) -> None:
    relay.is_hbase = True
    relay.next("get", Call.lose_reply)
    assert probe("get r") == "absent"
    in_doubt = [
        Call.lose_reply,
        failing("callTimeout=60000", applied=True, canRetry=True),
        failing("from a gateway before 2.3", applied=True),
        failing("org.apache.hadoop.hbase.exceptions.OperationConflictException: 7", applied=True, canRetry=False),
    ]
    for step in in_doubt:
        relay.next("increment", step)
        assert probe("increment r").startswith("OutcomeUnknown")
    assert probe("deduct r").startswith("Unsupported")
    assert unpack(table.get("r")["f:n"]) == len(in_doubt)
    assert not any(call.tokens for call in relay.calls)


def test_a_write_in_doubt_is_not_repeated_at_a_gateway_of_the_same_cluster(relay: Relay, probe: Probe) -> None:
    def become_hbase(call: Call) -> None:
        call.forward()
        relay.is_hbase = True

    relay.next("increment", become_hbase)
    assert probe("increment r") == "OutcomeUnknown outcome unknown: the next server takes no tokens"
    assert probe("increment r") == "2"


def test_the_client_moves_to_another_server_but_never_to_other_data(
    server: Server, table: Table, relay: Relay, launch: Launch
) -> None:
    dead, stranger = f"{HOST}:{free_port()}", launch(embedded=True).address
    relay.next("increment", Call.lose_reply)
    with probe_of(table, dead, relay.address, stranger, server.address) as probe:
        assert probe("increment r") == "1"
        assert probe("increment r") == "2"
    assert len(relay.seen("increment")) == 1
    with probe_of(table, dead) as probe:
        assert probe("increment r") == f"Unavailable {dead}: Connection refused"


@pytest.fixture
def _rows(table: Table) -> None:
    table.put_rows({row: {"f:n": "v"} for row in ROWS})


@pytest.mark.usefixtures("_rows")
@pytest.mark.parametrize(("is_reversed", "limit"), [(0, 100), (1, 100), (0, 5), (1, 5)])
def test_a_scan_goes_on_after_lost_replies(relay: Relay, probe: Probe, is_reversed: int, limit: int) -> None:
    relay.next("getScannerRows", Call.forward, Call.lose_reply, Call.forward, Call.lose_reply)
    probe(f"scan {is_reversed} {limit} 2")
    assert probe("take 100").split() == sorted(ROWS, reverse=bool(is_reversed))[:limit]
    assert len(relay.seen("openScanner")) > 1


@pytest.mark.usefixtures("_rows")
def test_a_scan_that_could_not_go_on_as_it_was_fails(relay: Relay, probe: Probe) -> None:
    relay.next("getScannerRows", Call.forward, Call.lose_reply)
    probe('scan 0 100 2 "PageFilter(5)"')
    assert probe("take 100").startswith("Unavailable")


def test_a_scan_goes_on_after_its_scanner_expires(launch: Launch) -> None:
    server = launch("--scanner-timeout", "1")
    with open_table(server.address) as table, Relay(server.port) as relay, probe_of(table, relay.address) as probe:
        table.put_rows({row: {"f:n": "v"} for row in ROWS})
        probe("scan 0 100 2")
        assert probe("take 1") == "a"
        time.sleep(2.5)
        assert probe("take 100").split() == list(ROWS[1:])
        assert len(relay.seen("openScanner")) == 2


@pytest.mark.usefixtures("_rows")
def test_a_scanner_is_closed_at_its_end_or_when_abandoned(relay: Relay, probe: Probe) -> None:
    probe("scan 0 100 2")
    assert (probe("take 1"), len(relay.seen("closeScanner"))) == ("a", 0)
    probe("close")
    assert len(relay.seen("closeScanner")) == 1
    probe("scan 0 100 2")
    probe("take 100")
    assert len(relay.seen("closeScanner")) == 2
    probe("scan 0 2 2")
    assert (probe("take 100"), len(relay.seen("openScanner"))) == ("a b", 2)


@pytest.mark.parametrize(
    ("command", "threads", "before", "answers", "after"),
    [
        ("increment", 16, pack(0), range(1, WRITES + 1), pack(WRITES)),
        ("deduct", 16, str(WRITES + 7), range(7, WRITES + 7), "7"),
        ("update", 2, str(WRITES), range(WRITES), "0"),
    ],
    ids=["increments", "bounded deductions", "compare and set"],
)
def test_ten_thousand_writes_each_apply_once_despite_lost_replies_and_crashes(
    launch: Launch, command: str, threads: int, before: str, answers: range, after: str
) -> None:
    server = launch()
    with open_table(server.address) as table:
        table.put("r", {"f:n": before})
    with (
        DroppingProxy(server.port, drop_rate=0.02, seed=1) as proxy,
        probe_of(table, proxy.address, retries=10_000) as probe,
    ):
        probe.send(f"repeat {threads} {WRITES} {command} r")
        # Each write takes a reply or more, so some 200 are dropped in all.
        for dropped in (30, 70, 110):
            wait_until(lambda dropped=dropped: proxy.dropped >= dropped, "dropped replies")  # type: ignore[misc]
            proxy.crash_and_restart(server)
        assert sorted(map(int, probe.answer().split())) == list(answers)
    with open_table(server.address, table.name) as table:
        assert table.get("r") == {"f:n": after}
