"""What the data worker is asked, and how far it has got."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from spade_blocks.args.declarations import ArgDeclaration
from spade_blocks.findings import ArgLocation
from spade_lsp.snapshot.facts import BlockFacts
from spade_lsp.snapshot.stamps import FileStamp


class Step(NamedTuple):
    """A block with its wiring resolved. Blocks are named by their own ids."""

    block: str
    fingerprint: int
    """Changes with the block and with all that is upstream of it."""
    name: str
    manifest: str
    entrypoint: str | None
    is_installed: bool
    is_map: bool
    args: dict[str, Any]
    """With their placeholders."""
    declarations: Mapping[str, ArgDeclaration]
    inputs: Mapping[str, tuple[str, str] | None]
    """For each wired input, the block and the output that feed it, if that is certain."""
    depends_on: tuple[str, ...]
    context: tuple[str, ...] | None
    closes: str | None
    placeholders: tuple[ArgLocation, ...] = ()
    """Where they stood, once the worker has filled them in."""


class DataRequest(NamedTuple):
    steps: list[Step]
    """Each after those that it depends on."""
    folder: str | None
    name: str
    """As in the plan of a run."""
    reads_data: bool
    """If not, only the args are checked."""
    describes_tables: bool = False
    """For hovers, hints and completion. If not, the facts are only the problems."""
    known_versions: frozenset[int] = frozenset()
    """Facts that need not be sent again."""
    params: Mapping[str, Any] | None = None


class DataReply(NamedTuple):
    facts: list[BlockFacts]
    next_task: int | None
    """Names the work that comes next, so that it can be skipped if it never ends. None when all is done."""
    next_fingerprint: int | None = None
    stamps: dict[str, FileStamp] | None = None
    """When all is done, those of the files that the facts depend on."""


class ColumnQuery(NamedTuple):
    version: int
    """Of the facts that describe the table."""
    output: str
    column: str
    containing: str = ""
    """Leaves out the values without this text, in whatever case."""
