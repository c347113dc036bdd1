"""The nested and ragged example, on this machine and with `--scheduler`."""

import shutil
import subprocess
from contextlib import closing, suppress

import psutil
import pytest

from tests.bytecode import reusing_bytecode
from tests.runner.dask_cluster import Cluster
from tests.runner.project import Report, tree, wait_for
from tests.test_examples import Example
from tests.tools import SPADE_LSP

COUNTS = {"@scenes": 1, "@tiles": 3, "@threshold": 3, "@classify": 10, "@mosaic": 3, "@report": 1}


@pytest.fixture(scope="module")
def installed(tmp_path_factory, pytestconfig):
    """Both tests start from this run, since installing scikit-learn and importing it are slow."""
    example = Example("scenes", tmp_path_factory.mktemp("scenes"))
    with reusing_bytecode(example.folder / "collection", pytestconfig.cache):
        assert example.run() == COUNTS
    return example


@pytest.fixture
def example(installed, tmp_path):
    """With the results of the cache in a folder of its own."""
    installed.out = tmp_path / "out"
    installed.run()
    return installed


@pytest.mark.new_processes
def test_scenes(example):
    # A river is its width times its scene's, at 100 pixels a hectare. Another scene's threshold would not find it.
    assert example.rows("report/report/water.csv") == [
        ["scene", "hectares", "water_hectares"],
        ["delta", "600.00", "210.00"],
        ["gorge", "100.00", "12.00"],
        ["plain", "250.00", "100.00"],
    ]
    example.assert_repeatable()


def is_classifying(worker):
    with suppress(psutil.Error):
        return any("floods.classify" in child.cmdline() for child in worker.children(recursive=True))


def test_the_same_bytes_as_a_local_run_even_if_a_worker_is_killed(example, tmp_path):
    def results():
        """With the mosaics, since the report alone is only their sums."""
        assert example.run("--until", "mosaic") == {}
        return tree(example.out / "report"), tree(example.out / "mosaic")

    def forget():
        shutil.rmtree(example.out)
        shutil.rmtree(example.folder / ".spade")

    local = results()
    with closing(Cluster(tmp_path)) as cluster:
        for _ in range(2):
            cluster.add_worker()
        cluster.wait_for_workers(2)
        forget()
        assert example.run("--scheduler", cluster.address) == COUNTS
        assert results() == local

        forget()
        workers = cluster.workers()
        options = ["--out", example.out, "--events", "--scheduler", cluster.address]
        command = [*SPADE_LSP, "run", example.folder / "pipeline.spade.yaml", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            wait_for(lambda: next(filter(is_classifying, workers), None)).kill()
            report = Report.read(process.stdout)
        assert report.status == "succeeded"
        assert len(report.named("done")) == sum(COUNTS.values())
        assert results() == local
