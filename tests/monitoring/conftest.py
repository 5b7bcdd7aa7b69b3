import pytest

from support.process import Server


@pytest.fixture
def own(launch) -> Server:
    """A server whose counts and log no other test has touched."""
    return launch()
