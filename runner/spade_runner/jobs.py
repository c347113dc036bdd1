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


class BlockWarning(NamedTuple):
    message: str
    code: str | None = None
    """That of a bundled block's finding."""
    column: str | None = None


class Result(NamedTuple):
    folder: str
    outputs: dict[str, list[StoredFile]]
    items: dict[str, list[MapItem]]
    """For each expansion of a map. They are equally long."""
    warnings: list[BlockWarning]
    has_logs: bool
    """Whether the block printed anything."""
    umask: int = 0
    """The permissions that its private sources withhold, as must all that is made of it."""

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
    prefix: str | None = None
    """The collection's `.venv`, if the block runs in it."""


class PassedVariables(NamedTuple):
    """What a block gets of the environment in which the run was started."""

    inherited: dict[str, str]
    """Activating the collection's environment may change these."""
    explicit: dict[str, str]
    """The user named these, so nothing changes them."""


class JobTemplate(NamedTuple):
    """What all invocations of one block share, unless its args use the item."""

    block: str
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
    variables: PassedVariables
    named_paths: list[str]
    absent_paths: list[str]
    """A block that creates one of these is a writer, and is not cached."""
    is_cacheable: bool
    witness: str
    """Changes with each edit of the block's code, even one that is undone. Empty for a bundled block."""


class Job(NamedTuple):
    name: str
    template: JobTemplate
    inputs: dict[str, list[StoredFile]]
    metadata_files: dict[str, str]
    """The text of `invocation.yaml` and, for a reduce, of `reduction.yaml`."""
    store: str
    run_folder: str
    sandbox: bool
    umask: int = 0
    timeout: float | None = None


class Done(NamedTuple):
    result: Result
    seconds: float
    reusable: bool
    read_metadata: bool
    """Whether the block may have read one of `metadata_files`."""
    notice: str | None
    """Why it ran unconfined, if a sandbox was asked for."""


class Failed(NamedTuple):
    message: str
    folder: str | None = None
    exit_status: int | None = None
    traceback: str = ""
    """Set if the cause is a bug of ours."""

    @classmethod
    def from_error(cls, error: BaseException, folder: str | None = None) -> Self:
        return cls(describe(error), folder, traceback=traceback_of(error))

    @classmethod
    def from_timeout(cls, job: Job, folder: str) -> Self:
        return cls(f"was stopped at its time limit of {job.timeout:g} s", folder)


Outcome = Done | Failed
