"""What the clients of all HTTP ports share."""

import http.client
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from support.process import HOST
from support.waiting import PATIENCE_SECONDS

Json = Any


@dataclass
class HttpReply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def of(cls, response: http.client.HTTPResponse) -> Self:
        return cls(response.status, response.headers, response.read())

    def json(self) -> Json:
        assert self.status == 200, self.body
        return json.loads(self.body)


def dashed(headers: Mapping[str, str]) -> dict[str, str]:
    """Headers that were given as keywords, with `_` for `-`."""
    return {name.replace("_", "-"): value for name, value in headers.items()}


class HttpClient:
    """One kept-alive connection."""

    def __init__(self, port: int, kind: type = http.client.HTTPConnection, **options: Any) -> None:
        self.connection = kind(HOST, port, timeout=PATIENCE_SECONDS, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def request(self, method: str, path: str, body: Json, headers: Mapping[str, str]) -> http.client.HTTPResponse:
        """A mapping is sent as JSON."""
        self.connection.request(method, path, json.dumps(body).encode() if isinstance(body, Mapping) else body, headers)
        return self.connection.getresponse()
