import pytest

from spade_runner.invocation import sandbox
from tests.runner.project import Project
from tests.tools import missing


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve())


@pytest.fixture
def bubblewrap():
    if not sandbox.works():
        missing("bubblewrap")
