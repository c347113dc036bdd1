import pytest

from tests.forking.popen import without_forks
from tests.server.client import Client


@pytest.fixture(scope="package")
def server():
    """One for all tests, since its workers take a second to start. No fork, since the viewer sets Polars up."""
    with without_forks():
        client = Client()
    yield client
    client.close()


@pytest.fixture
def view(server):
    """Sends one of the viewer's requests about a file."""
    return lambda method, path, **params: server.request(f"spade/{method}", path=str(path), **params)
