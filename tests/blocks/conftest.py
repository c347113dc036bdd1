import pytest

from tests.blocks.harness import Blocks
from tests.blocks.web_server import web_server


@pytest.fixture
def run(tmp_path, tmp_path_factory):
    """Runs blocks for a pipeline whose folder is `tmp_path`."""
    return Blocks(tmp_path, tmp_path_factory.mktemp("work [1]"))


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between tries, which are noted and not waited for."""
    noted = []
    monkeypatch.setattr("spade_blocks.storage.retries.sleep", noted.append)
    return noted


@pytest.fixture
def web(monkeypatch, pauses):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with web_server() as server:
        yield server


@pytest.fixture
def serve(web):
    return web.serve
