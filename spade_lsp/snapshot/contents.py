"""What the result viewer is asked of a file, and what it answers.

These go to the editor as they are, so they are attrs classes like the server's other messages.
"""

from typing import Literal

from attrs import frozen


@frozen
class ContentQuery:
    path: str


@frozen
class RowsQuery:
    path: str
    start: int = 0
    count: int = 100
    sort: str | None = None
    descending: bool = False
    search: str = ""
    """Leaves out the rows in which no cell shows this text, in whatever case."""


@frozen
class DistributionQuery:
    path: str
    column: str
    search: str = ""


@frozen
class ColumnHeading:
    name: str
    type: str
    is_numeric: bool
    is_sortable: bool
    width: int
    """The characters of its longest cell among the first rows."""


@frozen
class TableShape:
    rows: int
    columns: list[ColumnHeading]


@frozen
class Outline:
    """Shapes as the data of SVG paths, in a box of this size."""

    width: int
    height: int
    areas: str
    lines: str
    points: str


@frozen
class Content:
    facts: list[str]
    """Such as the size and the CRS."""
    notes: list[str]
    """What is not shown, or not as it is in the file."""
    table: TableShape | None = None
    outline: Outline | None = None
    image: str | None = None
    """A `data:` URL."""
    text: str | None = None


@frozen
class Rows:
    total: int
    """Of those that match the search."""
    numbers: list[int]
    """Each row's place in the file, from 1."""
    cells: list[list[str | None]]


@frozen
class Bar:
    label: str
    count: int


@frozen
class Distribution:
    kind: Literal["histogram", "values"]
    bars: list[Bar]
    rows: int
    missing: int
    summary: str


@frozen
class Unviewable:
    """Is answered in place of any of the above."""

    reason: str
