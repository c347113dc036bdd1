"""How a finding's message shows values and the errors of libraries."""

import json
import re
from collections.abc import Iterable

from spade_platform.errors import describe_os_error

_USER_INFO = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r"""(://[^\s?]*)\?[^\s'"]*[^\s'":;,.]""")


def without_credentials(text: str) -> str:
    """Removes the user, the password and the query from each URL."""
    return _QUERY.sub(r"\1", _USER_INFO.sub("", text))


def cause_of(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return describe_os_error(error)
    # Polars follows its first paragraph with a dump of the query plan.
    return str(error).partition("\n\n")[0] or type(error).__name__


def quoted(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:79]}…"


def listed(values: Iterable[object], limit: int = 20) -> str:
    texts = [quoted(value) for value in values]
    rest = [f"and {len(texts) - limit} more"] if len(texts) > limit else []
    return ", ".join(texts[:limit] + rest) or "none"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(word: str, names: Iterable[str], limit: int = 3, cutoff: float = 0.5) -> list[str]:
    """The names that `word` could be a typo for, likeliest first. `cutoff` is the share that must be alike."""
    # Imported here because a clean file never needs it, and it would add a tenth to the server's start.
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    matches = process.extract(
        word[:80], list(names), scorer=OSA.normalized_similarity, processor=str.lower, limit=limit
    )
    return [name for name, score, _ in matches if score >= max(cutoff, matches[0][1] - 0.15)]
