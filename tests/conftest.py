import gc
import os
import sys
from contextlib import nullcontext

import pytest
from hypothesis import HealthCheck, settings

from tests.forking.popen import without_forks
from tests.forking.starting import fork_servers

# `make test-windows` runs them under Wine.
collect_ignore = [] if sys.platform == "win32" else ["windows"]

pytest.register_assert_rewrite("tests.sources", "tests.server.client")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# numpy's idle threads spin, in every process that loads it.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Without bytecode, every new process would compile the product again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays to the end, so Python need not search it for garbage, now or later."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()


@pytest.fixture(autouse=True, scope="session")
def isolated_environment(tmp_path_factory):
    """Keeps the developer's installed Spade and cloud identity out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPADE_DIR", str(tmp_path_factory.mktemp("no-spade")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


@pytest.fixture(autouse=True, scope="session")
def forked_processes(isolated_environment):
    """Windows cannot fork, and the libraries of macOS do not survive it."""
    with fork_servers() if sys.platform == "linux" else nullcontext():
        yield


@pytest.fixture(autouse=True)
def _new_processes_where_marked(request):
    with without_forks() if request.node.get_closest_marker("new_processes") else nullcontext():
        yield
