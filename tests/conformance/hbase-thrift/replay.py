"""Replays recorded scenarios against a server. README.md, beside this file, describes their format."""

import json
import re
import secrets
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from thrift.Thrift import TException

from wire import Client

Json = Any
Variables = dict[str, Json]

OPAQUE, NOW = "<opaque>", "<now>"
VARIABLE = re.compile(r"\$\{(\w+)(?:([-+*])(\d+))?\}")
# The families of the tables that scenarios share, by the variable that names the table.
SHARED: dict[str, list[Json]] = {
    "plain": [{"name": "f", "maxVersions": 1}, {"name": "g", "maxVersions": 1}],
    "versions": [{"name": "f", "maxVersions": 3}, {"name": "g", "maxVersions": 10}],
    "disabled": [{"name": "f", "maxVersions": 1}],
    "aging": [
        {"name": "hour", "maxVersions": 3, "timeToLive": 3600},
        {"name": "brief", "maxVersions": 3, "timeToLive": 2},
        {"name": "min", "maxVersions": 4, "minVersions": 2, "timeToLive": 3600},
        {"name": "keep", "maxVersions": 3, "keepDeletedCells": "TRUE"},
        {"name": "keepttl", "maxVersions": 3, "keepDeletedCells": "TTL", "timeToLive": 3600},
    ],
}


def load_recordings() -> dict[str, Json]:
    """Every scenario, by name."""
    files = [Path(__file__).with_name(f"{name}.jsonl") for name in ("thrift1", "thrift2", "model")]
    scenarios = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return {scenario["name"]: scenario for scenario in scenarios}


def is_one_line(message: str) -> bool:
    return bool(message) and "\n" not in message and "\r" not in message


def substitute(value: Json, variables: Variables) -> Json:
    """Expand ${name}, ${name+N}, ${name-N} and ${name*N}. Alone in a string, a number stays one."""

    def expand(match: re.Match[str]) -> Json:
        base = variables[match[1]]
        if match[2] == "*":
            return base * int(match[3])
        return base + int(match[2] + match[3]) if match[2] else base

    if isinstance(value, str):
        whole = VARIABLE.fullmatch(value)
        return expand(whole) if whole else VARIABLE.sub(lambda match: str(expand(match)), value)
    if isinstance(value, list):
        return [substitute(item, variables) for item in value]
    if isinstance(value, dict):
        return {substitute(k, variables): substitute(v, variables) for k, v in value.items()}
    return value


def matches(want: Json, got: Json, mode: str) -> bool:
    """Compare values; mode is "exact", "subset" (extra fields) or "contains" (extra items too)."""
    if want == NOW:
        return isinstance(got, int) and abs(got - time.time() * 1000) < 60_000
    if want == OPAQUE or type(want) is not type(got):
        return bool(want == OPAQUE)
    if isinstance(want, str):
        return re.fullmatch(".+".join(map(re.escape, want.split(OPAQUE))), got, re.S) is not None
    if isinstance(want, dict):
        names_fit = want.keys() == got.keys() if mode == "exact" else want.keys() <= got.keys()
        return names_fit and all(matches(v, got[k], mode) for k, v in want.items())
    if isinstance(want, list):
        if mode == "contains":
            return all(any(matches(item, other, mode) for other in got) for item in want)
        return len(want) == len(got) and all(matches(a, b, mode) for a, b in zip(want, got, strict=True))
    return bool(want == got)


def fits(step: Json, reply: Json) -> bool:
    """Whether a reply is the result, or the exception, that a step records."""
    if "throws" in step:
        text = reply.get("message") or ""
        return step["throws"] == reply.get("throws") and step.get("message", "") in text and is_one_line(text)
    return "result" in reply and matches(step["result"], reply["result"], step.get("match", "exact"))


class Replayer:
    """Runs scenarios through `connect`, which takes the API's number. Its tables' names all start with `prefix`."""

    def __init__(self, connect: Callable[[int], Client]) -> None:
        self.connect = connect
        self.prefix = f"tc_{secrets.token_hex(4)}_"
        with closing(connect(2)) as client:
            for kind, families in SHARED.items():
                descriptor = {"tableName": {"qualifier": self.prefix + kind}, "columns": families}
                self._must(client.call("createTable", {"desc": descriptor}))
            self._must(client.call("disableTable", {"tableName": {"qualifier": self.prefix + "disabled"}}))

    @staticmethod
    def _must(reply: Json) -> None:
        if "throws" in reply:
            raise ValueError(f"cannot set up the shared tables: {reply}")

    def _variables(self) -> Variables:
        own = secrets.token_hex(4)
        return {
            "row": f"{own}-",
            "table": f"{self.prefix}t{own}",
            "ns": f"{self.prefix}n{own}",
            "x": "x",
            "now": int(time.time() * 1000),
            **{k: self.prefix + k for k in SHARED},
        }

    def run(self, scenario: Json) -> str | None:
        """Run a scenario up to its first mismatch, and describe that."""
        clients: dict[int, Client] = {}
        variables = self._variables()
        where = ""
        try:
            for number, recorded in enumerate(scenario["steps"], 1):
                where = f"step {number} (Thrift {recorded['api']} {recorded['call']})"
                step = substitute(recorded, variables)
                time.sleep(step.get("wait_ms", 0) / 1000)
                if step.get("reconnect") and step["api"] in clients:
                    clients.pop(step["api"]).close()
                if step["api"] not in clients:
                    clients[step["api"]] = self.connect(step["api"])
                reply = clients[step["api"]].call(step["call"], step["args"])
                if not fits(step, reply):
                    want = {k: step[k] for k in ("result", "throws", "message") if k in step}
                    return f"{where}: want {json.dumps(want)[:500]}, got {json.dumps(reply)[:500]}"
                if "save" in step:
                    variables[step["save"]] = reply["result"]
        except (TException, OSError, EOFError, ValueError) as error:
            return f"{where}: {type(error).__name__}: {str(error)[:500]}"
        finally:
            for client in clients.values():
                client.close()
        return None
