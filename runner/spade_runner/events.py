"""What the runner reports, one JSON object a line. A run always ends with `Finished`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

BlockState = Literal["waiting", "running", "done", "cached", "failed", "stopped"]
EndStatus = Literal["succeeded", "failed", "cancelled"]
NO_EARLIER_RUN = "it has not run before"


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Started(_Model):
    event: Literal["started"] = "started"
    blocks: list[str]
    logs: Path


class Notice(_Model):
    event: Literal["notice"] = "notice"
    message: str
    block: str | None = None
    warning: bool = False
    """Whether the block's result may not be what was meant."""
    code: str | None = None
    """For a bundled block's warning, its kind."""
    column: str | None = None
    keys: list[str] = []
    """Of the first item that gave it."""


class Invocation(_Model):
    event: Literal["invocation"] = "invocation"
    block: str
    name: str
    """Such as `classify.1.4`."""
    keys: list[str]
    state: Literal["running", "done", "cached"]
    seconds: float = 0.0
    reasons: list[str] = []
    """Why one that is running was not taken from the cache."""


class Progress(_Model):
    """Where one block stands, over all of its invocations."""

    event: Literal["progress"] = "progress"
    block: str
    state: BlockState
    total: int = 0
    """Invocations known so far; it grows as maps expand."""
    done: int = 0
    """Includes the cached ones."""
    cached: int = 0
    failed: int = 0
    seconds: float = 0.0
    reasons: list[str] = []
    """The first few of its invocations'."""
    partial: bool = False
    """Whether it was given only some of the items that it gathers, or follows a block that was."""
    failed_items: list[list[str]] = []
    """The keys of the first few."""
    run_items: list[list[str]] = []
    """The keys of the first few that succeeded, and were not cached."""
    warnings: int = 0
    """How many different ones its invocations gave, also those from the cache."""


class Forecast(_Model):
    """What a dry run expects of one block."""

    event: Literal["forecast"] = "forecast"
    block: str
    state: Literal["cached", "runs", "may-run"]
    """`may-run` if that depends on what earlier blocks will give."""
    total: int
    """The invocations that can be known."""
    cached: int
    reasons: list[str]


class TablePreview(_Model):
    columns: list[tuple[str, str]]
    """Names and types."""
    rows: int
    head: list[list[str]]


class Artifact(_Model):
    """One output of a block; inside a map, that of its first item."""

    output: str
    path: Path
    """The file if there is exactly one, else the folder."""
    files: int
    bytes: int
    table: TablePreview | None = None


class Outputs(_Model):
    event: Literal["outputs"] = "outputs"
    block: str
    artifacts: list[Artifact]
    published: bool
    """Whether these are results, copied to the plan's `out`."""
    partial: bool = False
    """Whether items are missing from them, or from what they were made of."""


class Failure(_Model):
    event: Literal["failure"] = "failure"
    message: str
    """The cause, in one line."""
    block: str | None = None
    """None when no block caused it."""
    invocation: str | None = None
    keys: list[str] = []
    exit_status: int | None = None
    stdout_tail: str = ""
    stderr_tail: str = ""
    logs: Path | None = None
    """The folder that keeps `stdout.log` and `stderr.log`."""
    repeat: Path | None = None
    """The script that runs the invocation again."""


class Finished(_Model):
    event: Literal["finished"] = "finished"
    status: EndStatus
    seconds: float
    out: Path | None = None


Event = Started | Notice | Invocation | Progress | Forecast | Outputs | Failure | Finished

_EVENT: TypeAdapter[Event] = TypeAdapter(
    Annotated[Event, Field(discriminator="event")], config=ConfigDict(defer_build=True)
)


def parse_event(line: str | bytes) -> Event:
    return _EVENT.validate_json(line)
