"""From starting a process to its first diagnostics. Figures are medians of alternating rounds."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.editor.documents import Document, pipeline
from benchmarks.editor.servers import FLOOR, OURS, Server, Session, Setup
from benchmarks.workloads import print_table

_ROUNDS = 9
_BLOCKS = 20
_MANIFESTS = 100
_FILES = 100_000
_TYPO = "treshold"


def start(setup: Setup) -> None:
    plain, small, large = (setup.folder / name for name in ("plain", "small", "large"))
    documents = {folder: _with_misspelt_argument(folder) for folder in (small, large)}
    for folder, document in documents.items():
        document.write(folder)
        _write_manifests(folder / "collections")
    _write_repository(large)
    checked = pipeline(_BLOCKS, plain).write(plain)

    def bare(server: Server) -> Callable[[], float]:
        return partial(_first_diagnostics, server, server.document(_BLOCKS, plain), plain)

    cases: dict[str, Callable[[], float]] = {
        FLOOR.name: bare(FLOOR),
        OURS.name: bare(OURS),
        f"{OURS.name}, {_MANIFESTS} manifests": partial(_first_diagnostics, OURS, documents[small], small, _TYPO),
        f"{OURS.name}, {_MANIFESTS} manifests among {_FILES:,} files": partial(
            _first_diagnostics, OURS, documents[large], large, _TYPO
        ),
        "`spade-lsp check`, to its exit": partial(_check, checked),
        **{peer.name: bare(peer) for peer in setup.peers},
    }
    # The first round writes the bytecode.
    rounds = [[case() for case in cases.values()] for _ in range(_ROUNDS + 1)][1:]
    medians = dict(zip(cases, map(median, zip(*rounds, strict=True)), strict=True))
    rows = [[label, f"{each * 1000:,.0f}", f"{each / medians[FLOOR.name]:.2f}"] for label, each in medians.items()]
    print_table([f"Start to first diagnostics at {_BLOCKS} blocks", "ms", f"÷ {FLOOR.name}"], rows)


def _first_diagnostics(server: Server, document: Document, folder: Path, mentioning: str = "") -> float:
    started = time.perf_counter()
    with Session(server, document, folder) as session:
        session.connection.diagnostics(lambda found: mentioning in json.dumps(found))
        return time.perf_counter() - started


def _check(path: Path) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "spade_lsp", "check", path], cwd=path.parent, check=True, capture_output=True)
    return time.perf_counter() - started


def _with_misspelt_argument(folder: Path) -> Document:
    """Only the workspace's manifests reveal this fault, so diagnostics sent before they are found do not count."""
    document = pipeline(_BLOCKS - 1, folder)
    last = ['  - id: "@last"', "    name: kit7.step7", '    inputs: ["@b18"]', f"    args: {{{_TYPO}: 1}}"]
    return replace(document, lines=[*document.lines, *last])


def _write_manifests(folder: Path) -> None:
    for collection, step in (divmod(number, 10) for number in range(_MANIFESTS)):
        path = folder / f"kit{collection}" / "blocks" / f"step{step}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"id: kit{collection}.step{step}\nversion: 1.0.0\ndescription: Keeps the rows above a threshold\n"
            "inputs:\n  table:\n    type: file\n    format: Parquet\n    description: The rows to choose from\n"
            "  threshold:\n    type: number\n    description: The least value that passes\n"
            "outputs:\n  result:\n    type: file\n    format: Parquet\n    description: The rows that passed\n"
        )


def _write_repository(root: Path) -> None:
    """100 packages of 50 folders of 20 files, which nothing ignores."""
    (root / ".git").mkdir()
    for number in range(_FILES // 20):
        folder = root / "packages" / f"package{number // 50}" / f"module{number % 50}"
        folder.mkdir(parents=True)
        for file in range(20):
            (folder / f"file{file}.py").touch()
