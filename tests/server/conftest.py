import pytest

from tests.server.client import Client


@pytest.fixture
def connect():
    """Starts servers, and checks at the end that each shuts down cleanly."""
    clients = []

    def start(*roots, **options):
        clients.append(Client(*roots, **options))
        return clients[-1]

    yield start
    for client in clients:
        client.close()


@pytest.fixture
def client(connect, tmp_path):
    return connect(tmp_path)


@pytest.fixture
def text_client(connect, tmp_path):
    """Reads no data. Findings about data come a moment later, so a test of the text would see them only by chance."""
    return connect(tmp_path, options={"data": False})


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "p.spade.yaml").as_uri()
