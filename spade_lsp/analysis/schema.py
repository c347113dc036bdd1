"""The keys of pipelines and manifests. Shape checks, completion and hover all go by these tables."""

from typing import Literal, NamedTuple, get_args

from spade_blocks.args.declarations import ArgSyntax
from spade_lsp.catalog.manifest import BlockKind, InputType, OutputType


class Key(NamedTuple):
    shape: Literal["text", "list", "mapping"]
    documentation: str
    values: tuple[str, ...] = ()


Keys = dict[str, Key]
_BOOLEANS = ("true", "false")

PIPELINE: Keys = {
    "name": Key("text", "What the pipeline is called."),
    "version": Key("text", "The pipeline's own version."),
    "description": Key("text", "What the pipeline is for."),
    "params": Key("mapping", "Defaults for `${params.NAME}` in args, which a run can override. Spade has no such key."),
    "blocks": Key("list", "The steps. References decide the order that they run in, and not their order here."),
    "id": Key("text", "A UUID for the pipeline. Spade makes one up if it is left out."),
}
BLOCK: Keys = {
    "id": Key("text", 'How other blocks refer to this one: a quoted short code such as "@tiles", or a UUID.'),
    "name": Key("text", "The type of block, as collection.block."),
    "inputs": Key("list", "The blocks whose outputs this one takes: each an id, or a mapping of block, output and as."),
    "args": Key("mapping", "Values for the block's text, number and boolean inputs."),
    "version": Key("text", "The installed version of the collection to use. The newest is the default."),
    "secrets": Key("mapping", "From the name that the block asks for to the name of a stored secret."),
    "outputs": Key("list", "Spade ignores this: the manifest declares the outputs."),
}
REFERENCE: Keys = {
    "block": Key("text", "The id of the block to take an output from."),
    "output": Key("text", "Which of its outputs to take."),
    "as": Key("text", "The input to put it in. Without this, it goes to the first free input that fits, by name."),
}
MANIFEST: Keys = {
    "id": Key("text", "The name that pipelines use for this type of block, as collection.block."),
    "version": Key("text", "The block's version."),
    "kind": Key("text", "A map fans out over items, and a reduce gathers them.", get_args(BlockKind)),
    "description": Key("text", "What the block does."),
    "network": Key("text", "Whether the block may use the network.", _BOOLEANS),
    "env": Key("list", "The names of more environment variables that the block gets. Spade ignores this."),
    "entrypoint": Key("text", "What to start. The default is the name of this file."),
    "inputs": Key("mapping", "The inputs by name. Text, numbers and booleans come from args; the rest are wired."),
    "outputs": Key("mapping", "The outputs by name. The block writes each to outputs/<name>/."),
}
_PORT: Keys = {
    "format": Key("text", "The file format, such as CSV, Parquet, GeoTIFF or GeoJSON. It plays no part in wiring."),
    "item_type": Key("text", "What a collection holds.", ("file", "directory", "json")),
    "description": Key("text", "What it holds."),
}
INPUT: Keys = {
    "type": Key("text", "What the input takes.", get_args(InputType)),
    **_PORT,
    "optional": Key("text", "Whether a pipeline may leave it out.", _BOOLEANS),
    "default": Key("text", "The value that completion and fixes fill in. Spade still requires the arg."),
    "choices": Key("list", "The values that make sense."),
    "syntax": Key("text", "What the text of a string input is, such as a file to read or SQL.", get_args(ArgSyntax)),
    "fields": Key("mapping", "For json-records, the keys of each record. Each may have type, syntax and optional."),
}
OUTPUT: Keys = {"type": Key("text", "What the output holds.", get_args(OutputType)), **_PORT}
