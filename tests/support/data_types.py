"""One data type key, over Riak's HTTP API."""

import json
import secrets
from collections.abc import Iterable
from itertools import islice

from support.riak import Json, Reply, Riak


class Key:
    def __init__(self, riak: Riak, bucket_type: str, bucket: str | None = None) -> None:
        self.riak = riak
        self.bucket = bucket or secrets.token_hex(6)
        self.root = f"/types/{bucket_type}/buckets/{self.bucket}"
        self.path = f"{self.root}/datatypes/k"

    def send(self, body: Json, query: str = "", **headers: str) -> Reply:
        """Bytes go as they are."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self.riak.post(self.path + query, data, content_type="application/json", **headers)

    def update(self, body: Json) -> None:
        self.send(body).expect(204)

    def in_batches(self, verb: str, members: Iterable[str]) -> None:
        remaining = iter(members)
        while batch := list(islice(remaining, 10_000)):
            self.update({verb: batch})

    def get(self, query: str = "") -> Reply:
        return self.riak.get(self.path + query)

    def value(self) -> Json:
        return self.get().json()["value"]

    def context(self) -> str:
        return json.loads(self.get("?view=context").body)["context"]

    def delete(self) -> None:
        self.riak.delete(f"{self.root}/keys/k").expect(204)
