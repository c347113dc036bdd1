"""What passes between the runner and its workers.

These are plain tuples with paths as text: a worker starts without pydantic, and a fan-out makes them by the thousand.
"""

from typing import NamedTuple

FOLDER = ""
"""The digest of an empty folder, which is listed so that it is not lost."""


class File(NamedTuple):
    name: str
    """Relative to the output, input or item that holds it."""
    path: str
    digest: str
    size: int
    mtime_ns: int


class Item(NamedTuple):
    key: str
    files: list[File]
    is_directory: bool


class Result(NamedTuple):
    folder: str
    outputs: dict[str, list[File]]
    items: dict[str, list[Item]]
    """For each expansion of a map. They are equally long."""
    warnings: list[str]
    printed: bool

    @property
    def keys(self) -> list[str]:
        return [item.key for item in next(iter(self.items.values()), [])]


class Command(NamedTuple):
    program: str | None
    """None for the interpreter of the worker, which on a cluster need not be where ours is."""
    arguments: list[str]
    collection: str
    variables: dict[str, str]


class Recipe(NamedTuple):
    """What all invocations of one block share."""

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
    recipe: Recipe
    inputs: dict[str, list[File]]
    descriptions: dict[str, str]
    """The text of `invocation.yaml` and, for a reduce, of `reduction.yaml`."""
    store: str
    run_folder: str
    sandbox: bool


class Done(NamedTuple):
    result: Result
    seconds: float
    reusable: bool
    read_descriptions: bool
    unconfined: bool
    """Whether a sandbox was wanted and not to be had."""


class Failed(NamedTuple):
    message: str
    folder: str | None = None
    exit_status: int | None = None


Outcome = Done | Failed
