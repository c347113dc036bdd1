import pytest

from tests.data.project import TABLES, Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path).write(TABLES)
