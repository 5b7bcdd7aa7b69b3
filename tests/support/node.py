"""Runs the scripts that drive npm clients."""

import json
import shutil
import subprocess

import pytest

from support.client import Json, unique_name
from support.process import HOST, REPOSITORY
from support.waiting import PATIENCE_SECONDS

FOLDER = REPOSITORY / "tests" / "clients" / "node"


def run_scenario(script: str, port: int, name: str) -> Json:
    """Gives the script a new name for its table or bucket, and returns what it observed."""
    if not (shutil.which("node") and (FOLDER / "node_modules").is_dir()):
        pytest.fail("Node or the npm packages are missing; `./run test` installs them")
    command = ["node", str(FOLDER / script), HOST, str(port), unique_name(), name]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert outcome.returncode == 0, outcome.stderr
    return json.loads(outcome.stdout)
