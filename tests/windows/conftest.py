import pytest

from tests.windows.project import Project


@pytest.fixture
def project(tmp_path_factory):
    # A short folder, since Windows limits the length of a path.
    return Project(tmp_path_factory.mktemp("p"))
