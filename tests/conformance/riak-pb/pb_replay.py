"""Replays the scenarios of pb.jsonl, whose format README.md describes."""

import base64
import json
import re
import time
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from support.riak_pb import ERROR, Fields, PbConnection, decode, encode, frame

Json = Any

OPAQUE = "<opaque>"
ALWAYS_UNORDERED = {"content", "usermeta", "indexes", "links", "map_value"}


def load_recordings() -> dict[str, Json]:
    scenarios = map(json.loads, Path(__file__).with_name("pb.jsonl").read_text().splitlines())
    return {scenario["name"]: scenario for scenario in scenarios}


def resolve(value: Json, variables: dict[str, bytes]) -> Any:
    """Turns the recording's text into bytes, and fills in its variables."""
    if isinstance(value, list):
        return [resolve(item, variables) for item in value]
    if isinstance(value, dict):
        if "base64" in value:
            return base64.b64decode(value["base64"])
        return {name: resolve(item, variables) for name, item in value.items()}
    variable = re.fullmatch(r"\$\{(\w+)\}", value) if isinstance(value, str) else None
    return variables[variable[1]] if variable else value


def matches(expected: Any, actual: Any, match: str | None = None) -> bool:
    if expected == OPAQUE:
        return True
    if isinstance(expected, dict):
        return expected.keys() == actual.keys() and all(
            matches(item, actual[name], "unordered" if name in ALWAYS_UNORDERED else match)
            for name, item in expected.items()
        )
    if isinstance(expected, list):
        return list_matches(expected, actual, match)
    return bool(actual == (expected.encode() if isinstance(expected, str) and isinstance(actual, bytes) else expected))


def list_matches(expected: list[Any], actual: list[Any], match: str | None) -> bool:
    if match is None:
        return len(expected) == len(actual) and all(map(matches, expected, actual))
    left = list(actual)
    for item in expected:
        found = [index for index, candidate in enumerate(left) if matches(item, candidate)]
        if not found:
            return False
        del left[found[0]]
    return match == "subset" or not left


def receive(connection: PbConnection, streamed: bool) -> tuple[str, Fields]:
    merged: Fields = {}
    while True:
        name, payload = connection.receive_frame()
        for field, value in decode(name, payload).items():
            merged[field] = merged.get(field, []) + value if isinstance(value, list) else value
        if name == ERROR or not streamed or merged.get("done"):
            return name, merged


def run(port: int, scenario: Json) -> list[str]:
    """Returns the first difference from the recording, if there is one."""
    variables = {"bucket": f"{scenario['name']}-{uuid.uuid4().hex}".encode()}
    with ExitStack() as connections:
        for number, step in enumerate(scenario["steps"]):
            if number == 0 or step.get("reconnect"):
                connection = connections.enter_context(PbConnection(port))
            time.sleep(step.get("wait_ms", 0) / 1000)
            sent, response = step["request"], step["response"]
            payload = bytes.fromhex(sent.get("payload_hex", ""))
            payload += encode(sent["name"], resolve(sent.get("fields", {}), variables))
            connection.socket.sendall(frame(sent["code"], payload))
            name, fields = receive(connection, response.get("stream", False))
            expected = resolve(response.get("fields", {}), variables)
            if name != response.get("name") or not (name == ERROR or matches(expected, fields, response.get("match"))):
                return [f"step {number}: {sent}", f"expected: {response}", f"but got:  {name} {fields}"]
            variables |= {
                variable: fields[place.removeprefix("field:")] for variable, place in step.get("save", {}).items()
            }
    return []
