import pytest

from tests.server.client import Client


@pytest.fixture(scope="package")
def server():
    """One for all tests, since its workers take a second to start."""
    client = Client()
    yield client
    client.close()


@pytest.fixture
def view(server):
    """Sends one of the viewer's requests about a file."""
    return lambda method, path, **params: server.request(f"spade/{method}", path=str(path), **params)
