"""Through a proxy that loses replies, to a server that is killed now and then."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import pytest
from thrift.transport.TTransport import TTransportException

from support.client import Table, open_table, pack, token
from support.process import Launch
from support.proxy import DroppingProxy
from support.waiting import PATIENCE_SECONDS, wait_until

pytestmark = pytest.mark.usefixtures("token_tables")

Json = Any
WRITES = 10_000
WORKERS = 16
CRASHES = 5


def write_through_trouble(launch: Launch, row: dict[str, str], write: Callable[[Table, Json], Json]) -> Json:
    """Makes WRITES writes, each retried under its token. Returns their answers, sorted, and what row `r` holds."""
    server = launch()
    with open_table(server.address) as table:
        table.put("r", row)
    answers: list[Json] = []
    given_up = threading.Event()

    def work(proxy: DroppingProxy) -> None:
        left, attributes = WRITES // WORKERS, token()
        while left and not given_up.is_set():
            with suppress(TTransportException, ConnectionError), open_table(proxy.address, table.name) as own:
                while left:
                    answers.append(write(own, attributes))
                    left, attributes = left - 1, token()
            time.sleep(0.01)

    with DroppingProxy(server.port, drop_rate=0.05) as proxy, ThreadPoolExecutor(WORKERS) as pool:
        workers = [pool.submit(work, proxy) for _ in range(WORKERS)]
        try:
            for due in range(1000, WRITES, WRITES // CRASHES):
                wait_until(lambda due=due: len(answers) >= due, f"{due} writes")  # type: ignore[misc]
                proxy.crash_and_restart(server)
            for worker in workers:
                worker.result(PATIENCE_SECONDS)
        finally:
            given_up.set()
    assert proxy.dropped > WRITES // 50
    with open_table(server.address, table.name) as table:
        return sorted(answers), table.get("r")


def test_ten_thousand_increments_make_ten_thousand(launch: Launch) -> None:
    answers, row = write_through_trouble(
        launch, {"f:n": pack(0)}, lambda table, attributes: table.increment("r", "f:n", attributes=attributes)
    )
    assert answers == list(range(1, WRITES + 1))
    assert row == {"f:n": pack(WRITES)}


def test_ten_thousand_deductions_are_each_charged_once(launch: Launch) -> None:
    def deduct(table: Table, attributes: Json) -> tuple[bool, int]:
        return table.increment_within("r", "f:balance", -10, minimum=0, decimalText=True, attributes=attributes)

    answers, row = write_through_trouble(launch, {"f:balance": str(10 * WRITES + 50)}, deduct)
    assert answers == [(True, 50 + 10 * left) for left in range(WRITES)]
    assert row == {"f:balance": "50"}
