"""Starting and stopping the programs that a benchmark needs."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

LOOPBACK = "127.0.0.1"
START_SECONDS_MAX = 30
STOP_SECONDS_MAX = 10
# Before a command, this has the kernel end it with its parent, however that ends.
MORTAL = ("setpriv", "--pdeathsig", "KILL")


class BenchError(Exception):
    """A failure whose message says all that the user needs."""


def free_ports(count: int) -> list[int]:
    # All are held at once so that they differ.
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def output_of(command: Sequence[str], stdin: str = "") -> str:
    result = subprocess.run([*MORTAL, *command], input=stdin, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(result.stderr.strip() or f"{command[0]} exited with status {result.returncode}")
    return result.stdout


def cpu_seconds(pids: Sequence[int]) -> float:
    """User and system time so far, together."""
    # The clocks that clock_getcpuclockid(3) would name, which Python lacks. /proc counts only hundredths.
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)


@contextmanager
def serving(command: Sequence[str], log: Path, is_ready: Callable[[], bool]) -> Iterator[int]:
    """Runs a server for the length of the block, and gives its pid."""
    with log.open("wb") as output:
        process = subprocess.Popen([*MORTAL, *command], stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS_MAX
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"{command[0]} did not start")
            time.sleep(0.005)
        yield process.pid
    except BenchError as error:
        # The log is about to be deleted with its temporary directory.
        last_lines = log.read_text(errors="replace").splitlines()[-10:]
        raise BenchError("\n".join([str(error), *(f"  {log.name}: {line}" for line in last_lines)])) from None
    finally:
        process.terminate()
        try:
            process.wait(STOP_SECONDS_MAX)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
