"""What the server and `cellar users` make of their options and files."""

from pathlib import Path

import pytest

from support.process import failed_start
from support.security import Authority, cellar, hash_of


@pytest.mark.parametrize("listener", ["--thrift", "--rest", "--riak-http", "--riak-pb", "--admin"])
@pytest.mark.parametrize("address", ["0.0.0.0:0", "[::]:0"])
def test_listening_beyond_loopback_needs_users_or_a_waiver(tmp_path: Path, listener: str, address: str) -> None:
    # The data directory cannot be made, so no start gets as far as listening.
    users = tmp_path / "users.toml"
    users.write_text('[users.app]\ncertificate = "app"\n')
    data = users / "data"
    assert f"{listener} {address} would let other machines" in failed_start(data, listener, address)
    for consent in [["--allow-anyone"], ["--users", str(users)]]:
        assert str(data) in failed_start(data, listener, address, *consent)


def test_unusable_tls_files_stop_the_start(tmp_path: Path) -> None:
    authority = Authority(tmp_path)
    (certificate, key), (_, other_key) = authority.issue("one"), authority.issue("other")
    mistakes = {
        ("--tls-cert", certificate): "PEM key",
        ("--tls-cert", certificate, "--tls-key", other_key): "mismatch",
        ("--tls-cert", key): "a PEM certificate",
        ("--tls-key", key): "--tls-cert",
        ("--tls-cert", certificate, "--tls-key", key, "--tls-client-ca", authority.pem): "--users",
        ("--users", tmp_path / "missing"): "missing",
        ("--users", ""): "--users",
        ("--login-timeout", 5): "--users",
    }
    for options, mention in mistakes.items():
        assert mention in failed_start(tmp_path / "data", *map(str, options))


def test_hashes_are_salted_and_need_a_password() -> None:
    first, second = (cellar("users", "hash", stdin="secret\n").stdout for _ in range(2))
    assert first.startswith("$argon2id$")
    assert first != second
    assert "holds no password" in cellar("users", "hash", stdin="\n").stderr
    assert cellar("users", "hash", "secret").returncode == 2


def test_check_lists_what_a_file_means(tmp_path: Path) -> None:
    text = f"""\ufeff[users.app]
password = "{hash_of("secret")}"
addresses = ["10.1.0.0/16", "fd00::7"]
server = ["metrics", "replicate"]
tables = {{ "default:a" = "write", a = "read" }}
[users.app.namespaces]
shop = "admin"
"""
    (tmp_path / "users.toml").write_text(text, newline="\r\n")
    assert cellar("users", "check", tmp_path / "users.toml").stdout.splitlines() == [
        "app: known by a password",
        "app: known to Thrift by 10.1.0.0/16",
        "app: known to Thrift by fd00::7/128",
        "app: metrics and replicate on the server",
        "app: admin on namespace 'shop'",
        "app: read and write on table 'a'",
    ]


@pytest.mark.parametrize(
    ("line", "mention"),
    [
        ('password = "hunter2"', "cellar users hash"),
        ("password = hunter2", "not TOML"),
        ('password = "$argon2id$v=19$m=4194304,t=2,p=1$c2FsdHNhbHQ$aGFzaGhhc2hoYXNoaGFzaA"', "over the limit"),
        ('bucket_types = { maps = "read" }', "unknown key 'bucket_types'"),
        ('tables = { t = "metrics" }', "'metrics' is not a right here"),
        ("tables = { t = [] }", "only add up"),
        ('tables = { a.b = "read" }', "needs quotes"),
        ('tables = { "a b" = "read" }', "'a b'"),
        ('tables = ["t"]', "a table is needed"),
        ('bucket-types = { "*" = "read" }', "use `server`"),
        ('addresses = "10.0.0.7/24"', "write 10.0.0.7 or 10.0.0.0/24"),
        ('addresses = "10.0.0.0/33"', "/32"),
        ('addresses = "db.example.com"', "not an IP address"),
        ('addresses = ["::1", "::1/128"]', "given twice"),
        ("[users.other]", "needs a password, a certificate or addresses"),
        ("[user.other]", "unknown key 'user'"),
        ('[users."a:b"]', "colon"),
    ],
)
def test_a_mistake_is_named_by_its_line(tmp_path: Path, line: str, mention: str) -> None:
    (tmp_path / "users.toml").write_text(f'[users.app]\ncertificate = "app"\n{line}\n')
    checked = cellar("users", "check", tmp_path / "users.toml")
    assert checked.returncode == 1
    assert "users.toml line 3: " in checked.stderr
    assert mention in checked.stderr
    assert "hunter2" not in checked.stderr
