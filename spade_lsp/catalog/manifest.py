"""What a block declares about itself."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from spade_blocks.args.declarations import ARG_TYPES, ArgDeclaration, ArgSyntax, PathSyntax, read_declaration

BlockKind = Literal["standard", "map", "reduce"]
ScalarType = Literal["string", "number", "boolean"]
InputType = Literal["file", "directory", "collection", "json", "any", ScalarType]
OutputType = Literal["file", "directory", "collection", "json", "expansion"]
FieldType = Literal["string", "number"]

_ALSO_FEEDS = {"expansion": ("file", "directory", "collection"), "file": ("collection",)}
_FAMILIES = {
    "table": ("csv", "tsv", "parquet"),
    "raster": ("geotiff", "gtiff", "tiff", "cog", "vrt"),
    "vector": ("geojson", "shapefile", "flatgeobuf", "filegdb", "osmpbf", "kml"),
}
_FAMILY_OF = {name: family for family, names in _FAMILIES.items() for name in names}


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Port(_Model):
    type: str
    format: str | None = None
    item_type: str | None = None
    description: str | None = None

    @property
    def family(self) -> str | None:
        """Table, raster or vector; None for a format that could be anything."""
        return _FAMILY_OF.get(self.format.lower()) if self.format else None


def _if_valid_for_text(value: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
    """Spade ignores the keys that are ours, so a fault in one must not make the manifest unusable."""
    try:
        return validate(value) if info.data.get("type") == "string" else None
    except ValidationError:
        return None


def is_variable_name(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", value))


def _variable_names(value: Any) -> list[str]:
    """This key is ours too, so what is faulty in it is left out."""
    return list(filter(is_variable_name, value)) if isinstance(value, list) else []


_null_is_empty = BeforeValidator(lambda mapping: {} if mapping is None else mapping)
_lenient = WrapValidator(_if_valid_for_text)


class RecordField(_Model):
    type: FieldType = "string"
    syntax: Literal["column", "columns", "new-column", "sql"] | None = None
    optional: bool = False
    choices: tuple[str, ...] = ()


class Input(Port):
    type: InputType
    optional: bool = False
    default: str | None = None
    """As written; `type` says how to read it."""
    choices: tuple[str, ...] = ()
    syntax: Annotated[ArgSyntax | None, _lenient] = None
    fields: Annotated[dict[str, Annotated[RecordField, _null_is_empty]] | None, _lenient] = None
    """For `json-records`, the keys of each record."""

    @cached_property
    def declaration(self) -> ArgDeclaration:
        """As the parsers of args take it."""
        return read_declaration(self.model_dump(exclude_none=True))


class Output(Port):
    type: OutputType

    def feeds(self, port: Input) -> bool:
        """Spade looks at types alone: `format` and `item_type` play no part."""
        return port.type in (self.type, "any") or port.type in _ALSO_FEEDS.get(self.type, ())

    def clashes_with(self, port: Input) -> bool:
        return self.family is not None and port.family is not None and self.family != port.family


class Manifest(_Model):
    id: Annotated[str, Field(min_length=1)]
    version: str
    kind: Annotated[BlockKind, BeforeValidator(lambda kind: kind or "standard")] = "standard"
    network: bool = False
    description: str | None = None
    entrypoint: str | None = None
    env: Annotated[tuple[str, ...], BeforeValidator(_variable_names)] = ()
    inputs: Annotated[dict[str, Input], _null_is_empty]
    outputs: Annotated[dict[str, Output], _null_is_empty]

    @cached_property
    def wired_inputs(self) -> dict[str, Input]:
        return {name: port for name, port in self.inputs.items() if port.type not in ARG_TYPES}

    @cached_property
    def parameters(self) -> dict[str, Input]:
        """The inputs that come from `args`."""
        return {name: port for name, port in self.inputs.items() if port.type in ARG_TYPES}

    @cached_property
    def path_args(self) -> dict[str, Input]:
        return {name: port for name, port in self.parameters.items() if port.syntax in get_args(PathSyntax)}

    def with_syntax_of(self, other: "Manifest") -> Self:
        """Where an arg declares no syntax, it gets that of the other's arg of the same name.

        A copy keeps cached properties, so call this before using any.
        """
        declared = {
            name: port.model_copy(update={"syntax": theirs.syntax, "fields": theirs.fields})
            for name, port in self.inputs.items()
            if port.type == "string" and port.syntax is None and (theirs := other.inputs.get(name))
        }
        return self.model_copy(update={"inputs": self.inputs | declared})

    @cached_property
    def lacks_its_port(self) -> bool:
        """Whether it is a map without an expansion, or a reduce without a collection."""
        if self.kind == "map":
            return all(port.type != "expansion" for port in self.outputs.values())
        return self.kind == "reduce" and all(port.type != "collection" for port in self.inputs.values())
