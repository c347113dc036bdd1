"""What the data worker knows of a pipeline's tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from spade_blocks.findings import ArgFix, ArgLocation, Finding


class HeaderCell(NamedTuple):
    text: str
    """The file, up to the end of its header."""
    start: int
    end: int


class ColumnOrigin(NamedTuple):
    """Where a column enters the pipeline. Two columns that share an origin are the same column."""

    block: str
    name: str
    naming: Literal["file", "written", "summary", "clash", "pivot"]
    location: ArgLocation | None = None
    path: str | None = None
    header: HeaderCell | None = None
    made_from: tuple[str, ...] = ()
    """Columns of that block's inputs. A summary or a clash is named after the first."""
    port: str | None = None
    """For a clash, the input whose column was renamed."""
    replaces: bool = False
    """Whether it takes the place of the input's column of that name."""

    @property
    def key(self) -> tuple[str, str]:
        """The same for all the files that one block reads."""
        return self.block, self.name


class Column(NamedTuple):
    name: str
    dtype: str
    """Empty if a fault upstream leaves it unknown."""
    origins: tuple[ColumnOrigin, ...]
    is_in_every_item: bool = True


class TableFacts(NamedTuple):
    """One table or, inside a map and for a collection, all of them together."""

    columns: Mapping[str, Column]
    rows: int | None
    """None if a fault upstream leaves it unknown."""
    is_sample: bool
    head: list[list[str]]
    """Of the first table, with a cell for each of `columns`."""
    tables: int = 1


class JoinFacts(NamedTuple):
    unmatched_left: int
    unmatched_right: int
    multiply_matched: int
    """Rows of the left."""


class ColumnLoss(NamedTuple):
    """A column that a block's inputs have and its result has not."""

    block: str
    new_names: tuple[str, ...]
    """What it became, such as `age_mean`."""
    fix: ArgFix | None = None
    """To that block's args, so that it keeps the column."""


class DataProblem(NamedTuple):
    finding: Finding
    block: str
    """Whose args its location is in. A file's fault goes to the block that names it, unless its reader can mend it."""
    is_failure: bool
    origins: frozenset[tuple[str, str]] = frozenset()
    """The key of each origin of its column."""
    items: tuple[str, ...] = ()
    """Keys of the items that have it, unless all do."""
    loss: ColumnLoss | None = None
    """For an unknown column that an earlier block had."""
    similar_column: str | None = None
    """For an unknown column, one that the table has under nearly that name."""
    is_of_file: bool = False
    """Whether it comes from reading a file, and not from what a block does with it."""
    ordinal: int = 0
    """Tells apart the faults of one file that share a code and a place, such as two signs for missing."""
    file: tuple[str, ArgLocation] | None = None
    """For a fault that stands on the reader of another block's file, that block and the arg that names the file."""

    @property
    def identity(self) -> object:
        """The same for one fault in many items or files."""
        return self.finding.code, self.block, self.finding.location, self.finding.column, self.ordinal


class ColumnHandling(NamedTuple):
    """What a block does with the columns of its inputs, by the keys of their origins."""

    read: frozenset[tuple[str, str]] = frozenset()
    converted: frozenset[tuple[str, str]] = frozenset()
    """Replaced, cleaned or given another type."""
    dropped: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of_all(cls, parts: Iterable["ColumnHandling"]) -> "ColumnHandling":
        return cls(*(frozenset().union(*sets) for sets in zip(*parts, strict=True)))


class BlockFacts(NamedTuple):
    block: str
    fingerprint: int
    """Of the step."""
    version: int
    """Changes with the data too."""
    problems: tuple[DataProblem, ...]
    tables: Mapping[str, TableFacts]
    """By output."""
    input_rows: int | None = None
    """Of the first input, or of all that a reduce gathers."""
    join: JoinFacts | None = None
    handling: ColumnHandling = ColumnHandling()
    is_from_last_run: bool = False
    is_bundled: bool = False
    choices: Mapping[str, Mapping[str, str]] = {}
    """By arg of table.read, what it can name in the file: sheets, members, or columns with their types."""


class ColumnProfile(NamedTuple):
    rows: int
    nulls: int
    distinct: int
    extremes: tuple[str, str] | None
    """Of numbers and dates."""
    commonest: list[tuple[str, int]]
    is_text: bool
    """Whether SQL spells its values in quotes."""


@dataclass(frozen=True)
class Snapshot:
    blocks: Mapping[str, BlockFacts] = field(default_factory=dict)
    """Some may be of an earlier text. `Analysis.facts_of` leaves those out."""

    @cached_property
    def has_problems(self) -> bool:
        return any(facts.problems for facts in self.blocks.values())

    def updated(self, facts: Iterable[BlockFacts]) -> "Snapshot":
        return Snapshot({**self.blocks, **{each.block: each for each in facts}})
