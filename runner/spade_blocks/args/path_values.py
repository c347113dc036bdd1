"""How a placeholder's value is written into a path or a URL, so that it cannot leave its folder."""

import re
from urllib.parse import quote

from spade_blocks.args.paths import is_url
from spade_blocks.args.placeholders import Placeholder, as_text
from spade_blocks.findings import BlockError
from spade_blocks.wording import quoted

# Windows' rules count everywhere, so that a pipeline writes the same names on every system.
_UNSAFE_IN_NAME = re.compile(
    r'[\x00-\x1f\x7f/\\:*?"<>|]|%(?=[0-9A-Fa-f]{2})|\A~|\A\.(?=\.*\Z)|[. ]\Z'
    r"|\A(?=(?i:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\.|\Z))."
)
_GOES_UP = re.compile(r"(?:\A|[/\\])\.+ *(?:[/\\]|\Z)")
_STARTS_ELSEWHERE = re.compile(r"[/\\~]|[A-Za-z][A-Za-z0-9+.-]*:|\Z")


def path_part(placeholder: Placeholder, value: object, before: str, after: str, is_written: bool) -> str:
    """`before` and `after` are the rest of the path."""
    if isinstance(value, list | dict):
        raise BlockError("invalid-arg", f"`{placeholder}` is {quoted(value)}, but a path takes one value")
    text, is_first = as_text(value), not before.strip()
    if placeholder.scope == "params" and is_first and text and after.startswith(("/", "\\")):
        return text  # The folder itself, which whoever runs the pipeline may choose.
    if is_url(before) and "?" in before:
        return quote(text, safe="")
    if placeholder.scope == "item" and is_written:
        text = file_name(text)
    elif _GOES_UP.search(text) or (is_first and _STARTS_ELSEWHERE.match(text)):
        message = f"`{placeholder}` is {quoted(text)}, which would lead out of its folder"
        raise BlockError("invalid-arg", f"{message}; to give a whole path, let it be the whole arg")
    return quote(text, safe="/:") if is_url(before) else text


def file_name(text: str) -> str:
    """One name that every system accepts, with percent escapes as in a `year=2024/` folder."""
    return percent_escaped(_UNSAFE_IN_NAME, text) or "(blank)"


def percent_escaped(characters: re.Pattern[str], text: str) -> str:
    return characters.sub(lambda found: f"%{ord(found[0]):02X}", text)
