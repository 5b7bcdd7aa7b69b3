"""A lock made of checkAndPut and checkAndDelete, which HBase's own gateways get wrong."""

import threading
import time
from collections.abc import Sequence

from support.client import Table, open_table
from support.waiting import PATIENCE_SECONDS, in_parallel

GRANTS_EACH = 150


def assert_no_grant_is_lost(table: Table, addresses: Sequence[str]) -> None:
    """Has a client at each address take the lock, count under it and free it, over and over."""
    held = threading.Lock()
    deadline = time.monotonic() + PATIENCE_SECONDS
    table.put("guarded", {"f:count": "0"})

    def contend(number: int) -> None:
        nonlocal deadline
        me = f"client {number}"
        with open_table(addresses[number], table.name) as own:
            for _ in range(GRANTS_EACH):
                while not own.check_and_put("lock", "f:owner", "", me):
                    assert time.monotonic() < deadline, "the lock was never freed"
                assert held.acquire(blocking=False), "two clients hold the lock"
                deadline = time.monotonic() + PATIENCE_SECONDS
                assert own.get("lock") == {"f:owner": me}
                own.put("guarded", {"f:count": str(int(own.get("guarded")["f:count"]) + 1)})
                held.release()
                assert own.check_and_delete("lock", "f:owner", me)

    in_parallel(len(addresses), contend)
    assert table.contents() == {"guarded": {"f:count": str(len(addresses) * GRANTS_EACH)}}
