"""The short dialect, sent from Node's own `http` module."""

import re
import subprocess

from support.process import HOST, REPOSITORY, Server
from support.waiting import PATIENCE_SECONDS


def test_from_node(riak_server: Server) -> None:
    script = REPOSITORY / "tests" / "clients" / "node" / "short_dialect.js"
    command = ["node", str(script), HOST, str(riak_server.riak_http_port)]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    assert re.search(r"pass [1-9]", outcome.stdout)
