"""Block ids: short codes and UUIDs."""

import re
import unicodedata
from collections.abc import Container

NIL = "0" * 32
"""The key that Spade gives a block without an id."""

SHORT_CODE = re.compile(r"@[A-Za-z_][A-Za-z0-9_]*")
_DASHED = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_UUID = re.compile(rf"(?:urn:uuid:)?({_DASHED})|{{({_DASHED})}}|([0-9a-f]{{32}})", re.IGNORECASE | re.ASCII)


def is_short_code(text: str) -> bool:
    return SHORT_CODE.fullmatch(text) is not None


def uuid_key(text: str) -> str | None:
    """The 32 digits that every spelling of a UUID shares; None for what is not one."""
    match = _UUID.fullmatch(text)
    return match[match.lastindex or 0].replace("-", "").lower() if match else None


def is_valid(text: str) -> bool:
    return is_short_code(text) or uuid_key(text) is not None


def key_of(text: str, bindings: dict[str, str]) -> str:
    """Two ids name one block exactly when their keys are equal."""
    return bindings.get(text, text) if text.startswith("@") else uuid_key(text) or text


def fresh_code(hint: str, taken: Container[str]) -> str:
    """A short code that resembles `hint`, and differs by more than case from `taken`, which are in lower case."""
    letters = unicodedata.normalize("NFKD", hint.replace("ß", "ss"))
    unaccented = "".join(each for each in letters if not unicodedata.combining(each))
    stem = re.sub(r"[^A-Za-z0-9_]+", "_", unaccented).strip("_")[:60] or "block"
    code = stem = f"@_{stem}" if stem[0].isdigit() else f"@{stem}"
    number = 1
    while code.lower() in taken:
        number += 1
        code = f"{stem}_{number}"
    return code


def code_for_type(name: str | None, taken: Container[str]) -> str:
    return fresh_code((name or "").rpartition(".")[2], taken)
