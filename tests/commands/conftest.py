import pytest

from support.commands import Commands
from support.process import Server


@pytest.fixture
def cellar(server: Server) -> Commands:
    return Commands(server.address)
