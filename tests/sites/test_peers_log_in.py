"""Replication falls under the admin port's users and TLS."""

import pytest

from support.process import HOST
from support.security import Secured, password_of
from support.sites import Site


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    started = Secured(tmp_path_factory.mktemp("secured"), "--site", "eu")
    yield started
    started.server.kill()


def dial(launch, tmp_path, secured, user):
    (tmp_path / "password").write_text(password_of(user or ""))
    login = ["--peer-user", user, "--peer-password-file", str(tmp_path / "password")] if user else []
    peer = ["--peer", f"{HOST}:{secured.server.admin_port}", "--peer-tls-ca", str(secured.authority.pem)]
    return Site("us", launch("--site", "us", *peer, *login))


def test_a_peer_with_the_right_replicates_over_tls(launch, tmp_path, secured):
    dial(launch, tmp_path, secured, "peer").await_value(f"{secured.sets}/k", [Secured.SECRET.decode()])


@pytest.mark.parametrize("user", [None, "editor"])
def test_one_without_it_is_refused(launch, tmp_path, secured, user):
    us = dial(launch, tmp_path, secured, user)
    assert "--peer-user" in us.await_peer(None, "refused")["problem"]
    us.send("GET", us.path(f"{secured.sets}/k")).expect(404, "bucket type")
