"""The example in docs/sites.md, on free ports."""

import os
import re
import signal
import subprocess
from contextlib import suppress

from support.process import BINARY, REPOSITORY
from support.waiting import PATIENCE_SECONDS
from tools.hbase_cluster import free_ports


def test_the_example_prints_what_it_says():
    [script] = re.findall(r"```bash\n(.*?)```", (REPOSITORY / "docs" / "sites.md").read_text(), re.DOTALL)
    expected = re.findall(r"# (\{.*\})$", script, re.MULTILINE)
    ports = dict(zip(["18098", "19095", "28098", "29095"], free_ports(4), strict=True))
    script = re.sub(r"\b\d{5}\b", lambda port: str(ports[port[0]]), script).replace("build/cellar", str(BINARY))
    with subprocess.Popen(["bash", "-c", script], stdout=subprocess.PIPE, text=True, start_new_session=True) as shell:
        try:
            output, _ = shell.communicate(timeout=PATIENCE_SECONDS)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    assert len(expected) == 3
    assert output.splitlines() == expected
