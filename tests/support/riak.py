"""Terse access to Riak's HTTP API, on one kept-alive connection, and to the `bucket-type` command."""

import http.client
import json
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from support.process import BINARY, HOST, Server
from support.waiting import PATIENCE_SECONDS

Json = Any


def bucket_type(server: Server, *words: str) -> subprocess.CompletedProcess[str]:
    command = [str(BINARY), "bucket-type", *words, "--admin", f"{HOST}:{server.admin_port}"]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)


def create_type(server: Server, name: str, **props: Json) -> None:
    outcome = bucket_type(server, "create", name, json.dumps({"props": props}))
    assert outcome.returncode == 0, outcome.stderr


def create_recorded_types(server: Server) -> None:
    """Those that the recordings need besides the built-in ones."""
    types = {"gsets": {"datatype": "gset"}, "hlls": {"datatype": "hll"}, "siblings": {"allow_mult": True}}
    for name, props in types.items():
        outcome = bucket_type(server, "create", name, json.dumps({"props": props}))
        # On HBase, another worker may have been first.
        assert outcome.returncode == 0 or "already exists" in outcome.stderr, outcome.stderr


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Json:
        assert self.status == 200, self.body
        return json.loads(self.body)

    def expect(self, status: int, mention: str = "") -> Self:
        """An error must also be a JSON object whose `error` has `mention`."""
        assert self.status == status, self.body[:1000]
        if status >= 400:
            assert self.headers.get_content_type() == "application/json"
            assert mention in json.loads(self.body)["error"]
        return self


class Riak:
    """A mapping is sent as JSON, and any other body as text. Headers' names are keywords, with `_` for `-`."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection(HOST, port, timeout=PATIENCE_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def send(
        self, method: str, path: str, body: Json = None, headers: Mapping[str, str] | None = None, **named: str
    ) -> Reply:
        is_json = isinstance(body, Mapping)
        sent = {} if body is None else {"content-type": "application/json" if is_json else "text/plain"}
        sent |= {name.replace("_", "-"): value for name, value in named.items()} | dict(headers or {})
        # Without this, Python asks for the identity encoding only.
        sent.setdefault("accept-encoding", "*")
        self.connection.request(method, path, json.dumps(body).encode() if is_json else body, sent)
        response = self.connection.getresponse()
        return Reply(response.status, response.headers, response.read())

    def get(self, path: str, **named: str) -> Reply:
        return self.send("GET", path, None, None, **named)

    def put(self, path: str, body: Json, headers: Mapping[str, str] | None = None, **named: str) -> Reply:
        return self.send("PUT", path, body, headers, **named)

    def post(self, path: str, body: Json, headers: Mapping[str, str] | None = None, **named: str) -> Reply:
        return self.send("POST", path, body, headers, **named)

    def delete(self, path: str, **named: str) -> Reply:
        return self.send("DELETE", path, None, None, **named)
