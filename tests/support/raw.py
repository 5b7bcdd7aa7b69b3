"""A connection whose bytes the test controls."""

import http.client
import io
import select
import socket
import struct
from typing import Any, Self, cast

from thrift.transport.TTransport import TFileObjectTransport, TMemoryBuffer

from support.process import HOST
from support.waiting import PATIENCE_SECONDS
from wire import Codec

Json = Any


def encode(api: int, encoding: str, call: str, args: Json, sequence: int = 1) -> bytes:
    """One unframed message."""
    buffer = TMemoryBuffer()
    Codec(api, buffer, encoding).write_call(call, args, sequence)
    return bytes(buffer.getvalue())


def http_head(*headers: str, method: str = "POST", path: str = "/") -> bytes:
    return "\r\n".join([f"{method} {path} HTTP/1.1", f"Host: {HOST}", *headers, "", ""]).encode()


def frame(framing: str, message: bytes) -> bytes:
    if framing == "http":
        return http_head("Content-Type: application/x-thrift", f"Content-Length: {len(message)}") + message
    return struct.pack(">i", len(message)) + message if framing == "framed" else message


class _SharedStream(io.BufferedReader):
    """Outlives each HTTPResponse, which would close it and lose the pipelined bytes behind its own."""

    def makefile(self, _mode: str) -> Self:
        return self

    def close(self) -> None:
        pass


class RawConnection:
    def __init__(self, port: int, mode: str = "buffered-binary", api: int = 2) -> None:
        self.api = api
        self.framing, self.encoding = mode.split("-")
        self.socket = socket.create_connection((HOST, port), PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = _SharedStream(self.socket.makefile("rb", buffering=0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.raw.close()
        self.socket.close()

    def request(self, call: str, args: Json, sequence: int = 1) -> bytes:
        return frame(self.framing, encode(self.api, self.encoding, call, args, sequence))

    def send(self, call: str, args: Json, sequence: int = 1) -> None:
        self.socket.sendall(self.request(call, args, sequence))

    def http_response(self) -> http.client.HTTPResponse:
        response = http.client.HTTPResponse(cast(socket.socket, self.stream))
        response.begin()
        return response

    def receive(self, call: str, sequence: int = 1) -> Json:
        if self.framing == "buffered":
            return Codec(self.api, TFileObjectTransport(self.stream), self.encoding).read_reply(call, sequence)
        if self.framing == "framed":
            body = io.BytesIO(self.stream.read(self.frame_length()))
        else:
            response = self.http_response()
            assert (response.status, response.getheader("Content-Type")) == (200, "application/x-thrift")
            body = io.BytesIO(response.read())
        reply = Codec(self.api, TFileObjectTransport(body), self.encoding).read_reply(call, sequence)
        assert body.read() == b"", "the frame is longer than its message"
        return reply

    def frame_length(self) -> int:
        return int(struct.unpack(">i", self.stream.read(4))[0])

    def call(self, call: str, args: Json) -> Json:
        self.send(call, args)
        return self.receive(call)

    def answers_within(self, seconds: float) -> bool:
        return bool(select.select([self.socket], [], [], seconds)[0])

    def read_until_closed(self) -> bytes:
        """Raises TimeoutError if the server leaves the connection open."""
        try:
            return self.stream.read()
        except ConnectionResetError:
            return b""
