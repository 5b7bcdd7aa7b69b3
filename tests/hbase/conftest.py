"""These tests run only on HBase, where `server` is a gateway."""

from collections.abc import Iterator

import pytest

from support.java_client import JavaClient, java_client
from support.process import Launch, Server, hbase_url


@pytest.fixture(scope="session", autouse=True)
def cluster_url() -> str:
    return hbase_url() or pytest.fail("these tests need `--engine hbase`")


@pytest.fixture(scope="session")
def java(cluster_url: str) -> Iterator[JavaClient]:
    with java_client(cluster_url) as client:
        yield client


@pytest.fixture
def gateways(server: Server, launch: Launch) -> list[Server]:
    return [server, launch()]
