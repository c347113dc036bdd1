"""Text, booleans, numbers, choices and delimiters. A value of another type is converted where its meaning is plain."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, ArgLocation, BlockError
from spade_blocks.wording import listed, quoted

_BOOLEANS = {
    **dict.fromkeys(["true", "yes", "y", "on", "1"], True),
    **dict.fromkeys(["false", "no", "n", "off", "0"], False),
}
_DELIMITER_NAMES = {r"\t": "\t", "tab": "\t", "comma": ",", ",": ",", "semicolon": ";", ";": ";", "pipe": "|"}


def parse_text(value: object, location: ArgLocation) -> ArgText:
    if isinstance(value, ArgText):
        return value
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BlockError("invalid-arg", f"`{location.arg}` must be text, not {quoted(value)}", location)
    return ArgText.derived(location.arg, str(value))


def parse_boolean(value: object, location: ArgLocation) -> bool:
    if (flag := _BOOLEANS.get(str(value).strip().lower())) is None:
        raise BlockError("invalid-arg", f"`{location.arg}` must be true or false, not {quoted(value)}", location)
    return flag


def parse_number(value: object, location: ArgLocation, name: str | None = None) -> Decimal:
    """The number as it was written, free of binary rounding. `name` is that of a record's field."""
    try:
        if (number := Decimal(str(value))).is_finite() and abs(float(number)) != float("inf"):
            return number
    except InvalidOperation:
        pass
    raise BlockError("invalid-arg", f"`{name or location.arg}` must be a finite number, not {quoted(value)}", location)


def parse_choice(text: ArgText, choices: Sequence[str]) -> str:
    if (keyword := text.strip().lower()) not in choices:
        message = f"`{text.location.arg}` must be one of {listed(choices)}, not {quoted(text)}"
        raise BlockError("invalid-arg", message, text.location)
    return keyword


def parse_delimiter(value: object, location: ArgLocation) -> str:
    if value == r"\t":
        fault = r'is a backslash and a t; for a tab, write "\t" in double quotes'
    elif not isinstance(value, str) or len(value) != 1 or not value.isascii() or value in '"\r\n':
        fault = f'must be one ASCII character such as "," or ";", not {quoted(value)}'
    else:
        return value
    meant = _DELIMITER_NAMES.get(str(value).strip().lower())
    fixes = (delimiter_fix(value, meant),) if meant and isinstance(value, ArgText) else ()
    raise BlockError("invalid-arg", f"`{location.arg}` {fault}", location, fixes=fixes)


def delimiter_fix(written: ArgText, delimiter: str) -> ArgFix:
    return written.fix(f"Change to `{quoted(delimiter)}`", delimiter)
