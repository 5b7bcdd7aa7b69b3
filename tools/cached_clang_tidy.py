"""Runs clang-tidy on every core, skipping files that passed before with the same headers, flags and checks."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-19"

# The compile commands are GCC's, and its warnings are the ones that count.
EXTRA_COMPILER_FLAGS = ["-w", "-Qunused-arguments"]


@dataclass(frozen=True)
class CompileCommand:
    file: Path
    directory: Path
    arguments: list[str]


def read_compile_commands(build: Path) -> dict[Path, CompileCommand]:
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = (
        CompileCommand(Path(entry["file"]).resolve(), Path(entry["directory"]), shlex.split(entry["command"]))
        for entry in entries
    )
    return {command.file: command for command in commands}


def input_files(command: CompileCommand) -> list[Path] | None:
    """The source and every header it reads, or None if it does not preprocess."""
    arguments = [*command.arguments, "-M"]
    arguments[arguments.index("-o") + 1] = "-"
    result = subprocess.run(arguments, cwd=command.directory, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        return None
    _target, *paths = shlex.split(result.stdout.replace("\\\n", " "))
    return [command.directory / path for path in paths]


@functools.cache
def content_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Linter:
    def __init__(self, build: Path, folders: list[Path]) -> None:
        ours = "|".join(re.escape(str(folder.resolve())) for folder in folders)
        self._invocation = [CLANG_TIDY, "--quiet", f"-p={build}", f"--header-filter=^({ours})/"]
        self._invocation += [f"--extra-arg={flag}" for flag in EXTRA_COMPILER_FLAGS]
        self._version = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
        self._passes = build / "clang-tidy-passes"
        self._passes.mkdir(exist_ok=True)

    def check(self, command: CompileCommand) -> str | None:
        """Returns clang-tidy's complaints, or None if it has none."""
        marker = self._pass_marker(command)
        if marker and marker.exists():
            return None
        result = subprocess.run([*self._invocation, command.file], capture_output=True, text=True, check=False)
        if result.returncode != 0:
            return result.stdout or result.stderr
        if marker:
            marker.touch()
        return None

    def _pass_marker(self, command: CompileCommand) -> Path | None:
        inputs = input_files(command)
        if inputs is None:
            return None
        inputs += [config for folder in command.file.parents if (config := folder / ".clang-tidy").exists()]
        facts = [self._version, *self._invocation, *command.arguments, *map(content_hash, inputs)]
        return self._passes / hashlib.sha256("\0".join(facts).encode()).hexdigest()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder with compile_commands.json")
    parser.add_argument("folders", type=Path, nargs="+", help="check the .cc files and headers under these")
    options = parser.parse_args()

    commands = read_compile_commands(options.build)
    files = sorted(file.resolve() for folder in options.folders for file in folder.rglob("*.cc"))
    linter = Linter(options.build, options.folders)

    def check(file: Path) -> str | None:
        return linter.check(commands[file]) if file in commands else f"{file}: no CMake target compiles it"

    failures = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for complaints in pool.map(check, files):
            if complaints is not None:
                failures += 1
                print(complaints, flush=True)
    print(f"clang-tidy: {failures} of {len(files)} files have problems")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
