from contextlib import closing

import pytest

from spade_runner.invocation import sandbox
from tests.runner.dask_cluster import ON_WORKERS_ONLY, Cluster
from tests.runner.project import Project
from tests.tools import missing


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve())


@pytest.fixture
def bubblewrap():
    if not sandbox.works():
        missing("bubblewrap")


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster):
    """With two workers, whatever the last test did to them."""
    for _ in range(2 - len(running_cluster.workers())):
        running_cluster.add_worker(ON_WORKERS_ONLY)
    running_cluster.wait_for_workers(2)
    return running_cluster
