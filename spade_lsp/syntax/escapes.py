"""Escapes in double quotes, as Go's yaml.v3 has them. Unlike libyaml, it takes `\\'` and refuses `\\/`."""

import json
import re

_ESCAPE = re.compile(r"\\.", re.DOTALL)


def escape(text: str) -> str:
    """The text as it is written between double quotes."""
    return "".join(each if each.isprintable() and each not in '"\\' else _escape_character(each) for each in text)


def find_escapes(written: str, character: str) -> list[int]:
    """The offset of each backslash that escapes this character."""
    return [found.start() for found in _ESCAPE.finditer(written) if found[0][1] == character]


def _escape_character(character: str) -> str:
    """YAML has no surrogates, neither in pairs as JSON writes them, nor alone as in a file name that is not UTF-8."""
    if character > "\uffff":
        return f"\\U{ord(character):08x}"
    return json.dumps("\ufffd" if "\ud800" <= character <= "\udfff" else character)[1:-1]
