"""`--scheduler`, on the nested and ragged example."""

import shutil
import subprocess
from contextlib import closing, suppress

import psutil

from tests.runner.dask_cluster import Cluster
from tests.runner.project import Report, tree, wait_for
from tests.test_examples import Example
from tests.tools import SPADE_LSP


def is_classifying(worker):
    with suppress(psutil.Error):
        return any("floods.classify" in child.cmdline() for child in worker.children(recursive=True))


def test_the_same_bytes_as_a_local_run_even_if_a_worker_is_killed(tmp_path):
    example = Example("scenes", tmp_path)

    def take_results():
        """With the mosaics, since the report alone is only their sums."""
        assert example.run("--until", "mosaic") == {}
        results = tree(example.out / "report"), tree(example.out / "mosaic")
        shutil.rmtree(example.out)
        shutil.rmtree(example.folder / ".spade")
        return results

    counts = example.run()
    local = take_results()
    with closing(Cluster(tmp_path)) as cluster:
        for _ in range(2):
            cluster.add_worker()
        cluster.wait_for_workers(2)
        assert example.run("--scheduler", cluster.address) == counts
        assert take_results() == local

        workers = cluster.workers()
        options = ["--out", example.out, "--events", "--scheduler", cluster.address]
        command = [*SPADE_LSP, "run", example.folder / "pipeline.spade.yaml", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            wait_for(lambda: next(filter(is_classifying, workers), None)).kill()
            report = Report.read(process.stdout)
        assert report.status == "succeeded"
        assert len(report.named("done")) == counts.total()
        assert take_results() == local
