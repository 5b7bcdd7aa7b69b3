"""Terse access to Riak's HTTP API, on one kept-alive connection, and to the `bucket-type` command."""

import json
import subprocess
from collections.abc import Mapping
from typing import Self

from support.http_base import HttpClient, HttpReply, Json, dashed
from support.process import BINARY, HOST, Server
from support.waiting import PATIENCE_SECONDS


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


class Reply(HttpReply):
    def expect(self, status: int, mention: str = "") -> Self:
        """An error must also be a JSON object whose `error` has `mention`."""
        assert self.status == status, self.body[:1000]
        if status >= 400:
            assert self.headers.get_content_type() == "application/json"
            assert mention in json.loads(self.body)["error"]
        return self


class Riak(HttpClient):
    """A mapping is sent as JSON, and any other body as text. Headers' names are keywords, with `_` for `-`."""

    def send(
        self, method: str, path: str, body: Json = None, headers: Mapping[str, str] | None = None, **named: str
    ) -> Reply:
        is_json = isinstance(body, Mapping)
        sent = {} if body is None else {"content-type": "application/json" if is_json else "text/plain"}
        sent |= dashed(named) | dict(headers or {})
        # Without this, Python asks for the identity encoding only.
        sent.setdefault("accept-encoding", "*")
        return Reply.of(self.request(method, path, body, sent))

    def get(self, path: str, **named: str) -> Reply:
        return self.send("GET", path, None, None, **named)

    def put(self, path: str, body: Json, headers: Mapping[str, str] | None = None, **named: str) -> Reply:
        return self.send("PUT", path, body, headers, **named)

    def post(self, path: str, body: Json, headers: Mapping[str, str] | None = None, **named: str) -> Reply:
        return self.send("POST", path, body, headers, **named)

    def delete(self, path: str, **named: str) -> Reply:
        return self.send("DELETE", path, None, None, **named)
