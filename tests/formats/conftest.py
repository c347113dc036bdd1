import pytest

from tests.blocks.harness import Blocks
from tests.formats.files import write


@pytest.fixture
def run(tmp_path, tmp_path_factory):
    return Blocks(tmp_path, tmp_path_factory.mktemp("work [1]"))


@pytest.fixture
def read(run):
    """Runs table.read on a file or a folder, which it first writes."""

    def read(name, content, **args):
        write(run.base / name, content)
        return run("table.read", uri=name, **args)

    return read
