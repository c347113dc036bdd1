"""Parses an arg as its manifest declares it."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from spade_blocks.args.columns import parse_columns
from spade_blocks.args.declarations import ArgDeclaration
from spade_blocks.args.json_values import JsonNode, parse_json_list
from spade_blocks.args.paths import parse_path
from spade_blocks.args.scalars import parse_boolean, parse_choice, parse_delimiter, parse_number, parse_text
from spade_blocks.args.sql import parse_sql
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, BlockError, Finding
from spade_blocks.wording import listed, nearest, quoted

# What SQL, R and pandas call the summaries.
_OTHER_SPELLINGS = {
    **dict.fromkeys(["avg", "average"], "mean"),
    **dict.fromkeys(["sd", "stddev", "stdev"], "std"),
    **dict.fromkeys(["n", "len", "size"], "count"),
    **dict.fromkeys(["n_distinct", "nunique", "n_unique", "distinct"], "count_distinct"),
    "total": "sum",
    "minimum": "min",
    "maximum": "max",
    "variance": "var",
    "quantile": "percentile",
}


class JsonRecord(NamedTuple):
    values: dict[str, Any]
    """The declared fields that are not null. Text is parsed by its own syntax."""
    locations: dict[str, ArgLocation]
    location: ArgLocation
    unknown_keys: list[Finding]
    """A block ignores these, as Spade does."""

    def number(self, key: str) -> Decimal | None:
        """Parsed on request, since a block may ignore a field, as `p` is for all but a percentile."""
        return parse_number(self.values[key], self.locations[key], key) if key in self.values else None


def parse_arg(name: str, value: object, declaration: ArgDeclaration) -> object:
    """Absent, null and blank all mean unset, which is an error unless the arg has a default or is optional."""
    # A tab or a space is blank, and yet a delimiter.
    is_unset = value is None if declaration.syntax == "delimiter" else _is_unset(value)
    if is_unset:
        if declaration.default is None:
            if declaration.optional:
                return None
            raise missing_arg(name)
        value = declaration.default
    if not isinstance(value, str):
        return _parse(value, ArgLocation(name), declaration)
    text = ArgText.derived(name, value) if is_unset else ArgText.of(name, value)
    return _parse(text, text.location, declaration)


def missing_arg(name: str) -> BlockError:
    return BlockError("invalid-arg", f"`{name}` is required and must not be blank", ArgLocation(name))


def _parse(value: object, location: ArgLocation, declaration: ArgDeclaration) -> object:
    if declaration.type == "boolean":
        return parse_boolean(value, location)
    if declaration.type == "number":
        return parse_number(value, location)
    match declaration.syntax:
        case "read-file" | "read-folder" | "write-file" | "write-folder":
            return parse_path(parse_text(value, location))
        case "columns":
            return _columns(value, location, is_required=declaration.default is None)
        case "sql":
            return parse_sql(parse_text(value, location))
        case "json-list":
            return parse_json_list(ArgText.of(location.arg, value))
        case "json-records":
            return _records(parse_json_list(ArgText.of(location.arg, value)), location, declaration.fields)
        case "delimiter":
            return parse_delimiter(value, location)
        case "column" | "new-column" | None:
            text = parse_text(value, location)
            return parse_choice(text, declaration.choices) if declaration.choices else text


def _is_unset(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _columns(value: object, location: ArgLocation, is_required: bool) -> list[ArgText]:
    if isinstance(value, list):
        names = [name for item in value if (name := parse_text(item, location).trimmed())]
    else:
        names = parse_columns(parse_text(value, location))
    if is_required and not names:
        raise BlockError("invalid-arg", f"`{location.arg}` must name at least one column", location)
    return names


def _records(entries: list[JsonNode], location: ArgLocation, fields: Mapping[str, ArgDeclaration]) -> list[JsonRecord]:
    if not entries:
        raise BlockError("invalid-json", f"`{location.arg}` must have at least one entry", location)
    return [_record(entry, f"entry {number} of `{location.arg}`", fields) for number, entry in enumerate(entries, 1)]


def _record(entry: JsonNode, label: str, fields: Mapping[str, ArgDeclaration]) -> JsonRecord:
    if not isinstance(entry.value, dict):
        required = [key for key, field in fields.items() if not field.optional]
        raise BlockError("invalid-json", f"{label} must be an object with the keys {listed(required)}", entry.location)
    given = entry.fields()
    unknown = {key: _unknown_key(key, fields, given.keys()) for key in given if key not in fields}
    record = JsonRecord({}, {}, entry.location, list(unknown.values()))
    for key, field in fields.items():
        value, location = (given[key].value, given[key].location) if key in given else (None, entry.location)
        if field.optional and value is None:
            continue
        record.locations[key] = location
        if field.type == "number":
            record.values[key] = value
        elif isinstance(value, str) and (field.optional or value.strip()):
            record.values[key] = _choice(key, value, field) if field.choices else _parse(value, location, field)
        elif field.optional:
            raise BlockError("invalid-json", f"{quoted(key)} must be text, not {quoted(value)}", location)
        elif key not in given and (misspelt := [each for each in unknown.values() if each.fixes]):
            raise BlockError.of(misspelt[0].about(f"{label} needs text under {quoted(key)}: "))
        else:
            raise BlockError("invalid-json", f"{label} needs text under {quoted(key)}", location)
    return record


def _unknown_key(key: str, fields: Mapping[str, ArgDeclaration], given: Collection[str]) -> Finding:
    absent = [name for name in fields if name not in given]
    required = [name for name in absent if not fields[name].optional]
    # "alias" is far from "as", and yet can mean nothing else if no other text is left to give.
    left = required or [name for name in absent if fields[name].type == "string"]
    written, meant = ArgText.of("", key), nearest(key, absent) or left
    fixes = tuple(written.fix(f"Change to `{name}`", name) for name in meant)
    return Finding(
        "unknown-key", f"{quoted(key)} is not one of the keys {listed(fields)}", written.location, None, fixes
    )


def _choice(key: str, value: str, field: ArgDeclaration) -> str:
    """Unlike an arg, a field must be spelled exactly."""
    if value in field.choices:
        return value
    written, other = ArgText.of("", value), _OTHER_SPELLINGS.get(value.strip().lower())
    meant = [other] if other and other in field.choices else nearest(value, field.choices)
    fixes = tuple(written.fix(f"Change to `{choice}`", choice) for choice in meant)
    message = f"{quoted(value)} is not one of the {key}s {listed(field.choices)}"
    raise BlockError("invalid-json", message, written.location, fixes=fixes)
