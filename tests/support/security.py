"""Certificates, users, and a server that has both."""

import base64
import http.client
import json
import signal
import socket
import ssl
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from support.client import Connection, Json, unique_name
from support.http_base import HttpClient, dashed
from support.process import BINARY, HOST, Server
from support.programs import output_of
from support.rest import JSON, Reply, cell_set
from support.riak_pb import PbConnection
from support.waiting import PATIENCE_SECONDS, wait_until
from wire import load_schema

DENIED = "AccessDeniedException"


class Authority:
    """A certificate authority, with its files in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pem, self._key = self._make("authority", "-addext", "keyUsage=keyCertSign")

    def _make(self, name: str, *options: object) -> tuple[Path, Path]:
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", key]
        output_of("openssl", "req", "-x509", *new_key, "-subj", f"/CN={name}", "-out", certificate, *options)
        return certificate, key

    def issue(self, name: str, hosts: str = f"IP:{HOST},DNS:localhost") -> tuple[Path, Path]:
        extensions = ["-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={hosts}"]
        return self._make(name, "-CA", self.pem, "-CAkey", self._key, *extensions)

    def context(self, identity: tuple[Path, Path] | None = None) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.pem)
        if identity:
            context.load_cert_chain(*identity)
        return context


def cellar(*words: object, stdin: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
    """Runs a command with no terminal and no other variables."""
    command = [str(BINARY), *map(str, words)]
    return subprocess.run(
        command,
        input=stdin,
        env=variables,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        start_new_session=True,
    )


def password_of(user: str) -> str:
    return f"{user}'s pâss:word"


@cache
def hash_of(password: str) -> str:
    made = cellar("users", "hash", stdin=password + "\n")
    assert made.returncode == 0, made.stderr
    return made.stdout.strip()


def basic(user: str, password: str | None = None) -> dict[str, str]:
    pair = f"{user}:{password_of(user) if password is None else password}"
    return {"authorization": "Basic " + base64.b64encode(pair.encode()).decode()}


def users_file(users: Mapping[str, Json]) -> str:
    """A user with no other way to log in gets a password."""

    def toml(value: Json) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f'"{key}" = {toml(item)}' for key, item in value.items()) + " }"
        return json.dumps(value)

    lines = []
    for name, given in users.items():
        has_login = given.keys() & {"password", "certificate", "addresses"}
        settings = given if has_login else {"password": hash_of(password_of(name)), **given}
        lines += [f"[users.{name}]", *(f"{key} = {toml(value)}" for key, value in settings.items())]
    return "\n".join(lines) + "\n"


class Http(HttpClient):
    """One kept-alive connection to any HTTP port. A mapping is sent as JSON."""

    def __init__(self, port: int, user: str | None = None, tls: ssl.SSLContext | None = None, **options: Any) -> None:
        self.headers = {"accept": f"{JSON}, */*;q=0.1", "content-type": JSON} | (basic(user) if user else {})
        kind, more = (http.client.HTTPSConnection, {"context": tls}) if tls else (http.client.HTTPConnection, {})
        super().__init__(port, kind, **more, **options)

    def __call__(self, method: str, path: str, body: Json = None, **headers: str) -> Reply:
        return Reply.of(self.request(method, path, body, self.headers | dashed(headers)))


class Secured:
    """A server with TLS and users, a table in a namespace of its own, and bucket types of objects and of sets."""

    SECRET = b"top-secret"

    def __init__(self, folder: Path, *options: str) -> None:
        self.authority = Authority(folder)
        self.certificate, key = self.authority.issue("server")
        self.robot = self.authority.issue("robot.example")
        self.namespace, self.objects, self.sets, self.elsewhere = (unique_name() + "x" for _ in range(4))
        self.table = f"{self.namespace}:t"
        self.users: dict[str, Json] = {
            "root": {"server": "admin"},
            "owner": {"namespaces": {self.namespace: "admin"}, "bucket-types": {self.objects: "admin"}},
            "reader": self.grants("read"),
            "writer": self.grants("write"),
            "editor": self.grants(["read", "write"]),
            "outsider": {
                "namespaces": {self.elsewhere: "admin", self.namespace[:-1]: "admin"},
                "tables": {"t": "admin", self.namespace: "admin"},
                "bucket-types": {self.elsewhere: "admin"},
            },
            "prometheus": {"server": "metrics"},
            "peer": {"server": "replicate"},
            "robot": {"certificate": "robot.example", **self.grants(["read", "write"])},
            "legacy": {"addresses": ["127.0.0.2/31"], **self.grants("read")},
        }
        self.users_path = folder / "users.toml"
        self.users_path.write_text(users_file(self.users))
        files = {"--users": self.users_path, "--tls-cert": self.certificate, "--tls-key": key}
        files["--tls-client-ca"] = self.authority.pem
        self.server = Server(folder, *(str(word) for pair in files.items() for word in pair), *options)
        try:
            self._fill()
        except BaseException:
            self.server.kill()
            raise

    def grants(self, rights: Json) -> Json:
        return {"tables": {self.table: rights}, "bucket-types": {self.objects: rights, self.sets: rights}}

    def _fill(self) -> None:
        with self.rest("root") as rest, self.admin("root") as admin, self.riak("root") as riak:
            rest("POST", f"/namespaces/{self.namespace}").expect(201)
            rest("PUT", f"/{self.table}/schema", {"ColumnSchema": [{"name": "f"}]}).expect(201)
            admin("PUT", f"/tokens/{self.table}").expect(204)
            rest("PUT", f"/{self.table}/r", cell_set((b"r", b"f:q", self.SECRET))).expect(200)
            admin("PUT", f"/bucket-types/{self.objects}", {"props": {"allow_mult": False}}).expect(201)
            admin("PUT", f"/bucket-types/{self.sets}", {"props": {"datatype": "set"}}).expect(201)
            riak("PUT", f"/types/{self.objects}/buckets/b/keys/k", self.SECRET).expect(204)
            riak("POST", f"/types/{self.sets}/buckets/b/datatypes/k", {"add": self.SECRET.decode()}).expect(204)

    def rest(self, user: str | None = None, tls: ssl.SSLContext | None = None) -> Http:
        return Http(self.server.rest_port, user, tls)

    def riak(self, user: str | None = None, tls: ssl.SSLContext | None = None) -> Http:
        return Http(self.server.riak_http_port, user, tls)

    def admin(self, user: str | None = None, tls: ssl.SSLContext | None = None) -> Http:
        return Http(self.server.admin_port, user, tls)

    def thrift(self, user: str | None = None, api: int = 2) -> Connection:
        """On a plain socket. The port serves both APIs on one connection, so Thrift 2's login holds for Thrift 1."""
        connection = Connection(2, self.server.address)
        if user:
            connection.cellarLogIn(user=user, password=password_of(user).encode().decode("latin-1"))
        connection.client.schema = load_schema(api)
        return connection

    def pb(self, user: str | None = None) -> PbConnection:
        connection = PbConnection(self.server.riak_pb_port)
        if user:
            connection.call("RpbAuthReq", user=user, password=password_of(user))
        return connection

    def tls_socket(self, port: int, context: ssl.SSLContext | None = None) -> ssl.SSLSocket:
        plain = socket.create_connection((HOST, port), PATIENCE_SECONDS)
        return (context or self.authority.context()).wrap_socket(plain, server_hostname=HOST)

    def reload(self, text: str | None = None) -> str:
        """Writes the users and sends SIGHUP. Returns the line that the server logs."""

        def lines() -> list[str]:
            return [line for line in self.server.log.read_text().splitlines() if "users and certificates" in line]

        earlier = len(lines())
        self.users_path.write_text(users_file(self.users) if text is None else text)
        self.server.process.send_signal(signal.SIGHUP)
        return wait_until(lambda: lines()[earlier:], "the reload")[0]
