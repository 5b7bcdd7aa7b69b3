"""Runs the commands that ask a server."""

import json
import subprocess
from typing import Any

from support.process import BINARY
from support.waiting import PATIENCE_SECONDS


class Commands:
    def __init__(self, thrift_address: str) -> None:
        self.address = thrift_address

    def command(self, name: str, *arguments: object) -> list[str]:
        return [str(BINARY), name, "--thrift", self.address, *map(str, arguments)]

    def run(self, *arguments: Any, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(self.command(*arguments), input=stdin, capture_output=True, timeout=5 * PATIENCE_SECONDS)

    def __call__(self, *arguments: object, stdin: bytes = b"") -> str:
        """What a command that must succeed prints."""
        ended = self.run(*arguments, stdin=stdin)
        assert ended.returncode == 0, ended.stderr.decode()
        return ended.stdout.decode()

    def json(self, *arguments: object) -> list[Any]:
        return [json.loads(line) for line in self(*arguments, "--json").split("\n")[:-1]]

    def values(self, table: str, *arguments: object) -> dict[str, dict[str, Any]]:
        rows = self.json("scan", table, *arguments)
        return {row["row"]: {cell["column"]: cell["value"] for cell in row["cells"]} for row in rows}

    def fails(self, code: int, *arguments: object, stdin: bytes = b"") -> str:
        """What a command that must end with this code says."""
        ended = self.run(*arguments, stdin=stdin)
        assert ended.returncode == code, ended.stderr.decode()
        return ended.stderr.decode()
