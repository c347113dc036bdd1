"""What flows along the wires in the worker: tables, as far as they are known, and the files that hold them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from spade_blocks.findings import ArgLocation, Finding
from spade_lsp.snapshot.facts import BlockFacts, ColumnHandling, ColumnOrigin, DataProblem, JoinFacts
from spade_lsp.snapshot.request import Step
from spade_lsp.snapshot.stamps import FileStamp

if TYPE_CHECKING:  # A pipeline without tables does not wait for Polars.
    import polars as pl

    from spade_blocks.tables.model import CsvFormat

Extent = Literal["whole", "sample", "estimate", "assumed"]
"""A table's rows are all of the run's, some of them, computed from only some, or those of a block that failed."""

Coverage = Literal["all", "typical", "partial"]
"""A list of files or items is complete, lacks only some with the same columns as others, or lacks any."""


def weakest(extents: Iterable[Extent]) -> Extent:
    return max(extents, key=get_args(Extent).index, default="whole")


def narrowest(coverages: Iterable[Coverage]) -> Coverage:
    return max(coverages, key=get_args(Coverage).index, default="all")


class LostColumn(NamedTuple):
    step: Step
    new_names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class KnownTable:
    """Its columns are surely the run's. A table of which that cannot be said is unknown, and is never made."""

    frame: "pl.DataFrame"
    origins: Mapping[str, tuple[ColumnOrigin, ...]]
    extent: Extent = "whole"
    unsure_types: frozenset[str] = frozenset()
    """The columns to which the run may give another type."""
    lost: Mapping[str, LostColumn] = field(default_factory=dict)
    excused: frozenset[str] = frozenset()
    """Names whose absence follows from a fault that was reported upstream."""
    is_repaired: bool = False
    """Whether it is what the pipeline would give once a fix upstream is applied."""
    columns_vary: bool = False
    """Whether an item that was left out could have other columns here, though its file has the same."""
    labels: frozenset[str] = frozenset()
    """The texts that formulas upstream can give, whether or not any row has them now."""

    @property
    def columns(self) -> list[str]:
        """Without those that stand in for an unknown one."""
        return [name for name in self.frame.columns if self.origins.get(name)]


class FileReading(NamedTuple):
    table: KnownTable | None
    warnings: list[Finding]
    error: Finding | None = None


@dataclass(eq=False)
class DataFile:
    """A file on disk, or one that a block would write."""

    name: str
    block: str
    location: ArgLocation | None = None
    """The arg of that block that names it."""
    path: Path | None = None
    is_sampled: bool = False
    is_from_last_run: bool = False
    table: KnownTable | None = None
    csv_format: "CsvFormat | None" = None
    text: str | None = None
    """Of an item of a list or a range."""
    reading: FileReading | None = None
    """As a table block reads it, once one has."""


class FileSet(NamedTuple):
    """What an output holds."""

    files: list[DataFile]
    coverage: Coverage = "all"
    keys: tuple[str, ...] = ()
    """Of the items, if a reduce gathered them."""


@dataclass(frozen=True)
class Item:
    number: int
    key: str | None
    """None for the one item that stands for those of a map that has not run."""
    values: Mapping[str, object] = field(default_factory=dict, compare=False)


Position = tuple[Item, ...]
"""An item of each enclosing map."""


def key_of(position: Position) -> str:
    return "/".join(item.key or "" for item in position)


class Expansion(NamedTuple):
    items: list[Item]
    coverage: Coverage


@dataclass
class Preview:
    """What one invocation would give."""

    outputs: dict[str, FileSet] = field(default_factory=dict)
    expansion: Expansion | None = None
    item_outputs: dict[Item, dict[str, FileSet]] = field(default_factory=dict)
    problems: list[DataProblem] = field(default_factory=list)
    has_run: bool = False
    """Whether the block got to its end, which shows that its args are sound."""
    is_conclusive: bool = False
    """Whether it saw all the rows of its inputs."""
    input_rows: int | None = None
    join: JoinFacts | None = None
    handling: ColumnHandling = field(default_factory=ColumnHandling)
    size: int = 0
    """The bytes that it adds to those of its inputs."""
    choices: dict[str, dict[str, str]] = field(default_factory=dict)
    """As in `BlockFacts`."""

    def has_fault_in(self, step: Step) -> bool:
        return any(each.is_failure and each.block == step.block and each.finding.location for each in self.problems)

    def file_sets(self) -> list[FileSet]:
        return [files for outputs in (self.outputs, *self.item_outputs.values()) for files in outputs.values()]


@dataclass
class StepResult:
    version: int
    previews: dict[Position, Preview] = field(default_factory=dict)
    coverage: Coverage = "all"
    """Of its invocations."""
    is_bundled: bool = True
    stamps: dict[str, FileStamp] = field(default_factory=dict)
    """It holds while these do."""
    problems: list[DataProblem] = field(default_factory=list)
    """Those that need no data."""
    facts: BlockFacts | None = None

    @property
    def size(self) -> int:
        return sum(preview.size for preview in self.previews.values())


def digest(*parts: object) -> int:
    """Unlike `hash`, it is the same in the worker that takes over from this one."""
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest())
