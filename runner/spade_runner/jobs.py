"""What passes between the runner and its workers.

These are plain tuples with paths as text: a worker starts without pydantic, and a fan-out makes them by the thousand.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

from spade_runner.errors import describe, traceback_of

EMPTY_FOLDER = ""
"""The digest of an empty folder, which is listed so that it is not lost."""


class StoredFile(NamedTuple):
    name: str
    """Relative to the output, input or item that holds it."""
    path: str
    digest: str
    size: int
    mtime_ns: int


class MapItem(NamedTuple):
    key: str
    files: list[StoredFile]
    is_directory: bool
    values: Mapping[str, object] = {}


class Result(NamedTuple):
    folder: str
    outputs: dict[str, list[StoredFile]]
    items: dict[str, list[MapItem]]
    """For each expansion of a map. They are equally long."""
    warnings: list[str]
    has_logs: bool
    """Whether the block printed anything."""

    @property
    def expansion(self) -> list[MapItem]:
        """The first, which gives the items their keys and values."""
        return next(iter(self.items.values()), [])


class Command(NamedTuple):
    program: str | None
    """None for the interpreter of the worker, which on a cluster need not be where ours is."""
    arguments: list[str]
    collection: str
    variables: dict[str, str]


class JobTemplate(NamedTuple):
    """What all invocations of one block share, unless its args use the item."""

    name: str
    command: Command | None
    """None for a bundled block."""
    manifest: str
    base: str
    params: str
    outputs: dict[str, str]
    """Names and types."""
    is_map: bool
    network: bool
    secrets: dict[str, str]
    named_paths: list[str]
    absent_paths: list[str]
    """A block that creates one of these is a writer, and is not cached."""
    key: str | None
    """The block's share of each cache key, or None if it must always run."""


class Job(NamedTuple):
    name: str
    template: JobTemplate
    inputs: dict[str, list[StoredFile]]
    metadata_files: dict[str, str]
    """The text of `invocation.yaml` and, for a reduce, of `reduction.yaml`."""
    store: str
    run_folder: str
    sandbox: bool


class Done(NamedTuple):
    result: Result
    seconds: float
    reusable: bool
    read_metadata: bool
    """Whether the block may have read one of `metadata_files`."""
    unconfined: bool
    """Whether a sandbox was asked for and could not start."""


class Failed(NamedTuple):
    message: str
    folder: str | None = None
    exit_status: int | None = None
    traceback: str = ""
    """Set if the cause is a bug of ours."""

    @classmethod
    def from_error(cls, error: BaseException, folder: str | None = None) -> Self:
        return cls(describe(error), folder, traceback=traceback_of(error))


Outcome = Done | Failed
