"""Our additions to LSP, as docs/server.md describes them.

They are attrs classes like lsprotocol's own, so pygls converts them, and their fields are in camel case on the wire.
"""

from typing import Any, Literal

from attrs import frozen
from lsprotocol import types

from spade_blocks.conventions.file_kinds import FileKind
from spade_lsp.catalog.manifest import BlockKind

DOCUMENT_KIND = "spade/documentKind"
GRAPH = "spade/graph"
LAST_RUN = "spade/lastRun"
NEEDED_FILES = "spade/neededFiles"
RESULTS_CHANGED = "spade/resultsChanged"
RUN = "spade.run"
RUN_EVENT = "spade/runEvent"
RUN_STATUS = "spade/runStatus"


@frozen
class DocumentKindParams:
    uri: str
    kind: FileKind


@frozen
class DocumentParams:
    uri: str


@frozen
class NeededFilesParams:
    uri: str
    files: list[str]
    """URIs."""
    options: Any = None
    """Those of the run."""


@frozen
class GraphProblem:
    severity: str
    message: str


@frozen
class GraphRunState:
    state: str
    text: str
    partial: bool
    out_of_date: list[str]
    warnings: list[str]
    """Those that are not among the block's problems."""
    error: str | None


@frozen
class GraphBlock:
    key: str
    id: str
    name: str
    kind: BlockKind
    context: list[str]
    range: types.Range
    first_line: int
    """Of its entry, or of the comment that leads it."""
    outline_line: int
    problems: list[GraphProblem]
    run: GraphRunState | None


@frozen
class GraphEdge:
    from_: str
    to: str
    output: str | None
    input: str | None
    broadcast: bool


@frozen
class GraphParam:
    name: str
    default: str
    """As one would type it to override it."""


@frozen
class GraphFault:
    message: str
    range: types.Range


@frozen
class Graph:
    name: str
    outline: str
    blocks: list[GraphBlock]
    edges: list[GraphEdge]
    params: list[GraphParam]
    syntax_error: GraphFault | None


@frozen
class RunEventParams:
    uri: str
    event: dict[str, Any]
    """One of `spade_runner.events`, as JSON."""
    text: str


@frozen
class RunFailure:
    headline: str
    cause: str
    error: str | None
    """The line in which the block's own program says what went wrong."""
    range: types.Range | None
    stderr: list[str]
    logs: str | None
    repeat: str | None
    keys: list[str]


@frozen
class RunResult:
    block: str
    output: str
    path: str
    size: str
    preview: str | None
    partial: bool


@frozen
class RunStatusParams:
    uri: str
    state: Literal["running", "succeeded", "failed", "cancelled"]
    summary: str
    headline: str
    log: str
    """The lines since the last status."""
    logs: str | None
    out: str | None
    results: list[RunResult]
    failures: list[RunFailure]
    """The first few, until the run ends."""
    earlier_failures: list[RunFailure]
    """Of blocks and items that this run did not reach."""
    warnings: int
    out_of_date: int
    partial: bool
    dry_run: bool


@frozen
class Refusal:
    message: str
    range: types.Range | None
    """Of the first error."""
    already_running: bool


@frozen
class RunCommandResult:
    status: Literal["succeeded", "failed", "cancelled", "refused"]
    out: str | None
    logs: str | None
    partial: bool
    refusal: Refusal | None = None


PARAMS: dict[str, type] = {GRAPH: DocumentParams, LAST_RUN: DocumentParams, NEEDED_FILES: NeededFilesParams}
"""Of each request."""
