"""JSON in a string, with the location of each value. The standard library judges the syntax and decodes."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from spade_blocks.args.json_fixes import json_fixes
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgLocation, BlockError
from spade_blocks.wording import quoted

_DECODER = json.JSONDecoder()
_NEXT_MEMBER = re.compile(r"[^\s,:]")
# What decodes to one character: a surrogate pair, another escape, or the character itself.
_CHARACTER = re.compile(r"(?is)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class JsonNode(NamedTuple):
    value: object
    """Text is an `ArgText`."""
    source: ArgText

    @property
    def location(self) -> ArgLocation:
        return self.source.location

    def fields(self) -> dict[str, "JsonNode"]:
        """Of an object. Each key is an `ArgText`."""
        members = list(_members(self.source))
        keys = (key.value for key in members[::2] if isinstance(key.value, ArgText))
        return dict(zip(keys, members[1::2], strict=True))


def parse_json_list(text: ArgText) -> list[JsonNode]:
    name = f"`{text.location.arg}`"
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        position, fixes = min(error.pos, len(text.rstrip()) - 1), json_fixes(text, error.pos)
        at_fault = fixes[0].location if fixes and not fixes[0].text else text.part(position, position + 1).location
        # Its line and column count within the arg, and would be taken for those of the pipeline.
        raise BlockError("invalid-json", f"{name} is not valid JSON: {_cause(error)}", at_fault, None, fixes) from error
    except (RecursionError, ValueError) as error:
        message = f"{name} is nested too deeply, or has too long a number"
        raise BlockError("invalid-json", message, text.location) from error
    if not isinstance(value, list):
        message = f"{name} must be a JSON list in square brackets, not {quoted(value)}"
        raise BlockError("invalid-json", message, text.trimmed().location, fixes=json_fixes(text, 0))
    return list(_members(text.trimmed()))


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :].strip()
    return f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at {quoted(rest[:20]) if rest else 'its end'}"


def _members(source: ArgText) -> Iterator[JsonNode]:
    """Of a valid array or object. An object's keys and values alternate."""
    end = 1
    while (found := _NEXT_MEMBER.search(source, end)) and found[0] not in "]}":
        value, end = _DECODER.raw_decode(source, found.start())
        member = source.part(found.start(), end)
        yield JsonNode(_located_string(member) if isinstance(value, str) else value, member)


def string_contents(inside: ArgText) -> ArgText | None:
    """Decodes what stands between the quotes of a string. None if it has a broken escape."""
    if "\\" not in inside:
        return inside.json_string(inside, range(len(inside) + 1))
    try:
        value = json.loads(f'"{inside}"', strict=False)
    except json.JSONDecodeError:
        return None
    starts = [character.start() for character in _CHARACTER.finditer(inside)]
    return None if _LONE_SURROGATE.search(value) else inside.json_string(value, [*starts, len(inside)])


def _located_string(source: ArgText) -> ArgText:
    if (contents := string_contents(source.part(1, len(source) - 1))) is None:
        message = f"`{source.location.arg}` has a \\u escape that is only half of a character"
        raise BlockError("invalid-json", message, source.location)
    return contents
