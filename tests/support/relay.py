"""Stands between a Thrift 2 client and the server, to watch calls, spoil them, or answer as another server would."""

import re
import socketserver
import struct
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from thrift.Thrift import TApplicationException, TMessageType
from thrift.transport.TTransport import TMemoryBuffer

from support.process import HOST
from support.raw import RawConnection, frame
from support.waiting import now_ms
from wire import Codec

Json = Any


@dataclass
class Call:
    """Its methods give a reply's bytes, or None to hang up."""

    name: str
    sequence: int
    message: bytes
    server: RawConnection

    @property
    def tokens(self) -> list[bytes]:
        return re.findall(rb"t1\.\d+\.[\w~-]+", self.message)

    def forward(self) -> bytes:
        self.server.socket.sendall(frame("framed", self.message))
        return self.server.stream.read(self.server.frame_length())

    def lose_reply(self) -> None:
        self.forward()

    def answer(self, **outcome: Json) -> bytes:
        """With a `result`, or the exception `io`."""
        buffer = TMemoryBuffer()
        codec = Codec(2, buffer, "binary")
        signature = codec.signature(self.name)
        codec.wire.writeMessageBegin(self.name, TMessageType.REPLY, self.sequence)
        codec.write_fields([[0, "result", signature["returns"]], *signature["throws"]], outcome)
        return bytes(buffer.getvalue())

    def info(self, **fields: Json) -> bytes:
        usual = {"version": "0", "clusterId": "relay", "features": ["tokens"], "tokenWindowMs": 900_000}
        return self.answer(result=usual | {"nowMs": now_ms()} | fields)

    def unknown_method(self) -> bytes:
        buffer = TMemoryBuffer()
        protocol = Codec(2, buffer, "binary").wire
        protocol.writeMessageBegin(self.name, TMessageType.EXCEPTION, self.sequence)
        TApplicationException(TApplicationException.UNKNOWN_METHOD, "Invalid method name").write(protocol)
        return bytes(buffer.getvalue())


Step = Callable[[Call], bytes | None]


class Relay(socketserver.ThreadingTCPServer):
    """Speaks framed binary. While `is_hbase`, it knows none of Cellar's own calls."""

    daemon_threads = True

    def __init__(self, target_port: int) -> None:
        super().__init__((HOST, 0), _Handler)
        self.target_port = target_port
        self.address = f"{HOST}:{self.server_address[1]}"
        self.is_hbase = False
        self.calls: list[Call] = []
        self._steps: dict[str, list[Step]] = defaultdict(list)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def next(self, name: str, *steps: Step) -> None:
        """How the next calls of a method go, one step each."""
        self._steps[name] = list(steps)

    def seen(self, name: str) -> list[Call]:
        return [call for call in self.calls if call.name == name]

    def reply_to(self, call: Call) -> bytes | None:
        self.calls.append(call)
        if steps := self._steps[call.name]:
            return steps.pop(0)(call)
        return call.unknown_method() if self.is_hbase and call.name.startswith("cellar") else call.forward()


class _Handler(socketserver.StreamRequestHandler):
    server: Relay

    def handle(self) -> None:
        with suppress(OSError), RawConnection(self.server.target_port, "framed-binary") as server:
            while length := self.rfile.read(4):
                message = self.rfile.read(struct.unpack(">i", length)[0])
                name, _, sequence = Codec(2, TMemoryBuffer(message), "binary").wire.readMessageBegin()
                reply = self.server.reply_to(Call(name, sequence, message, server))
                if reply is None:
                    return
                self.wfile.write(frame("framed", reply))
