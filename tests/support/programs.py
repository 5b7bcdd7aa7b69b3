"""Runs programs that must succeed."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.process import REPOSITORY
from support.waiting import PATIENCE_SECONDS

INSTALL_SECONDS_MAX = 600
PHP_THRIFT_LIBRARY = Path(os.environ.get("THRIFT_PHP_LIBRARY", "/usr/lib/php"))


def output_of(*command: object, folder: Path = REPOSITORY, seconds: int = PATIENCE_SECONDS, **variables: str) -> str:
    outcome = subprocess.run(
        list(map(str, command)), cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=seconds
    )
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    return outcome.stdout


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[str]]:
    """A program that must end well by itself once its input is closed."""
    limited = ["timeout", str(5 * PATIENCE_SECONDS), *map(str, command)]
    with subprocess.Popen(limited, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        try:
            yield process
            process.communicate(timeout=PATIENCE_SECONDS)
            assert process.returncode == 0
        finally:
            process.terminate()
