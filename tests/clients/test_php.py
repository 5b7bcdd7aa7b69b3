"""PHP code generated from idl/, on Apache Thrift's PHP library as Debian packages it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.client import Json, unique_name
from support.process import HOST, REPOSITORY, Server
from support.programs import PHP_THRIFT_LIBRARY
from support.waiting import PATIENCE_SECONDS
from wire import MODES

# `accelerated` is the binary protocol through the library's C extension.
pytestmark = pytest.mark.parametrize("mode", [*MODES, "buffered-accelerated", "framed-accelerated"])


@pytest.fixture(scope="module")
def generated(tmp_path_factory: pytest.TempPathFactory) -> Path:
    if not (shutil.which("php") and shutil.which("thrift") and (PHP_THRIFT_LIBRARY / "Transport").is_dir()):
        pytest.fail("install php-cli, php-thrift and thrift-compiler; THRIFT_PHP_LIBRARY may name the library's folder")
    directory = tmp_path_factory.mktemp("php")
    for idl in sorted((REPOSITORY / "idl").glob("hbase?.thrift")):
        subprocess.run(["thrift", "--gen", "php", "-out", directory, idl], check=True)
    return directory


def run_client(script: str, generated: Path, server: Server, mode: str) -> Json:
    """Runs a script of php/, which prints what it observed as JSON."""
    settings = ["-d", "display_errors=stderr"]
    if mode.endswith("accelerated"):
        settings += ["-d", "extension=thrift_protocol"]
    arguments = [str(PHP_THRIFT_LIBRARY), str(generated), HOST, str(server.port), mode, unique_name()]
    command = ["php", *settings, str(Path(__file__).with_name("php") / script), *arguments]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert outcome.returncode == 0, outcome.stderr
    return json.loads(outcome.stdout)


def test_thrift1(generated: Path, server: Server, mode: str) -> None:
    assert run_client("thrift1.php", generated, server, mode) == {
        "created twice": "Hbase1\\AlreadyExists",
        "row": {"f:a": ["00ff01", 10]},
        "counter": -(2**40),
        "first claim": True,
        "second claim": False,
        "row before": ["00ff01"],
        "scanned": [f"row{number:02}" for number in range(20)],
        "closed scanner": "Hbase1\\IllegalArgument",
        "dropped table": "Hbase1\\IOError",
    }


def test_thrift2(generated: Path, server: Server, mode: str) -> None:
    assert run_client("thrift2.php", generated, server, mode) == {
        "versions": 3,
        "row": [["f", "a", "00ff01", 10]],
        "exists": [True, False],
        "counter": "ffffff0000000000",
        "first claim": True,
        "second claim": False,
        "released": True,
        "scanned": [f"row{number:02}" for number in reversed(range(20))],
        "closed scanner": "Hbase2\\TIllegalArgument",
        "dropped table": "Hbase2\\TIOError",
    }
