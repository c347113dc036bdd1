"""Reads the values of a run's options, as the command line and the editors spell them. A fault is a `ValueError`."""

import re

_DURATION = re.compile(r"(\d+\.?\d*|\.\d+) *(s|sec|m|min|h|d)?", re.IGNORECASE)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def parse_size(text: str) -> int:
    from pydantic import ByteSize, TypeAdapter, ValidationError  # Slow to import, and most runs name no size.

    try:
        if re.fullmatch(r"[\d.]+ *[A-Za-z]*", text.strip()):
            return int(TypeAdapter(ByteSize).validate_python(re.sub(r"(?i)([kmgt]i?)$", r"\1B", text.strip())))
    except ValidationError:
        pass
    raise ValueError(f"{text} is not a size, such as 10MB, 2GB or 0")


def parse_timeout(text: str) -> tuple[str | None, float]:
    """The block, if it names one, and the seconds."""
    block, _, duration = text.rpartition("=")
    if not (found := _DURATION.fullmatch(duration.strip())) or not float(found[1]):
        raise ValueError(f"{text} is not a time limit, such as 90s, 10m, 2h or @classify=10m")
    return block.strip() or None, float(found[1]) * _SECONDS[(found[2] or "s")[0].lower()]


def parse_variable(text: str) -> tuple[str, str | None]:
    name, equals, value = text.partition("=")
    if not name:
        raise ValueError(f"{text} is not NAME or NAME=VALUE")
    return name, value if equals else None
