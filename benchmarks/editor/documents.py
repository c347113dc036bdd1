"""The files that the servers are given: a pipeline, and a workflow with as many jobs and the same dependencies."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from benchmarks.editor.tables import write_plots

Edit = Literal["valid", "unknown reference", "unclosed quote"]
"""The last two are half-typed. An editor that closes quotes by itself gives the first of them."""


@dataclass(frozen=True)
class File:
    name: str
    language: str
    lines: list[str]

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def write(self, folder: Path) -> Path:
        path = folder / self.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text)
        return path


@dataclass(frozen=True)
class Document(File):
    """Edits fall on the block in the middle. Each holds a new number, so that no cache has met its text."""

    value_line: int
    value: str
    """What that line becomes in a valid edit, before the number."""
    reference_line: int
    open_quote: str
    """What that line becomes in a half-typed edit, before the rest of a name."""
    hover_line: int

    def edited_lines(self, edit: Edit, number: int) -> dict[int, str]:
        if edit == "valid":
            return {self.reference_line: self.lines[self.reference_line], self.value_line: f"{self.value}{number}"}
        return {self.reference_line: f"{self.open_quote}x{number}" + ('"' if edit == "unknown reference" else "")}


def pipeline(blocks: int, folder: Path) -> Document:
    """Tables are read, converted and filtered, and each is joined to those before. They are written in `folder`.

    Each join adds a column, so the last table of 2,000 blocks has about 500.
    """
    lines = ["name: benchmark", 'version: "1.0"', "blocks:"]
    for at in range(blocks):
        name, args = _STEPS[at % 4]
        table = folder / "tables" / f"table{at}.csv"
        if name == "data.read":
            write_plots(table, seed=at)
        inputs = [f'      - "@b{source}"' for source in _sources(at)]
        if name == "base.join":
            pins = zip(_sources(at), ("left", "right"), strict=True)
            inputs = [
                f'      - block: "@b{source}"\n        output: result\n        as: {side}' for source, side in pins
            ]
        entry = [f'  - id: "@b{at}"', f"    name: {name}", "    inputs:" if inputs else "    inputs: []", *inputs]
        lines += "\n".join(
            [*entry, "    args:", *(f"      {arg.format(at=at, table=table)}" for arg in args)]
        ).splitlines()
    first = lines.index(f'  - id: "@b{_middle(blocks)}"')
    # Whatever number follows, the filter keeps its rows and the joins after it have work to do.
    value = "      expression: height > 0."
    return Document("pipeline.spade.yaml", "yaml", lines, first + 5, value, first + 3, '      - "@b', first + 1)


def workflow(jobs: int, _folder: Path) -> Document:
    lines = ["name: benchmark", "on: push", "jobs:"]
    for at in range(jobs):
        needs = [f'      - "b{source}"' for source in _sources(at)]
        lines += [f"  b{at}:", "    runs-on: ubuntu-latest", *(["    needs:", *needs] if needs else [])]
        lines += ["    steps:", f"      - run: echo {at}"]
    first = lines.index(f"  b{_middle(jobs)}:")
    name = ".github/workflows/benchmark.yml"
    value = "      - run: echo "
    return Document(name, "github-actions-workflow", lines, first + 5, value, first + 3, '      - "b', first + 1)


_STEPS = (
    ("data.read", ["uri: {table}", "format: CSV"]),
    ("base.csv_to_parquet", ['delimiter: ","', "has_header: true"]),
    ("base.filter_rows", ["expression: height > 0.{at}"]),
    ("base.join", ['"on": plot', "how: inner"]),
)


def _sources(at: int) -> list[int]:
    if at % 4 == 3:
        return [max(at - 4, 1), at - 1]
    return [at - 1] if at % 4 else []


def _middle(blocks: int) -> int:
    """A filter, which has one input and one argument."""
    return blocks // 8 * 4 + 2
