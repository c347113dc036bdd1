"""What the runner is asked to do: a pipeline whose wiring and nesting are already resolved."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from spade_blocks.args.declarations import ArgDeclaration
from spade_runner import limits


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
    env: list[str] = []
    """The variables that its manifest asks for."""
    inputs: dict[str, PlannedInput] = {}
    outputs: dict[str, PlannedOutput] = {}
    depends_on: list[str] = []
    """Every referenced block, whether or not it feeds an input."""
    context: list[str] = []
    """The enclosing maps, outermost first."""
    closes: str | None = None
    """For a reduce, the map whose items it gathers."""
    timeout: float | None = None
    """Seconds for each invocation."""
    only_item: str | None = None
    """For a map, the key of the one item to run."""


class Options(_Model):
    jobs: int | None = None
    cache: bool = True
    sandbox: bool = True
    scheduler: str | None = None
    preview_all: bool = False
    """Describe the outputs of every block, and not only the results."""
    debug: bool = False
    env: dict[str, str | None] = Field(default={}, repr=False)
    """More variables for every block. None stands for the value in our own environment."""
    cache_size: int = limits.CACHE_BYTES
    """The bytes that results may take which no pipeline's latest run uses."""
    keep_going: bool = False
    allow_partial: bool = False
    """Keep going, and let reduces gather the items that succeeded."""
    retries: int = 0
    dry_run: bool = False

    @property
    def goes_on(self) -> bool:
        return self.keep_going or self.allow_partial


class Plan(_Model):
    version: Literal[1] = 1
    name: str
    """The pipeline file's name without its extensions, which keeps its logs apart from its neighbours'."""
    file: str | None = None
    """Its name in `folder`, if the pipeline has been saved."""
    digest: str | None = None
    """The SHA-256 of the pipeline's text."""
    folder: Path
    """Holds `.spade/`, and anchors relative paths in `args`."""
    out: Path
    blocks: list[PlannedBlock]
    """Each after the blocks that it depends on."""
    left_out: list[str] = []
    """The pipeline's other blocks."""
    params: dict[str, JsonValue] | None = None
    """With the overrides of this run. None if the pipeline has no `params`."""
    overridden: list[str] = []
    notices: list[str] = []
    """What the user should know of how its blocks were found."""
    options: Options = Options()

    @property
    def all_ids(self) -> set[str]:
        return {*(block.id for block in self.blocks), *self.left_out}

    @property
    def is_full(self) -> bool:
        return not (self.left_out or self.selects_items)

    @property
    def selects_items(self) -> bool:
        return any(block.only_item is not None for block in self.blocks)

    def only_item(self, block: str | None = None) -> list[str]:
        """The keys that the run, or that block of it, is limited to, outermost first."""
        if not (limited := [each for each in self.blocks if each.only_item is not None]):
            return []
        maps = next((each.context for each in self.blocks if each.id == block), None)
        keys = {len(each.context): each.only_item or "" for each in limited if maps is None or each.id in maps}
        return [keys[depth] for depth in sorted(keys)]
