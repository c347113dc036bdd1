"""Where a pipeline's results go, unless the user says."""

import os
from pathlib import Path

from spade_blocks.conventions.file_kinds import kind_of, pipeline_name
from spade_lsp.analysis.model import Analysis
from spade_lsp.workspace.disk import read_start, stamp
from spade_lsp.workspace.overrides import results_name
from spade_runner.errors import encodable

_ENDINGS = (".spade.yaml", ".spade.yml", ".yaml", ".yml")


def default_out(analysis: Analysis, folder: Path, path: Path | None) -> Path:
    """`results/p`. Of `p.spade.yaml` and `p.yaml`, the first to put results there keeps it."""
    name = pipeline_name(path)
    usual = folder / "results" / results_name(encodable(name), analysis)
    if path is None:
        return usual
    own = folder / "results" / results_name(encodable(path.name), analysis)
    namesakes = [each for ending in _ENDINGS if _is_pipeline(each := path.with_name(name + ending))]
    if own.is_dir() or not set(namesakes) - {path}:
        return own if own.is_dir() else usual
    from spade_runner.state.results_folder import pipelines_of  # Seldom needed.

    makers = pipelines_of(usual)
    keeper = next((each for each in [*namesakes, path] if Path(os.path.normpath(each)) in makers), namesakes[0])
    return usual if keeper == path else own


def _is_pipeline(path: Path) -> bool:
    return stamp(path) is not None and kind_of(path, read_start(path)) == "pipeline"
