import pytest

from tests.blocks.harness import Blocks


@pytest.fixture
def run(tmp_path, tmp_path_factory):
    """Runs blocks for a pipeline whose folder is `tmp_path`."""
    return Blocks(tmp_path, tmp_path_factory.mktemp("work [1]"))
