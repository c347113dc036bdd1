import sys

import pytest
from hypothesis import HealthCheck, settings

# `make test-windows` runs them under Wine.
collect_ignore = [] if sys.platform == "win32" else ["windows"]

pytest.register_assert_rewrite("tests.sources", "tests.server.client")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def isolated_environment(tmp_path_factory):
    """Keeps the developer's installed Spade and cloud identity out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPADE_DIR", str(tmp_path_factory.mktemp("no-spade")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield
