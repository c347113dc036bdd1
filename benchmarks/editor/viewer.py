"""The result viewer on a large Parquet file of eight columns."""

import time
from pathlib import Path

import polars as pl

from benchmarks.editor.documents import File
from benchmarks.editor.figures import rounded
from benchmarks.editor.processes import worker_peak_megabytes
from benchmarks.editor.servers import OURS, Session, Setup
from benchmarks.workloads import print_table

_SIZES = (10**6, 10**7)
_PIPELINE = File("viewed.spade.yaml", "yaml", ["name: viewed", 'version: "1.0"', "blocks: []"])


def viewer(setup: Setup) -> None:
    columns = [_measure(rows, setup.folder) for rows in _SIZES]
    lines = [[step, *(rounded(column[step]) for column in columns)] for step in columns[0]]
    print_table(["The result viewer, in ms", *(f"{rows:,} rows" for rows in _SIZES)], lines)


def _measure(rows: int, folder: Path) -> dict[str, float | None]:
    _write_trees(rows, path := folder / f"{rows}.parquet")
    steps = {
        "The first page, with the worker's start": ("rows", {}),
        "A jump to the middle": ("rows", {"start": rows // 2}),
        "A histogram": ("distribution", {"column": "diameter"}),
        "Sorting by a number": ("rows", {"sort": "diameter"}),
        "The next page of that order": ("rows", {"sort": "diameter", "start": 100}),
        "A jump in that order": ("rows", {"sort": "diameter", "start": rows // 2}),
        "Sorting by a text that differs in each row": ("rows", {"sort": "tree"}),
        "Searching for a word": ("rows", {"search": "species 17"}),
        "Searching for a number": ("rows", {"search": "31.4"}),
    }
    figures: dict[str, float | None] = {}
    with Session(OURS, _PIPELINE, folder) as session:
        for step, (method, params) in steps.items():
            started = time.perf_counter()
            session.connection.request(f"spade/{method}", {"path": str(path), **params})
            figures[step] = (time.perf_counter() - started) * 1000
        return figures | {"The worker's peak memory, in MB": worker_peak_megabytes(session.connection.process)}


def _write_trees(rows: int, path: Path) -> None:
    def drawn(choices: int) -> pl.Expr:
        return pl.col("id").hash(choices) % choices

    pl.select(id=pl.int_range(rows)).lazy().with_columns(
        tree=pl.format("tree-{}", drawn(10**12)),
        species=pl.format("species {}", drawn(40)),
        diameter=drawn(100_000) / 700,
        height=drawn(5000) / 100,
        plot=drawn(50_000),
        measured=(drawn(9000) + 10_000).cast(pl.Int32).cast(pl.Date),
        alive=drawn(9) > 0,
    ).sink_parquet(path)
