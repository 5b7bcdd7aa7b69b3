"""The same program in C++, Python and PHP. The C++ one is built outside the checkout, on the installed library."""

import shutil
import sys
from pathlib import Path

import pytest

from support.client import open_table
from support.process import REPOSITORY, Launch
from support.programs import INSTALL_SECONDS_MAX, PHP_THRIFT_LIBRARY, output_of

EXAMPLES = REPOSITORY / "examples"
PLACES = ["Elm -30 18.7 shaft", "Elm 9 -0.5 south well", "Elm 9 13.5 north well", "Elm 2022 17.8 peak"]


def cmake(*arguments: object) -> None:
    output_of("cmake", *arguments, seconds=INSTALL_SECONDS_MAX)


def build(source: Path, *options: str) -> Path:
    cmake("-S", source, "-B", source / "build", "-G", "Ninja", *options)
    cmake("--build", source / "build")
    return source / "build"


def cpp_example(folder: Path, prefix: Path) -> Path:
    source = shutil.copytree(EXAMPLES / "cpp", folder / "example")
    return build(source, f"-DCMAKE_PREFIX_PATH={prefix}") / "ordered_keys"


def test_the_three_write_the_same_keys_and_scan_them_in_order(tmp_path: Path, launch: Launch) -> None:
    cmake("--install", REPOSITORY / "build", "--prefix", tmp_path / "prefix")
    output_of("thrift", "--gen", "php", "-out", tmp_path, "idl/hbase2.thrift")
    programs: list[list[object]] = [
        [cpp_example(tmp_path, tmp_path / "prefix")],
        [sys.executable, EXAMPLES / "python" / "ordered_keys.py"],
        ["php", EXAMPLES / "php" / "ordered_keys.php", PHP_THRIFT_LIBRARY, tmp_path],
    ]
    tables = []
    for program in programs:
        address = launch().address
        assert output_of(*program, address).splitlines() == PLACES
        with open_table(address, "places") as table:
            tables.append(table.contents())
            table.drop()
    assert tables[0] == tables[1] == tables[2]


@pytest.mark.embedded_only("is about packaging, and its table has a fixed name")
def test_the_cpp_client_builds_by_itself_and_installs_anywhere(tmp_path: Path, launch: Launch) -> None:
    checkout = tmp_path / "checkout"
    for folder in ["clients/cpp", "idl"]:
        shutil.copytree(REPOSITORY / folder, checkout / folder)
    # Unoptimised, which halves the time.
    cmake("--install", build(checkout / "clients" / "cpp", "-DCMAKE_BUILD_TYPE=None"), "--prefix", tmp_path / "first")
    shutil.rmtree(checkout)
    program = cpp_example(tmp_path, (tmp_path / "first").rename(tmp_path / "moved"))
    assert output_of(program, launch().address).splitlines() == PLACES
