"""The options of `serve`, from flags, variables and a file."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support.client import Connection
from support.process import BINARY, Launch, failed_start
from support.programs import output_of


def token_window(launch: Launch, *options: str) -> int:
    with Connection(2, launch(*options).address) as connection:
        return connection.cellarInfo()["tokenWindowMs"] // 1000


def test_a_flag_beats_a_variable_which_beats_the_file(launch: Launch, tmp_path: Path, monkeypatch) -> None:
    config = tmp_path / "cellar.toml"
    config.write_bytes(b"\xef\xbb\xbf# Saved on Windows\r\ntoken-window = 1_000\r\n")
    assert token_window(launch, "--config", str(config)) == 1000
    monkeypatch.setenv("CELLAR_CONFIG", str(config))
    monkeypatch.setenv("CELLAR_TOKEN_WINDOW", "")
    assert token_window(launch) == 1000
    monkeypatch.setenv("CELLAR_TOKEN_WINDOW", "20")
    assert token_window(launch) == 20
    assert token_window(launch, "--token-window", "030") == 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nmemroy = '1GiB'", "line 2: unknown key 'memroy'"),
        ("config = 'other.toml'", "line 1: unknown key 'config'"),
        ("help = true", "line 1: unknown key 'help'"),
        ("[serve]\nmemory = '1GiB'", "line 1: 'serve' must be .* the file has no sections"),
        ("memory = 1GiB", "line 1: this is not TOML"),
        ("memory = ['1GiB', '2GiB']", "line 1: 'memory' takes one value"),
        ("token-window = 0", "line 1: --token-window"),
        ("token-window = 1.5", "line 1: --token-window"),
        ("announce = 'nonsense'", "line 1: --announce"),
        ("announce-host = 'here'", "requires --announce"),
    ],
)
def test_a_bad_file_is_refused_by_its_line(tmp_path: Path, text: str, message: str) -> None:
    (tmp_path / "cellar.toml").write_text(text)
    assert re.search(message, failed_start(tmp_path / "data", "--config", str(tmp_path / "cellar.toml")))
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("name", ["missing.toml", "."])
def test_a_file_that_cannot_be_read_is_refused(tmp_path: Path, name: str) -> None:
    assert "cannot read" in failed_start(tmp_path / "data", "--config", str(tmp_path / name))


def test_a_bad_variable_is_named(tmp_path: Path, monkeypatch) -> None:
    monkeypatch.setenv("CELLAR_SCANNER_TIMEOUT", "soon")
    assert "CELLAR_SCANNER_TIMEOUT" in failed_start(tmp_path / "data")
    assert "--scanner-timeout" in output_of(BINARY, "serve", "--help")


def test_an_empty_variable_does_not_turn_a_protection_off(tmp_path: Path, monkeypatch) -> None:
    monkeypatch.setenv("CELLAR_USERS", "")
    assert "CELLAR_USERS" in failed_start(tmp_path / "data")


def test_a_relative_path_starts_at_the_file_and_other_commands_variables_are_ignored(tmp_path: Path) -> None:
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "notes.txt").touch()
    (tmp_path / "cellar.toml").write_text("data = 'taken'")
    off = {f"CELLAR_{name}": "off" for name in ("THRIFT", "REST", "RIAK_HTTP", "RIAK_PB", "ADMIN")}
    command = [BINARY, "serve", "--config", tmp_path / "cellar.toml"]
    ended = subprocess.run(command, env=os.environ | off, capture_output=True, text=True, timeout=60)
    assert f"'{tmp_path}/taken' is not a Cellar data directory" in ended.stderr
