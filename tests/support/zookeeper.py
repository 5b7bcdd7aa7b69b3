"""Runs Debian's ZooKeeper on a loopback port."""

import json
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from kazoo.client import KazooClient
from kazoo.exceptions import NoNodeError

from support.process import HOST
from support.waiting import PATIENCE_SECONDS, wait_until

JAR = "/usr/share/java/zookeeper.jar"
QUICK_START = ["-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


class ZooKeeper:
    """One server, whose files live under `directory`. It keeps its port, nodes and sessions from start to start."""

    def __init__(self, directory: Path, session_ms_max: int = 4000) -> None:
        self.port = free_port()
        self.address = f"{HOST}:{self.port}"
        self.log = directory / "zookeeper.log"
        self.configuration = directory / "zoo.cfg"
        settings = {
            "dataDir": directory / "zookeeper",
            "clientPortAddress": HOST,
            "clientPort": self.port,
            "admin.enableServer": "false",
            "tickTime": 200,
            "maxSessionTimeout": session_ms_max,
            "maxClientCnxns": 0,
            "preAllocSize": 64,
        }
        self.configuration.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        command = ["java", *QUICK_START, "-cp", JAR, "org.apache.zookeeper.server.ZooKeeperServerMain"]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen([*command, self.configuration], stdout=log, stderr=log)
        try:
            wait_until(self._serves, "ZooKeeper")
        except BaseException:
            self.kill()
            raise

    def _serves(self) -> bool:
        assert self.process.poll() is None, f"ZooKeeper exited:\n{self.log.read_text()}"
        try:
            with socket.create_connection((HOST, self.port), timeout=1) as connection:
                connection.sendall(b"srvr")
                return connection.recv(64).startswith(b"Zookeeper version")
        except OSError:
            return False

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def url(self, root: str = "") -> str:
        """A value for --announce. `root` starts with a slash."""
        return f"zk://{self.address}{root}"

    @contextmanager
    def client(self) -> Iterator[KazooClient]:
        client = KazooClient(self.address)
        client.start(PATIENCE_SECONDS)
        try:
            yield client
        finally:
            client.stop()
            client.close()

    def announced(self, root: str = "/hbase") -> list[dict[str, Any]]:
        """What the Cellar servers under the root say of themselves."""
        servers = f"{root}/cellar/servers"
        with self.client() as client:
            try:
                return [json.loads(client.get(f"{servers}/{name}")[0]) for name in client.get_children(servers)]
            except NoNodeError:
                return []
