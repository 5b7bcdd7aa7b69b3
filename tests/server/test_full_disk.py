"""When no file can grow, writes fail clearly, the server lives, and it carries on once there is room."""

import resource
import urllib.error
import urllib.request

from support.client import open_table, refused
from support.process import HOST, Launch, Server
from support.waiting import wait_until


def health(server: Server) -> int:
    try:
        with urllib.request.urlopen(f"http://{HOST}:{server.admin_port}/health") as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_the_server_outlives_a_full_disk(launch: Launch) -> None:
    server = launch()
    with open_table(server.address) as table:
        table.put("before", {"f:a": "1"})
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, unlimited[1]))
        with refused("TIOError", "outcome unknown"):
            table.put("during", {"f:a": "2"})
        assert health(server) == 503
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        wait_until(lambda: health(server) == 200, "the store to reopen")
        table.put("after", {"f:a": "3"})
        assert table.contents() == {"before": {"f:a": "1"}, "after": {"f:a": "3"}}
