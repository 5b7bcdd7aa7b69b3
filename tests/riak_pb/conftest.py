from collections.abc import Iterator

import pytest

from support.process import Server
from support.riak_pb import PbConnection


@pytest.fixture
def pb(riak_server: Server) -> Iterator[PbConnection]:
    with PbConnection(riak_server.riak_pb_port) as connection:
        yield connection
