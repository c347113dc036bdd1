"""Faults that the user can mend, and their wording."""

import os


class RunError(Exception):
    """Its text is the whole message."""


def describe(error: BaseException) -> str:
    if isinstance(error, RunError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{cause}: {os.fsdecode(error.filename)}" if isinstance(error.filename, str | bytes) else cause
    return f"internal error: {type(error).__name__}: {error}"


def encodable(text: str) -> str:
    """File names and YAML escapes can hold surrogates, which UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
