"""Waiting for conditions and for threads."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# Only turns a hang into a failure, so it is far above anything a healthy server needs.
PATIENCE_SECONDS = 60


def wait_until(probe: Callable[[], T | None], what: str) -> T:
    """Polls until `probe` returns something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


def in_parallel(count: int, work: Callable[[int], T]) -> list[T]:
    """Runs work(0) to work(count - 1), each in its own thread."""
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def now_ms() -> int:
    return time.time_ns() // 1_000_000
