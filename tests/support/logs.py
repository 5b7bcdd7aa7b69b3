"""Reading a server's log, whose lines about clients are written in the background."""

import re

from support.process import Server
from support.waiting import wait_until


def await_line(server: Server, pattern: str) -> str:
    """The first line in which the regular expression is found."""

    def found() -> str | None:
        return next((line for line in server.log.read_text().splitlines() if re.search(pattern, line)), None)

    return wait_until(found, f"the log to match {pattern!r}")
