"""A block's arguments. A value of the wrong type is converted where its meaning is plain, and refused elsewhere."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation

from spade_runner.blocks.errors import BlockError, listed, quoted

_BOOLEANS = {
    **dict.fromkeys(["true", "yes", "y", "on", "1"], True),
    **dict.fromkeys(["false", "no", "n", "off", "0"], False),
}


class Arguments:
    """Absent, null and blank all mean unset, which is an error unless the reader is given a default."""

    def __init__(self, values: Mapping[str, object]) -> None:
        self._values = values

    def text(self, name: str, default: str | None = None) -> str:
        return _as_text(name, self._value(name, default))

    def choice(self, name: str, choices: Sequence[str]) -> str:
        """The first choice is the default."""
        text = self.text(name, choices[0])
        if (keyword := text.strip().lower()) not in choices:
            raise BlockError(f"`{name}` must be one of {listed(choices)}, not {quoted(text)}")
        return keyword

    def flag(self, name: str, default: bool) -> bool:
        value = self._value(name, default)
        if (flag := _BOOLEANS.get(str(value).strip().lower())) is None:
            raise BlockError(f"`{name}` must be true or false, not {quoted(value)}")
        return flag

    def number(self, name: str, default: int | None = None) -> Decimal:
        return as_number(name, self._value(name, default))

    def names(self, name: str, *, required: bool = True) -> list[str]:
        value = self._value(name, None if required else "")
        pieces = value if isinstance(value, list) else _as_text(name, value).split(",")
        names = [text for piece in pieces if (text := _as_text(name, piece).strip())]
        if required and not names:
            raise BlockError(f"`{name}` must name at least one column")
        return names

    def json_list(self, name: str) -> list[object]:
        value = self._value(name, None)
        if isinstance(value, str):
            try:
                value = json.loads(value)
            except json.JSONDecodeError as error:
                raise BlockError(f"`{name}` is not valid JSON: {error}") from error
        if not isinstance(value, list):
            raise BlockError(f"`{name}` must be a JSON list in square brackets, not {quoted(value)}")
        return value

    def records(self, name: str, keys: Sequence[str]) -> list[dict[str, object]]:
        """A non-empty JSON list of objects, each of which has text under all of `keys`."""
        records = []
        for position, entry in enumerate(self.json_list(name), 1):
            if not isinstance(entry, dict):
                raise BlockError(f"entry {position} of `{name}` must be an object with the keys {listed(keys)}")
            for key in keys:
                if not isinstance(entry.get(key), str) or not entry[key].strip():
                    raise BlockError(f"entry {position} of `{name}` needs text under {quoted(key)}")
            records.append(entry)
        if not records:
            raise BlockError(f"`{name}` must have at least one entry")
        return records

    def delimiter(self) -> str:
        # A tab or a space is blank, and yet a value.
        value = self._values.get("delimiter")
        if value is None:
            return ","
        if value == r"\t":
            raise BlockError(r'`delimiter` is a backslash and a t; for a tab, write "\t" in double quotes')
        if not isinstance(value, str) or len(value) != 1 or not value.isascii() or value in '"\r\n':
            raise BlockError(f'`delimiter` must be one ASCII character such as "," or ";", not {quoted(value)}')
        return value

    def _value(self, name: str, default: object) -> object:
        value = self._values.get(name)
        if value is not None and not (isinstance(value, str) and not value.strip()):
            return value
        if default is None:
            raise BlockError(f"`{name}` is required and must not be blank")
        return default


def as_number(name: str, value: object) -> Decimal:
    """The number as it was written, free of binary rounding."""
    try:
        if (number := Decimal(str(value))).is_finite() and abs(float(number)) != float("inf"):
            return number
    except InvalidOperation:
        pass
    raise BlockError(f"`{name}` must be a finite number, not {quoted(value)}")


def require_distinct(names: Iterable[str], where: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise BlockError(f"{listed(repeated)} may appear only once in {where}")


def _as_text(name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BlockError(f"`{name}` must be text, not {quoted(value)}")
    return str(value)
