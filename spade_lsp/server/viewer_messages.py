"""The requests of the result viewer, as docs/server.md describes them. `snapshot/contents.py` types those of a file."""

from typing import Literal

from attrs import frozen

from spade_lsp.snapshot.contents import ContentQuery, DistributionQuery, RowsQuery

RESULT = "spade/result"
CONTENT = "spade/content"
ROWS = "spade/rows"
DISTRIBUTION = "spade/distribution"


@frozen
class ResultParams:
    uri: str
    block: str
    item: list[str] | None = None
    file: str | None = None
    preview: bool = False
    """Asks for the live preview even if the block has run."""


@frozen
class ResultItem:
    keys: list[str]
    failed: bool


@frozen
class BlockResult:
    block: str
    origin: Literal["run", "preview"]
    has_run: bool
    heading: str
    out_of_date: list[str]
    """The reasons."""
    remarks: list[str]
    items: list[ResultItem]
    """Empty outside a map."""
    item: list[str]
    files: list[str]
    file: str | None
    path: str | None
    version: str
    """Changes with the content of `path`."""


PARAMS: dict[str, type] = {
    RESULT: ResultParams,
    CONTENT: ContentQuery,
    ROWS: RowsQuery,
    DISTRIBUTION: DistributionQuery,
}
