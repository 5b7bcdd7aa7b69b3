"""A wall clock for servers that a test can set."""

import os
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from support.waiting import now_ms

MINUTE_MS = 60_000
DAY_MS = 24 * 60 * MINUTE_MS


class Clock:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.shift_ms = 0
        file.write_bytes(bytes(8))

    def now(self) -> int:
        return now_ms() + self.shift_ms

    def step(self, ms: int) -> None:
        self.shift_ms += ms
        with self.file.open("r+b") as file:
            file.write(struct.pack("q", self.shift_ms))

    def set(self, timestamp: int) -> None:
        self.step(timestamp - self.now())


@contextmanager
def shifted_clock(folder: Path) -> Iterator[Clock]:
    """For the programs that start inside it. It runs at the usual speed."""
    library = folder / "shifted_clock.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("shifted_clock.c")], check=True)
    clock = Clock(folder / "shift")
    variables = {
        "LD_PRELOAD": str(library),
        "CELLAR_TEST_CLOCK": str(clock.file),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
    with patch.dict(os.environ, variables):
        yield clock
