import os

import pytest

from tests.cli.running import Pipeline
from tests.runner.project import sleepers
from tests.tools import spade_lsp


@pytest.fixture
def pipeline(tmp_path):
    return Pipeline(tmp_path.resolve())


@pytest.mark.parametrize("path", [[], ["."], ["p.spade.yaml"]])
def test_the_cache_goes_and_the_results_stay(pipeline, path):
    pipeline.fan_out()
    cold = pipeline.report()
    process = spade_lsp("clean", *path, cwd=pipeline.folder)
    assert (process.returncode, process.stdout.split()[0]) == (0, "Freed")
    assert sorted(os.listdir(pipeline.folder)) == ["kit", "p.spade.lock.yaml", "p.spade.yaml", "results"]
    assert pipeline.result("all") == "a;b;c;"
    assert pipeline.report().ran == cold.ran


def test_the_blocks_that_spade_installed_stay(pipeline):
    (pipeline.folder / ".spade/blocks/gdal").mkdir(parents=True)
    pipeline.fan_out()
    pipeline.report()
    assert spade_lsp("clean", pipeline.folder).returncode == 0
    assert (pipeline.folder / ".spade/blocks/gdal").is_dir()
    assert not (pipeline.folder / ".spade/v1").exists()


def test_nothing_to_clean(tmp_path):
    process = spade_lsp("clean", tmp_path)
    assert (process.returncode, process.stdout) == (0, f"Nothing to clean in {tmp_path}\n")


def test_a_path_that_is_not_there(tmp_path):
    process = spade_lsp("clean", tmp_path / "gone")
    assert (process.returncode, process.stderr) == (2, f"error: No such file or directory: {tmp_path / 'gone'}\n")


def test_not_during_a_run(pipeline):
    pipeline.add("slow", "sleep 600")
    with pipeline.start() as running:
        sleepers(running.pid, 1)
        process = spade_lsp("clean", pipeline.folder)
    assert process.returncode == 1
    assert "a pipeline is running" in process.stderr
