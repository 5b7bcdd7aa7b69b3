"""Real clients, ours and others', against a server with users."""

import json
from pathlib import Path

import happybase
import pytest
from thrift.transport import THttpClient, TSSLSocket, TTransport

from support.client import Json
from support.metrics import Metrics
from support.node import FOLDER
from support.process import BINARY, HOST, Launch
from support.programs import output_of, running
from support.security import DENIED, Authority, Http, Secured, basic, cellar, password_of
from support.waiting import wait_until
from wire import Codec

SECRET = Secured.SECRET.decode()


def test_curl(secured: Secured) -> None:
    url = f"https://localhost:{secured.server.rest_port}/{secured.table}/r/f:q"
    curl = ["curl", "--silent", "--noproxy", "*", "--ipv4", "--cacert", secured.authority.pem, url]
    curl += ["--header", "Accept: application/octet-stream"]
    assert output_of(*curl, "--anyauth", "--user", f"reader:{password_of('reader')}") == SECRET
    assert output_of(*curl, "--cert", secured.robot[0], "--key", secured.robot[1]) == SECRET
    assert DENIED in output_of(*curl)


def test_apache_thrift_over_https_and_over_tls(secured: Secured) -> None:
    port, context = secured.server.port, secured.authority.context
    over_https = THttpClient.THttpClient(f"https://{HOST}:{port}/", ssl_context=context())
    over_https.setCustomHeaders(basic("reader"))
    tls_socket = TSSLSocket.TSSLSocket(
        HOST, port, ssl_context=context(secured.robot), validate_callback=lambda *_: None
    )
    for transport in [over_https, TTransport.TFramedTransport(tls_socket)]:
        transport.open()
        codec = Codec(2, transport, "compact")
        codec.write_call("get", {"table": secured.table, "tget": {"row": "r"}}, 1)
        transport.flush()
        assert codec.read_reply("get", 1)["result"]["columnValues"][0]["value"] == SECRET
        transport.close()


def test_happybase_is_known_by_its_address(own: Secured) -> None:
    connection = happybase.Connection(HOST, own.server.port)
    table = connection.table(own.table)
    with pytest.raises(Exception, match=f"no user has the address {HOST}"):
        table.row(b"r")
    own.users["near"] = {"addresses": "127.0.0.0/30", **own.grants("read")}
    own.users["far"] = {"addresses": "127.0.0.0/8", "server": "admin"}
    own.reload()
    assert dict(table.scan()) == {b"r": {b"f:q": own.SECRET}}
    with pytest.raises(Exception, match="needs write"):
        table.put(b"r", {b"f:q": b"v"})
    connection.close()


def node(client: str, table: str, kind: str, **options: Json) -> list[str]:
    settings = {"client": client, "options": {"host": HOST, **options}, "table": table, "type": kind}
    return json.loads(output_of("node", FOLDER / "login.js", json.dumps(settings)))


def test_riaks_node_client(secured: Secured) -> None:
    def outcomes(**auth: str) -> list[str]:
        auth["ca"] = secured.authority.pem.read_text()
        return node("riak", "", secured.objects, host="localhost", port=secured.server.riak_pb_port, auth=auth)

    read, write = outcomes(user="reader", password=password_of("reader"))
    assert read == SECRET
    assert DENIED in write
    cert, key = (path.read_text() for path in secured.robot)
    assert outcomes(user="robot", cert=cert, key=key) == [SECRET, "true"]


def break_the_name(secured: Secured) -> None:
    secured.authority.issue("server", "DNS:other.example")
    secured.reload()


def thrift_logins(secured: Secured) -> float:
    return Metrics(secured.server, **basic("prometheus")).total("cellar_requests_total", operation="cellarLogIn")


def test_our_node_client(own: Secured) -> None:
    def outcomes(user: str | None = None, **options: Json) -> list[str]:
        login = {"user": user, "password": password_of(user)} if user else {}
        return node("cellar", own.table, own.sets, port=own.server.port, **login | options)

    trust = {"ca": own.authority.pem.read_text()}
    cert, key = (path.read_text() for path in own.robot)
    assert outcomes("root") == outcomes("root", tls=trust) == [SECRET, "true", "true"]
    assert outcomes("reader", tls=trust) == [SECRET, "DENIED", "DENIED"]
    assert outcomes(tls=trust | {"cert": cert, "key": key}) == [SECRET, "true", "DENIED"]
    assert outcomes() == outcomes("root", password="wrong") == ["DENIED"] * 3
    assert outcomes("root", tls=True) == ["UNTRUSTED"] * 3
    break_the_name(own)
    logins = thrift_logins(own)
    assert outcomes("root", tls=trust) == ["UNTRUSTED"] * 3
    assert thrift_logins(own) == logins > 0
    assert outcomes("root", tls=trust | {"servername": "other.example"}) == [SECRET, "true", "true"]


def test_our_cpp_client(own: Secured, tmp_path: Path) -> None:
    def outcomes(user: str = "", **variables: object) -> list[str]:
        variables = {"USER": user, "PASSWORD": user and password_of(user)} | variables
        settings = [f"PROBE_{name}={value}" for name, value in variables.items()]
        program = [BINARY.with_name("cellar_client_probe"), own.table, 0, 3, 30_000, 1, own.server.address]
        with running("env", *settings, *program) as probe:
            answers, _ = probe.communicate("put cpp\nget cpp\n")
        return [answer.split()[0] for answer in answers.splitlines()]

    ca = own.authority.pem
    assert outcomes("editor") == outcomes("editor", CA=ca) == ["done", "put"]
    assert outcomes(CA=ca, CERT=own.robot[0], KEY=own.robot[1]) == ["done", "put"]
    assert outcomes("reader", CA=ca) == ["Denied", "put"]
    assert outcomes() == outcomes("root", PASSWORD="wrong") == ["Denied"] * 2
    assert outcomes("root", CA=Authority(tmp_path).pem) == ["Denied"] * 2
    break_the_name(own)
    logins = thrift_logins(own)
    assert outcomes("root", CA=ca) == ["Denied"] * 2
    assert thrift_logins(own) == logins > 0


def test_the_command_line(own: Secured, tmp_path: Path) -> None:
    def list_types(*options: object, **variables: str) -> str:
        ended = cellar("bucket-type", "list", "--admin", f"{HOST}:{own.server.admin_port}", *options, **variables)
        return ended.stderr if ended.returncode else ended.stdout

    (tmp_path / "password").write_text(password_of("root") + "\r\n")
    root = ["--user", "root", "--password-file", tmp_path / "password"]
    trust = ["--tls-ca", own.authority.pem]
    assert own.sets in list_types(*root, *trust)
    assert own.sets in list_types(CELLAR_USER="root", CELLAR_PASSWORD=password_of("root"))
    assert "log in" in list_types()
    assert "no password was given" in list_types("--user", "root")
    assert "user 'robot' needs admin" in list_types(*trust, "--client-cert", own.robot[0], "--client-key", own.robot[1])
    assert "certificate is refused" in list_types(*root, "--tls")
    break_the_name(own)
    assert "mismatch" in list_types(*root, *trust)


def test_the_row_commands(secured: Secured) -> None:
    get = ["get", secured.table, "r", "--thrift", secured.server.address, "--tls-ca", secured.authority.pem]
    assert SECRET in cellar(*get, "--user", "reader", CELLAR_PASSWORD=password_of("reader")).stdout
    assert SECRET in cellar(*get, "--client-cert", secured.robot[0], "--client-key", secured.robot[1]).stdout
    for login, mention in [([], "log in"), (["--user", "writer"], "needs read"), (["--user", "root"], "wrong user")]:
        ended = cellar(*get, *login, CELLAR_PASSWORD=password_of("writer"))
        assert (ended.returncode, mention in ended.stderr) == (1, True)


@pytest.mark.embedded_only("a site would be joined to the shared cluster for good")
def test_a_peer_needs_only_the_right_to_replicate(launch: Launch, tmp_path: Path) -> None:
    secured = Secured(tmp_path, "--site", "eu")
    try:
        (tmp_path / "password").write_text(password_of("peer"))
        login = ["--peer-user", "peer", "--peer-password-file", tmp_path / "password"]
        login += ["--peer-tls-ca", secured.authority.pem]
        other = launch("--site", "us", "--peer", f"{HOST}:{secured.server.admin_port}", *map(str, login))
        with Http(other.riak_http_port) as riak:
            path = f"/types/{secured.objects}/buckets/b/keys/k"
            wait_until(lambda: riak("GET", path).body == secured.SECRET, "the object to arrive")
    finally:
        secured.server.kill()
