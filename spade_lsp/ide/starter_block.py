"""The text of a new block that takes a table as CSV and gives it back, for its author to go on from."""

from typing import Literal

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.rules.formats import UNCONVERTED_INPUT
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.catalog.catalog import Catalog
from spade_lsp.syntax.source import Edit, Source

Language = Literal["Python", "R"]

_PYTHON = """\
import csv
from pathlib import Path

csv.field_size_limit(2**31 - 1)  # A shape as text can be long.

[source] = Path("inputs/table").iterdir()
with source.open(newline="", encoding="utf-8-sig") as file:
    columns, *rows = csv.reader(file)

# Change `rows` and `columns` here. Each value is text, so compute with float(row[columns.index("height")]).

Path("outputs/result").mkdir()
with open("outputs/result/result.csv", "w", newline="", encoding="utf-8") as file:
    csv.writer(file).writerows([columns, *rows])
"""
_R = """\
path <- list.files("inputs/table", full.names = TRUE)
rows <- read.csv(
  path, colClasses = "character", na.strings = "", check.names = FALSE, row.names = NULL, blank.lines.skip = FALSE
)

# Change `rows` here. Each column is text, so that 007 keeps its zeros. Compute with as.numeric(rows$height).

dir.create("outputs/result")
write.csv(rows, "outputs/result/result.csv", row.names = FALSE, na = "")
"""
SCRIPTS: dict[Language, str] = {"Python": _PYTHON, "R": _R}


def manifest_text(name: str, entrypoint: str | None = None) -> str:
    return (
        f"id: {name}\nversion: 0.1.0\n"
        + (f"entrypoint: {entrypoint}\n" if entrypoint else "")
        + "inputs:\n  table: {type: file, format: CSV}\noutputs:\n  result: {type: file, format: CSV}\n"
    )


def project_text(collection: str) -> str:
    return f'[project]\nname = "{collection}"\nversion = "0.1.0"\ndependencies = []\n'


def conversion_for(name: str, offset: int, analysis: Analysis) -> list[Edit]:
    """Has the block at `offset` get CSV once its type exists, if it would get Parquet."""
    catalog = Catalog([BlockType(Source(manifest_text(name)), "workspace"), *analysis.catalog.types])
    later = Analyzer().analyze(analysis.document.source, catalog, analysis.lockfile)
    for block in later.blocks_between(offset, offset):
        for diagnostic in later.diagnostics:
            if diagnostic.code == UNCONVERTED_INPUT.code and block.entry.touches(diagnostic.span.start):
                return next((fix.edits for fix in fixes_for(later, diagnostic)), [])
    return []
