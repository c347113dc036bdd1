"""Types plain scalars as Go's yaml.v3 does, because that is what reads the file in Spade."""

import math
import re
from datetime import date


class Timestamp(str):
    """Text that yaml.v3 turns into a point in time."""

    __slots__ = ()


ScalarValue = str | int | float | bool | None

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_WORDS: dict[str, ScalarValue] = {
    **dict.fromkeys(_NULLS),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
    **dict.fromkeys([".nan", ".NaN", ".NAN"], math.nan),
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
_TRUTHS = {"true": True, "yes": True, "on": True, "y": True, "false": False, "no": False, "off": False, "n": False}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]{1,99}|0[bB][01]{1,99}|0[oO][0-7]{1,99}|[1-9][0-9]{0,19})")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,99}")
_OCTAL = re.compile(r"[-+]?0[0-7]{0,99}")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_TIME = r"(?:[01]?\d|2[0-3]):[0-5]?\d:[0-5]?\d(?:\.\d+)?"
_TIMESTAMP = re.compile(rf"(\d{{4}})-(\d\d?)-(\d\d?)(?:[Tt]{_TIME}(?:Z|[-+]\d\d:\d\d)| {_TIME})?", re.ASCII)


def typed_value(text: str) -> ScalarValue:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-.":
        return text
    if _is_timestamp(text):
        return Timestamp(text)
    digits = text.replace("_", "")
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if _INTEGER.fullmatch(digits) and -(2**63) <= (number := int(digits, 0)) < 2**64:
        return number
    if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)):
        return float(digits)
    return text


def decimal_value(text: str) -> int | float | None:
    """The number that a person means by `text`, to whom a leading zero is nothing."""
    digits = text.strip().replace("_", "")
    if _DECIMAL.fullmatch(digits):
        return int(digits)
    return float(digits) if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)) else None


def truth_value(text: str) -> bool | None:
    """The boolean that a person means by `text`."""
    return text == "1" if text in ("0", "1") else _TRUTHS.get(text.lower())


def is_null(text: str) -> bool:
    return text in _NULLS


def _is_timestamp(text: str) -> bool:
    if not (match := _TIMESTAMP.fullmatch(text)):
        return False
    try:
        date(*map(int, match.groups()))
    except ValueError:
        return False
    return True
