"""How a block tells its user that something is wrong: one line, with no credentials in it."""

import json
import re
import sys
from collections.abc import Iterable

_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r"""(://[^\s?]*)\?[^\s'"]*[^\s'":;,.]""")


class BlockError(Exception):
    """A fault in the user's arguments or data. The message names the cause and, where there is one, the remedy."""


def warn(message: str) -> None:
    print(f"warning: {_one_safe_line(message)}", file=sys.stderr)


def explain(error: BaseException) -> str:
    if isinstance(error, BlockError):
        return _one_safe_line(str(error))
    if isinstance(error, OSError) and error.strerror:
        return _one_safe_line(f"{error.strerror}: {error.filename}" if error.filename else error.strerror)
    # Polars follows its first paragraph with a dump of the query plan.
    return _one_safe_line(str(error).partition("\n\n")[0] or type(error).__name__)


def quoted(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:79]}…"


def listed(values: Iterable[object], limit: int = 20) -> str:
    texts = [quoted(value) for value in values]
    rest = [f"and {len(texts) - limit} more"] if len(texts) > limit else []
    return ", ".join(texts[:limit] + rest) or "none"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _one_safe_line(message: str) -> str:
    return _QUERY.sub(r"\1", _USER_INFO.sub("", " ".join(message.splitlines())))
