"""A real HBase cluster on loopback: ZooKeeper, a master and two region servers. `./run hbase` runs this file."""

import argparse
import filecmp
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from xml.sax.saxutils import escape

HOST = "127.0.0.1"
SOURCES = Path(__file__).resolve().with_name("hbase")
BUILD = SOURCES.parents[1] / "build" / "hbase"
JARS = BUILD / "jars"
START_SECONDS_MAX = 180
# A stalled server is never given up. One that comes back on its port is recovered without this wait.
SESSION_MS = 600_000
LOG_LINES_SHOWN = 30

JAVA_OPTIONS = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true",
    f"-Dlog4j.configuration={(SOURCES / 'log4j.properties').as_uri()}",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "sun.nio.ch", "java.lang")),
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
]

SETTINGS: Mapping[str, object] = {
    "hbase.cluster.distributed": "true",
    # Local files survive the death of a process, though not of the machine.
    "hbase.unsafe.stream.capability.enforce": "false",
    "hbase.zookeeper.quorum": HOST,
    "hbase.master.ipc.address": HOST,
    "hbase.regionserver.ipc.address": HOST,
    "hbase.master.hostname": "localhost",
    "hbase.unsafe.regionserver.hostname": "localhost",
    "hbase.master.info.port": -1,
    "hbase.regionserver.info.port": -1,
    "zookeeper.session.timeout": SESSION_MS,
    "hbase.master.wait.on.regionservers.mintostart": 2,
    "hbase.master.wait.on.regionservers.maxtostart": 2,
    # These two pauses, which gather work into batches, are most of the time that a schema change takes.
    "hbase.assignment.dispatch.wait.msec": 1,
    "hbase.procedure.remote.dispatcher.delay.msec": 1,
    # Regions move only when asked to.
    "hbase.balancer.period": 2**31 - 1,
}


@dataclass(frozen=True)
class Tuning:
    java_options: Sequence[str]
    settings: Mapping[str, object]


# Starts quickly, and holds thousands of small tables.
LIGHT = Tuning(
    ["-Xmx4g", "-XX:TieredStopAtLevel=1"],
    {
        # Tables that nobody uses any more fill these two, which by default leave only a fifth of the heap for calls.
        "hbase.regionserver.global.memstore.size": 0.1,
        "hfile.block.cache.size": 0.04,
        "hbase.regionserver.global.memstore.size.lower.limit": 0.7,
        "hbase.hregion.memstore.mslab.enabled": "false",
        "hbase.regionserver.enable.table.latencies": "false",
        "hbase.regionserver.enable.table.query.meter": "false",
        "hbase.regionserver.user.metrics.enabled": "false",
    },
)
# Reads and writes as HBase does by default.
FULL_SPEED = Tuning(["-Xms2g", "-Xmx2g"], {})


class ClusterError(Exception):
    """A failure whose message says all that the user needs."""


def fetch_jars() -> None:
    pom, fetched = SOURCES / "pom.xml", JARS / "fetched.xml"
    if fetched.exists() and filecmp.cmp(pom, fetched, shallow=False):
        return
    shutil.rmtree(JARS, ignore_errors=True)
    command = ["mvn", "--batch-mode", "--quiet", "--file", str(pom), "dependency:copy-dependencies"]
    command += ["-DincludeScope=runtime", f"-DoutputDirectory={JARS}"]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise ClusterError(f"Maven could not fetch HBase:\n{result.stdout}{result.stderr}")
    shutil.copy(pom, fetched)


def java_command(tuning: Tuning, *class_path: Path) -> list[str]:
    """Starts a JVM that has HBase's jars; the main class or source file comes next."""
    return ["java", *JAVA_OPTIONS, *tuning.java_options, "-cp", ":".join(map(str, [*class_path, JARS / "*"]))]


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def free_ports(count: int) -> range:
    """Below the ports that the system hands out, so that no connection takes one while its server is down."""
    while True:
        first = random.randrange(20_000, 32_000)
        if all(map(is_free, ports := range(first, first + count))):
            return ports


class Daemon:
    """One JVM, which keeps its port from start to start."""

    def __init__(self, name: str, port: int, command: Sequence[str], ready_line: str, directory: Path) -> None:
        self.name = name
        self.address = f"{HOST}:{port}"
        self.log = directory / f"{name}.log"
        self._command = command
        self._ready_line = ready_line.encode()
        self._log_offset = 0
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def launch(self) -> None:
        with self.log.open("ab") as log:
            self._log_offset = log.tell()
            # The kernel ends it with the calling thread, so not even SIGKILL leaves a cluster behind.
            command = ["setpriv", "--pdeathsig", "KILL", *self._command]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def _output(self) -> bytes:
        return self.log.read_bytes()[self._log_offset :]

    def end_of_log(self) -> str:
        """Without the frames of stack traces, which would crowd out the reason."""
        lines = [line for line in self._output().decode(errors="replace").splitlines() if not line.startswith("\t")]
        return "\n".join(line[:300] for line in lines[-LOG_LINES_SHOWN:])

    def obituary(self) -> str | None:
        """If it has died without being killed."""
        if self._process is None or self.running:
            return None
        return f"{self.name} died with status {self._process.returncode}. Its log ends:\n{self.end_of_log()}"

    def await_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS_MAX
        while self._ready_line not in self._output():
            if not self.running or time.monotonic() > deadline:
                raise ClusterError(f"{self.name} did not start:\n{self.end_of_log()}")
            time.sleep(0.1)

    def start(self) -> None:
        self.launch()
        self.await_ready()

    def kill(self) -> None:
        """With SIGKILL."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None


class Cluster:
    """Keeps its data and logs under `directory`."""

    def __init__(self, directory: Path, tuning: Tuning = LIGHT, first_port: int | None = None) -> None:
        directory = directory.resolve()
        ports = free_ports(4) if first_port is None else range(first_port, first_port + 4)
        zookeeper_port, master_port, *region_ports = ports
        hbase_settings = {
            **SETTINGS,
            **tuning.settings,
            "hbase.rootdir": (directory / "root").as_uri(),
            "hbase.tmp.dir": directory / "tmp",
            "hbase.zookeeper.property.clientPort": zookeeper_port,
            "hbase.master.port": master_port,
        }
        zookeeper_settings = {
            "dataDir": directory / "zookeeper",
            "clientPortAddress": HOST,
            "clientPort": zookeeper_port,
            "admin.enableServer": "false",
            "forceSync": "no",
            "maxClientCnxns": 0,
            "maxSessionTimeout": SESSION_MS,
            "preAllocSize": 1024,
            "tickTime": 2000,
        }
        properties = "".join(
            f"<property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
            for name, value in hbase_settings.items()
        )
        configuration = directory / "conf"
        configuration.mkdir(parents=True, exist_ok=True)
        (configuration / "hbase-site.xml").write_text(f"<configuration>\n{properties}</configuration>\n")
        (configuration / "zoo.cfg").write_text("".join(f"{key}={value}\n" for key, value in zookeeper_settings.items()))

        light, tuned = java_command(LIGHT, configuration), java_command(tuning, configuration)
        zookeeper = [*light, "org.apache.zookeeper.server.ZooKeeperServerMain", str(configuration / "zoo.cfg")]
        master = [*light, "org.apache.hadoop.hbase.master.HMaster", "start"]
        region_server = [*tuned, "org.apache.hadoop.hbase.regionserver.HRegionServer"]
        self.zookeeper = Daemon("zookeeper", zookeeper_port, zookeeper, "Using checkIntervalMs", directory)
        self.master = Daemon("master", master_port, master, "Master has completed initialization", directory)
        self.region_servers = [
            Daemon(
                f"region-server-{number}",
                port,
                [*region_server, f"-Dhbase.regionserver.port={port}", "start"],
                "Serving as ",
                directory,
            )
            for number, port in enumerate(region_ports, 1)
        ]
        self.daemons = [self.zookeeper, self.master, *self.region_servers]
        self.zk_url = f"zk://{self.zookeeper.address}"
        self.rpc_url = f"rpc://{','.join(server.address for server in self.region_servers)}"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        fetch_jars()
        try:
            self.zookeeper.start()
            for daemon in self.daemons[1:]:
                daemon.launch()
            for daemon in self.daemons[1:]:
                daemon.await_ready()
        except BaseException:
            self.kill()
            raise

    def obituaries(self) -> str:
        return "\n\n".join(filter(None, (daemon.obituary() for daemon in self.daemons)))

    def kill(self) -> None:
        for daemon in reversed(self.daemons):
            daemon.kill()


def supervise(cluster: Cluster) -> None:
    def describe(daemon: Daemon) -> None:
        print(f"{daemon.name:<16} {daemon.address}  pid {daemon.pid:<8} {daemon.log}", flush=True)

    for daemon in cluster.daemons:
        describe(daemon)
    pids = " ".join(str(server.pid) for server in cluster.region_servers)
    print(f"\ncellar serve --hbase {cluster.zk_url}\ncellar serve --hbase {cluster.rpc_url}")
    print(f"./run bench --hbase {cluster.zk_url} --region-servers {pids}", flush=True)
    while True:
        time.sleep(1)
        dead = [daemon for daemon in cluster.daemons if not daemon.running]
        # All are launched first, since a master and its region servers wait for each other.
        for daemon in dead:
            print(daemon.obituary(), file=sys.stderr)
            daemon.launch()
        for daemon in dead:
            daemon.await_ready()
            describe(daemon)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="./run hbase",
        description="Runs a small HBase cluster on loopback until interrupted, and then deletes its data. "
        "A server that dies is started again.",
    )
    parser.add_argument("--port", type=int, help="ZooKeeper's; HBase takes the next three (any free ones)")
    parser.add_argument("--full-speed", action="store_true", help="tune for measurements rather than a quick start")
    options = parser.parse_args()
    # Unwinding, unlike the default action, stops the servers and removes their data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting HBase...", file=sys.stderr)
    try:
        BUILD.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(prefix="cluster-", dir=BUILD) as directory,
            Cluster(Path(directory), FULL_SPEED if options.full_speed else LIGHT, options.port) as cluster,
        ):
            supervise(cluster)
    except (ClusterError, OSError) as error:
        sys.exit(f"hbase: {error}")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
