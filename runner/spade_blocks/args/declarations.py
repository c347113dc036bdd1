"""What a manifest says about one arg."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

ReadSyntax = Literal["read-file", "read-folder"]
WriteSyntax = Literal["write-file", "write-folder"]
PathSyntax = Literal[ReadSyntax, WriteSyntax]
ArgSyntax = Literal[PathSyntax, "column", "columns", "new-column", "sql", "json-records", "json-list", "delimiter"]

ARG_TYPES = ("string", "number", "boolean")
"""An input of any other type is wired."""


class ArgDeclaration(NamedTuple):
    type: str = "string"
    syntax: ArgSyntax | None = None
    default: object = None
    choices: tuple[str, ...] = ()
    optional: bool = False
    fields: Mapping[str, "ArgDeclaration"] = {}
    """For `json-records`, the keys of each record."""


def read_declaration(port: Mapping[str, Any]) -> ArgDeclaration:
    """From an entry of `inputs` in a bundled manifest."""
    given = {key: port[key] for key in ("type", "syntax", "default", "optional") if key in port}
    fields = {name: read_declaration(field) for name, field in port.get("fields", {}).items()}
    return ArgDeclaration(**given, choices=tuple(port.get("choices", ())), fields=fields)
