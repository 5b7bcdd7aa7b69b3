from collections.abc import Iterator

import pytest

from support.security import Secured


@pytest.fixture(scope="session")
def secured(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Secured]:
    shared = Secured(tmp_path_factory.mktemp("secured"))
    yield shared
    shared.server.stop()


@pytest.fixture
def own(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Secured]:
    """For a test that changes the users or the certificate, or stops the server."""
    started = Secured(tmp_path_factory.mktemp("own"))
    yield started
    started.server.kill()
