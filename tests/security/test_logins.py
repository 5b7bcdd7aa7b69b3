"""Passwords, certificates and addresses; TLS; and reading them all again."""

import random
import select
import socket
import ssl
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.client import refused, tput, unique_name
from support.logs import await_line
from support.process import HOST, MIB, Server
from support.rest import RAW
from support.riak_pb import RiakError, frame, request
from support.security import DENIED, Authority, Http, Secured, basic, hash_of, password_of
from support.waiting import PATIENCE_SECONDS, in_parallel


def test_each_request_on_a_connection_is_its_own_users(secured: Secured) -> None:
    root = password_of("root")
    attempts = [
        (basic("root"), 200),
        ({}, 401),
        (basic("root"), 200),
        (basic("root", root[:-1] + "x"), 401),
        (basic("outsider"), 403),
        (basic("reader", root), 401),
        (basic("nobody", root), 401),
        (basic("robot", ""), 401),
        (basic("robot", "decoy"), 401),
        (basic("root", root + "\0"), 401),
        (basic("root", "x" * 5000), 401),
        ({"authorization": "Bearer abc"}, 401),
        ({"authorization": "Basic !"}, 401),
        ({"authorization": basic("reader")["authorization"].replace("Basic", "basic ")}, 200),
    ]
    with secured.rest() as rest:
        statuses = [rest("GET", f"/{secured.table}/r", **headers).status for headers, _ in attempts]
    assert statuses == [status for _, status in attempts]
    await_line(secured.server, "wrong user name or password")
    assert "ss:word" not in secured.server.log.read_text()


def test_a_known_password_is_not_hashed_again(secured: Secured) -> None:
    def ticks_for(count: int, user: str, password: str | None, status: int) -> int:
        before = secured.server.cpu_ticks()
        for _ in range(count):
            with secured.rest() as rest:
                rest("GET", "/version", **basic(user, password)).expect(status)
        return secured.server.cpu_ticks() - before

    assert ticks_for(100, "root", None, 200) < ticks_for(25, "root", "wrong", 401)


def test_guesses_do_not_hold_up_users(own: Secured) -> None:
    guess = f"GET /version HTTP/1.1\r\nAuthorization: {basic('root', 'guess')['authorization']}\r\n\r\n".encode()
    with own.rest("root") as connected:
        connected("GET", "/version").expect(200)
        guessers = [socket.create_connection((HOST, own.server.rest_port)) for _ in range(400)]
        for guesser in guessers:
            guesser.sendall(guess)
        answered = select.select(guessers, [], [], PATIENCE_SECONDS)[0]
        assert answered[0].recv(12) == b"HTTP/1.1 401"
        with (
            own.rest("reader") as first_login,
            Http(own.server.rest_port, "root", source_address=("127.0.0.9", 0)) as far,
        ):
            for user in [connected, first_login, far]:
                user("GET", "/version").expect(200)
    assert len(select.select(guessers, [], [], 0)[0]) < len(guessers) / 2
    for guesser in guessers:
        guesser.close()


def test_a_client_certificate_names_a_user(secured: Secured, tmp_path: Path) -> None:
    path, authority = f"/{secured.table}/r", secured.authority
    with secured.rest(tls=authority.context(secured.robot)) as robot:
        robot("GET", path).expect(200)
        robot("GET", "/other/r").expect(403, "user 'robot'")
        robot("GET", path, **basic("outsider")).expect(403, "user 'outsider'")
        robot("GET", path, **basic("root", "")).expect(401)
    with secured.rest(tls=authority.context(authority.issue("root"))) as namesake:
        namesake("GET", path).expect(401, "no user has the certificate 'root'")
    with secured.rest(tls=authority.context()) as stranger:
        stranger("GET", path).expect(401)
    forged = Authority(tmp_path).issue("robot.example")
    with secured.rest(tls=authority.context(forged)) as forger, pytest.raises((ssl.SSLError, ConnectionError)):
        forger("GET", path)
    await_line(secured.server, "its TLS certificate is refused")


def test_an_address_names_a_user_only_to_thrift(secured: Secured) -> None:
    call = b"\x80\x01\x00\x01\0\0\0\x0dgetTableNames\0\0\0\0\0"
    for address, is_listed in [("127.0.0.2", True), ("127.0.0.3", True), ("127.0.0.4", False)]:
        with socket.create_connection((HOST, secured.server.port), PATIENCE_SECONDS, (address, 0)) as plain:
            plain.sendall(call)
            assert (secured.table if is_listed else f"no user has the address {address}").encode() in plain.recv(4096)
    with Http(secured.server.rest_port, source_address=("127.0.0.2", 0)) as rest:
        rest("GET", "/").expect(401)


def test_a_strangers_large_call_is_refused_before_it_has_arrived(secured: Secured) -> None:
    with secured.pb() as pb, pytest.raises(RiakError, match=DENIED):
        pb.exchange(request("RpbAuthReq", user="root", password="x" * MIB)[:100])
    with secured.thrift() as thrift:
        with refused("TIOError", DENIED):
            thrift.put(table=secured.table, tput=tput("r", {"f:q": "x" * MIB}))
        with refused("TIOError", DENIED):
            thrift.cellarInfo()


def test_riaks_start_tls(secured: Secured) -> None:
    key = {"type": secured.objects, "bucket": "b", "key": "k"}
    with secured.pb() as pb:
        with pytest.raises(RiakError, match="wait for the reply"):
            pb.exchange(request("RpbStartTls") + request("RpbPingReq"))
        with pytest.raises(RiakError, match=DENIED):
            pb.receive()
        pb.start_tls(secured.authority.context())
        with pytest.raises(RiakError, match="already uses TLS"):
            pb.call("RpbStartTls")
        with pytest.raises(RiakError, match="wrong user name or password"):
            pb.call("RpbAuthReq", user="robot", password="")
        pb.call("RpbAuthReq", user="reader", password=password_of("reader"))
        assert pb.call("RpbGetReq", **key)["content"][0]["value"] == secured.SECRET
    with secured.pb() as pb:
        pb.start_tls(secured.authority.context(secured.robot))
        pb.call("RpbAuthReq", user="robot", password="")
        assert pb.call("RpbGetReq", **key)["content"][0]["value"] == secured.SECRET


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_large_values_cross_tls_whole(secured: Secured, version: ssl.TLSVersion) -> None:
    context = secured.authority.context()
    context.maximum_version = version
    bucket = f"/types/{secured.objects}/buckets/{unique_name()}"

    def round_trips(seed: int) -> None:
        with secured.riak("editor", context) as riak:
            for size in [1, 2048, 16384, 16385, 5 * MIB]:
                value = random.Random(seed).randbytes(size)
                assert riak("PUT", f"{bucket}/keys/{seed}?returnbody=true", value, content_type=RAW).body == value

    in_parallel(3, round_trips)


def test_pipelined_calls_over_tls_are_all_answered_after_a_half_close(secured: Secured) -> None:
    count = 50_000
    with secured.tls_socket(secured.server.riak_pb_port, secured.authority.context(secured.robot)) as stream:
        stream.sendall(frame(1) * count)
        socket.socket.shutdown(stream, socket.SHUT_WR)
        assert stream.makefile("rb").read() == frame(2) * count


def test_urls_keep_to_tls_and_any_host_may_use_it(secured: Secured) -> None:
    with secured.rest("reader", secured.authority.context()) as rest:
        reply = rest("PUT", f"/{secured.table}/scanner", {}, host="db.example.com:8080")
        assert reply.headers["Location"].startswith("https://db.example.com:8080/")


def test_idle_and_half_made_tls_connections_do_not_delay_stopping(own: Secured) -> None:
    port = own.server.admin_port
    with own.tls_socket(port), socket.create_connection((HOST, port)), socket.create_connection((HOST, port)) as half:
        half.sendall(b"\x16\x03\x01")
        with own.admin(tls=own.authority.context()) as used:
            used("GET", "/health").expect(200)
            own.server.stop()
    assert "did not finish in time" not in own.server.log.read_text()


def test_handshakes_have_threads_of_their_own_and_do_not_delay_stopping(own: Secured) -> None:
    def nanoseconds_run_by(name: str) -> int:
        threads = Path(f"/proc/{own.server.process.pid}/task").iterdir()
        chosen = [each for each in threads if (each / "comm").read_text().strip() == name]
        return sum(int((each / "schedstat").read_text().split()[0]) for each in chosen)

    sent = ssl.MemoryBIO()
    with pytest.raises(ssl.SSLWantReadError):
        own.authority.context().wrap_bio(ssl.MemoryBIO(), sent, server_hostname=HOST).do_handshake()
    hello = sent.read()
    before = nanoseconds_run_by("cellar-net")
    with ExitStack() as stack:
        address = (HOST, own.server.admin_port)
        streams = [stack.enter_context(socket.create_connection(address, PATIENCE_SECONDS)) for _ in range(400)]
        for stream in streams[:200]:
            stream.sendall(hello)
        assert all(stream.recv(1) == b"\x16" for stream in streams[:200])
        assert nanoseconds_run_by("cellar-tls") > nanoseconds_run_by("cellar-net") - before
        for stream in streams[200:]:
            stream.sendall(hello)
        own.server.stop()
    assert "did not finish in time" not in own.server.log.read_text()


def test_a_reload_reaches_open_connections_and_scanners(own: Secured) -> None:
    get = {"table": own.table, "tget": {"row": "r"}}
    with (
        own.thrift("reader") as reader,
        own.thrift("writer") as writer,
        own.thrift("editor") as editor,
        own.pb("owner") as owner,
        own.rest("root") as root,
    ):
        scanner = reader.openScanner(table=own.table, tscan={})
        root("GET", "/").expect(200)
        own.users["reader"], own.users["writer"] = own.users["writer"], own.users["reader"]
        own.users["root"]["password"] = own.users["editor"]["password"] = hash_of("new")
        del own.users["owner"]
        assert "reloaded" in own.reload()

        assert writer.exists(**get)
        with refused("TIOError", DENIED):
            reader.getScannerRows(scannerId=scanner, numRows=1)
        root("GET", "/").expect(401)
        root("GET", "/", **basic("root", "new")).expect(200)
        with refused("TIOError", "no longer holds"):
            editor.exists(**get)
        with pytest.raises(RiakError, match="no longer holds"):
            owner.call("RpbPingReq")
        assert owner.stream.read() == b""


def test_a_reload_changes_the_certificate_or_else_nothing(own: Secured) -> None:
    def served_certificate() -> bytes | None:
        with own.tls_socket(own.server.port) as stream:
            return stream.getpeercert(binary_form=True)

    first = served_certificate()
    with own.rest("reader", own.authority.context()) as rest:
        rest("GET", "/").expect(200)
        own.authority.issue("server")
        assert "line 2: unknown key 'pasword'" in own.reload('[users.root]\npasword = "x"\n')
        assert "has no user" in own.reload("")
        assert served_certificate() == first
        assert "reloaded" in own.reload()
        assert served_certificate() == ssl.PEM_cert_to_DER_cert(own.certificate.read_text()) != first
        rest("GET", "/").expect(200)


def test_a_server_without_users_ignores_passwords(server: Server) -> None:
    with Http(server.rest_port, "nobody") as rest:
        rest("GET", "/version").expect(200)
