"""The commands for tables, and `status`, on a server with users."""

from support.process import HOST
from support.security import DENIED, Secured, cellar, password_of


def login(user: str) -> dict[str, str]:
    return {"CELLAR_USER": user, "CELLAR_PASSWORD": password_of(user)}


def test_a_read_needs_a_login_and_a_drop_more(secured: Secured) -> None:
    where = [secured.table, "--thrift", secured.server.address, "--tls-ca", secured.authority.pem]
    assert Secured.SECRET.decode() in cellar("export", *where, "--format", "csv", **login("reader")).stdout
    for ended in (cellar("scan", *where), cellar("drop", *where, "--confirm", secured.table, **login("editor"))):
        assert (ended.returncode, ended.stdout) == (1, "")
        assert DENIED in ended.stderr


def test_status_says_how_to_log_in(secured: Secured) -> None:
    where = ["--admin", f"{HOST}:{secured.server.admin_port}"]
    assert "--user" in cellar("status", *where).stdout
    assert "listening on" in cellar("status", *where, **login("root")).stdout
