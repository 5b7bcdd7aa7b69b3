"""Finding the cluster, and refusing to start without one that can be used."""

import socket
import socketserver
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.client import Table, open_table, unique_name
from support.java_client import META, JavaClient
from support.process import HOST, Launch, failed_start
from support.riak_pb import delimited, varint
from support.zookeeper import ZooKeeper

PREAMBLE_BYTES = 6
REGION_OPEN = 3


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def reply_to_preamble(header: bytes, *result: bytes) -> bytes:
    body = b"".join(varint(len(message)) + message for message in (number(1, 0xFFFFFFFF) + header, *result))
    return struct.pack(">I", len(body)) + body


class SecuredServer(socketserver.StreamRequestHandler):
    """Opens a conversation as an HBase server does that demands Kerberos."""

    def handle(self) -> None:
        preamble = self.rfile.read(PREAMBLE_BYTES)
        if preamble == b"Securi":
            self.wfile.write(reply_to_preamble(b"", delimited(1, b"hbase/localhost@EXAMPLE.COM")))
        elif preamble == b"Regist":
            self.wfile.write(reply_to_preamble(b"", delimited(1, b"secured")))
        else:
            name, text = b"org.apache.hadoop.hbase.security.AccessDeniedException", b"Authentication is required"
            exception = delimited(1, name) + delimited(2, name + b": " + text) + number(5, 1)
            self.wfile.write(reply_to_preamble(delimited(2, exception)))


class WebServer(socketserver.StreamRequestHandler):
    """What answers on the port next to HBase's RPC port."""

    def handle(self) -> None:
        self.rfile.read(PREAMBLE_BYTES)
        self.wfile.write(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n")


@contextmanager
def serving(handler: type[socketserver.StreamRequestHandler]) -> Iterator[int]:
    with socketserver.ThreadingTCPServer((HOST, 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def last_words(data: Path, url: str) -> str:
    return failed_start(data, "--hbase", url, "--hbase-timeout", "5").splitlines()[-1]


@pytest.fixture
def dead_address() -> Iterator[str]:
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        yield f"{HOST}:{deaf.getsockname()[1]}"


@pytest.mark.parametrize("url", ["rpc://{rpc}", "rpc://{dead},{rpc}", "zk://{dead},{zk}", "zk://{zk}/hbase"])
def test_each_form_of_address_leads_to_the_same_tables(
    url: str, cluster_url: str, dead_address: str, java: JavaClient, launch: Launch, table: Table
) -> None:
    places = {"rpc": f"{HOST}:{java.port_serving(META, '')}", "zk": cluster_url.removeprefix("zk://")}
    table.put("r", {"f:a": "v"})
    with open_table(launch("--hbase", url.format(dead=dead_address, **places)).address, table.name) as other:
        assert other.get("r") == {"f:a": "v"}
        assert other.connection.getClusterId() == table.connection.getClusterId()
        other.drop()


@pytest.mark.parametrize(
    "url", ["{0}", "http://{0}", "zk://", "rpc://", "rpc://127.0.0.1", "rpc://{0},", "rpc://{0}/a"]
)
def test_a_malformed_address_is_refused(url: str, dead_address: str, tmp_path: Path) -> None:
    assert "--hbase" in failed_start(tmp_path, "--hbase", url.format(dead_address))


@pytest.mark.parametrize("scheme", ["zk", "rpc"])
def test_an_address_where_nothing_listens_is_named(scheme: str, dead_address: str, tmp_path: Path) -> None:
    assert dead_address in last_words(tmp_path, f"{scheme}://{dead_address}")


def test_a_server_that_is_not_hbase_is_named(tmp_path: Path) -> None:
    with serving(WebServer) as port:
        assert f"{HOST}:{port}" in last_words(tmp_path, f"rpc://{HOST}:{port}")


def test_a_root_without_hbase_is_named(cluster_url: str, tmp_path: Path) -> None:
    assert "/elsewhere" in last_words(tmp_path, f"{cluster_url}/elsewhere")


def register(zookeeper: ZooKeeper, port: int) -> str:
    """Writes the nodes of a cluster whose one server has this port, and returns its address."""
    root = f"/{unique_name()}"
    server = delimited(1, delimited(1, HOST.encode()) + number(2, port) + number(3, 1))
    nodes = {
        "hbaseid": delimited(1, b"secured"),
        "master": server,
        "meta-region-server": server + number(3, REGION_OPEN),
    }
    with zookeeper.client() as client:
        for name, message in nodes.items():
            client.create(f"{root}/{name}", b"\xff\0\0\0\x01xPBUF" + message, makepath=True)
    return zookeeper.url(root)


@pytest.mark.parametrize("scheme", ["zk", "rpc"])
def test_kerberos_is_not_supported(scheme: str, zookeeper: ZooKeeper, tmp_path: Path) -> None:
    with serving(SecuredServer) as port:
        url = register(zookeeper, port) if scheme == "zk" else f"rpc://{HOST}:{port}"
        message = last_words(tmp_path, url)
    assert "Kerberos" in message
    assert "not supported" in message
