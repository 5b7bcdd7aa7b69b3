"""A TCP proxy that loses replies, as a bad network does."""

import random
import select
import socket
import socketserver
import threading
from contextlib import suppress
from typing import Self

from support.process import HOST, Server


class DroppingProxy:
    """Passes connections on to a loopback port, and cuts some off just as the server's reply comes.

    So the server has carried out the call, and the client cannot know. Each read from the server is lost with the
    chance `drop_rate`. That and `target_port` may be changed at any time; with no port, new connections are closed.
    """

    def __init__(self, target_port: int | None, drop_rate: float = 0, seed: int = 0) -> None:
        self.target_port = target_port
        self.drop_rate = drop_rate
        self.dropped = 0
        self._certain_drops = 0
        self._random = random.Random(seed)
        self._lock = threading.Lock()
        self._listener = _Listener(self)
        self.port: int = self._listener.server_address[1]
        self.address = f"{HOST}:{self.port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()

    def drop_next(self, count: int = 1) -> None:
        """Loses the next replies for certain."""
        with self._lock:
            self._certain_drops = count

    def crash_and_restart(self, server: Server) -> None:
        """Sends SIGKILL to the server whose Thrift or REST port this leads to, and follows it to its new one."""
        is_rest = self.target_port == server.rest_port
        self.target_port = None
        server.kill()
        server.start()
        self.target_port = server.rest_port if is_rest else server.port

    def relay(self, client: socket.socket) -> None:
        if (port := self.target_port) is None:
            return
        with suppress(OSError), socket.create_connection((HOST, port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                for source in select.select([client, server], [], [])[0]:
                    data = source.recv(1 << 16)
                    if not data or (source is server and self._drops()):
                        return
                    (client if source is server else server).sendall(data)

    def _drops(self) -> bool:
        with self._lock:
            drops = self._certain_drops > 0 or self._random.random() < self.drop_rate
            self._certain_drops = max(self._certain_drops - 1, 0)
            self.dropped += drops
            return drops


class _Listener(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, proxy: DroppingProxy) -> None:
        super().__init__((HOST, 0), socketserver.BaseRequestHandler)
        self.proxy = proxy

    def finish_request(self, request: object, _client_address: object) -> None:
        assert isinstance(request, socket.socket)
        self.proxy.relay(request)
