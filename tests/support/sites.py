"""Sites that replicate over wires which a test can cut."""

import json
import select
import socket
import socketserver
import subprocess
import threading
from contextlib import suppress

from support.process import BINARY, HOST, Server
from support.riak import Json, Reply, Riak
from support.waiting import PATIENCE_SECONDS, wait_until

MISSING = "missing"


class Wire(socketserver.ThreadingTCPServer):
    """Leads to a site's admin port, wherever that is now, and counts the bytes in both directions."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, target: "Site | None" = None) -> None:
        super().__init__((HOST, 0), socketserver.BaseRequestHandler)
        self.target = target
        self.address = f"{HOST}:{self.server_address[1]}"
        self.is_cut = False
        self.carried = 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self.is_cut = True
        self.shutdown()
        self.server_close()

    def finish_request(self, request: object, _client_address: object) -> None:
        assert isinstance(request, socket.socket)
        # Another server may have been given the port of one that has ended.
        if self.is_cut or not self.target or not self.target.server.is_listening:
            return
        with suppress(OSError), socket.create_connection((HOST, self.target.server.admin_port)) as server:
            for end in (request, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self.is_cut:
                for source in select.select([request, server], [], [], 0.1)[0]:
                    data = source.recv(1 << 18)
                    if not data or self.is_cut:
                        return
                    self.carried += len(data)
                    (request if source is server else server).sendall(data)


class Site:
    """A key is written `TYPE/KEY`, and lies in the site's bucket."""

    def __init__(self, name: str, server: Server, bucket: str = "b") -> None:
        self.name = name
        self.server = server
        self.bucket = bucket

    def path(self, key: str, route: str = "datatypes") -> str:
        bucket_type, name = key.split("/")
        return f"/types/{bucket_type}/buckets/{self.bucket}/{route}/{name}"

    def send(self, method: str, path: str, body: Json = None, **headers: str) -> Reply:
        with Riak(self.server.riak_http_port) as riak:
            return riak.send(method, path, body, None, **headers)

    def update(self, key: str, **body: Json) -> None:
        self.send("POST", self.path(key), body).expect(204)

    def delete(self, key: str) -> None:
        self.send("DELETE", self.path(key, "keys")).expect(204)

    def read(self, key: str, query: str = "") -> Json:
        return json.loads(self.send("GET", self.path(key) + query).body)

    def value(self, key: str) -> Json:
        return self.read(key).get("value", MISSING)

    def await_value(self, key: str, expected: Json) -> None:
        wait_until(lambda: self.value(key) == expected, f"{key} to be {expected!r:.200} at {self.name}")

    def is_forgotten(self, key: str) -> bool:
        """Whether its context is that of a key which was never written: a hash and a checksum, in base64."""
        return len(self.read(key)["context"]) == 16

    def status(self) -> Json:
        with Riak(self.server.admin_port) as admin:
            return admin.get("/sites").json()

    def peers(self, name: str | None) -> list[Json]:
        return [peer for peer in self.status()["peers"] if peer["name"] == name]

    def await_peer(self, name: str | None, state: str = "streaming") -> Json:
        def found() -> Json:
            return next((peer for peer in self.peers(name) if peer["state"] == state), None)

        return wait_until(found, f"{name} to be {state} at {self.name}")

    def command(self, *words: str) -> subprocess.CompletedProcess[str]:
        command = [str(BINARY), *words, "--admin", f"{HOST}:{self.server.admin_port}"]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)


def await_streaming(one: Site, other: Site) -> None:
    one.await_peer(other.name)
    other.await_peer(one.name)
