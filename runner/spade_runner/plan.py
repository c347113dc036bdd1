"""What the runner is asked to do: a pipeline whose wiring and nesting are already resolved."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from spade_blocks.args.declarations import ArgDeclaration


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="constants", defer_build=True)


class PlannedOutput(_Model):
    type: str
    format: str | None = None


class PlannedInput(_Model):
    """A wired input: its own declared type, and the output that feeds it."""

    type: str
    block: str
    output: str


class PlannedBlock(_Model):
    id: str
    """As the pipeline spells it: `@tiles`, or a UUID."""
    uuid: str
    name: str
    """The block type, `collection.block`."""
    version: str
    kind: Literal["standard", "map", "reduce"] = "standard"
    network: bool = False
    manifest: Path
    """`<collection>/blocks/<block>.yaml`, which locates the collection too."""
    entrypoint: str | None = None
    args: dict[str, JsonValue] = {}
    """With their placeholders."""
    declarations: dict[str, ArgDeclaration] = {}
    secrets: dict[str, str] = {}
    """From the name that the block asks for to the stored name. Never a value."""
    inputs: dict[str, PlannedInput] = {}
    outputs: dict[str, PlannedOutput] = {}
    depends_on: list[str] = []
    """Every referenced block, whether or not it feeds an input."""
    context: list[str] = []
    """The enclosing maps, outermost first."""
    closes: str | None = None
    """For a reduce, the map whose items it gathers."""


class Options(_Model):
    jobs: int | None = None
    cache: bool = True
    sandbox: bool = True
    scheduler: str | None = None
    preview_all: bool = False
    """Describe the outputs of every block, and not only the results."""
    debug: bool = False


class Plan(_Model):
    version: Literal[1] = 1
    name: str
    """The pipeline file's name without its extensions, which keeps its logs apart from its neighbours'."""
    folder: Path
    """Holds `.spade/`, and anchors relative paths in `args`."""
    out: Path
    blocks: list[PlannedBlock]
    """Each after the blocks that it depends on."""
    params: dict[str, JsonValue] | None = None
    """With the overrides of this run. None if the pipeline has no `params`."""
    options: Options = Options()
