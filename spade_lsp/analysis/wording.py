"""How messages name things."""

from collections.abc import Collection, Iterable

_LONGEST_NAME = 80
_LONGEST_LISTING = 12


def visible(text: str) -> str:
    """Users' text on one line of bounded length, with control characters spelled out."""
    return escaped(text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…")


def escaped(text: str) -> str:
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def code(text: str) -> str:
    return f"`{visible(text)}`" if text else '`""`'


def listing(names: Iterable[str], conjunction: str = "and") -> str:
    return joined([code(name) for name in names], conjunction)


def joined(parts: list[str], conjunction: str = "and") -> str:
    if len(parts) > _LONGEST_LISTING:
        parts = [*parts[: _LONGEST_LISTING - 1], f"{len(parts) - _LONGEST_LISTING + 1} more"]
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def available(noun: str, names: Collection[str]) -> str:
    if not names:
        return f"it has no {noun}s"
    return f"its {noun}s are {listing(names)}" if len(names) > 1 else f"its only {noun} is {listing(names)}"


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    hours, minutes = divmod(int(seconds // 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min {int(seconds % 60):02} s"


def file_stem(path: str | None) -> str:
    return file_name(path or "").partition(".")[0]


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def suggestion(names: list[str]) -> str:
    return f"; did you mean {code(names[0])}?" if names else ""
