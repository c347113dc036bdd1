"""Reads the headers of a response: its dates, the file's name, and the address that it came from."""

import re
from datetime import UTC, datetime
from email.message import Message
from email.utils import collapse_rfc2231_value, parsedate_to_datetime

from yarl import URL

from spade_blocks.conventions.litter import is_litter

_LONGEST_NAME_BYTES = 255
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A parameter that marks a signed URL, and those that belong to its signature. Any other may say which file is meant.
_SIGNATURES = {
    "x-amz-signature": r"x-amz-(algorithm|credential|date|expires|security-token|signature|signedheaders)",
    "x-goog-signature": r"x-goog-(algorithm|credential|date|expires|signature|signedheaders)",
    "signature": r"signature|expires|policy|key-pair-id|awsaccesskeyid|googleaccessid|x-amz-security-token",
    "sig": r"sig|expires",
    "sig sv": r"s[et]|sk[et]|skoid|jwt",  # Azure
}


def date_of(header: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(header)
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def seconds_to_wait(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    date = date_of(retry_after)
    return max(0, (date - datetime.now(UTC)).total_seconds()) if date else 0


def offered_name(content_disposition: str) -> str | None:
    """A plain file name, or None if the header has none that can be used."""
    message = Message()
    message["Content-Disposition"] = _as_text(content_disposition)
    try:
        values = [value for key, value in message.get_params([], "Content-Disposition") if key.lower() == "filename"]
        # The value of `filename*` is a tuple, and goes first.
        names = [collapse_rfc2231_value(value) for value in sorted(values, key=lambda value: isinstance(value, str))]
    except (TypeError, ValueError):  # For parts that are numbered wrongly.
        return None
    return next(filter(None, map(_plain_name, names)), None)


def unsigned_address(url: URL) -> str:
    """Without credentials, and without a signature, which is new in each redirect to the same file."""
    keys = {key.lower() for key in url.query}
    signature = "|".join(pattern for marks, pattern in _SIGNATURES.items() if keys.issuperset(marks.split()))
    parameters = url.raw_query_string.split("&")
    kept = [each for each in parameters if not re.fullmatch(signature, each.partition("=")[0].lower())]
    return f"{url.origin()}{url.raw_path}?{'&'.join(kept if signature else parameters)}"


def _as_text(header: str) -> str:
    """aiohttp reads a header as UTF-8, and leaves the bytes of Latin-1 as surrogates."""
    raw = header.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def _plain_name(offered: str) -> str | None:
    # Later blocks pass over hidden files and litter.
    name = _CONTROL.sub("_", re.split(r"[/\\]", offered)[-1]).strip().lstrip(". ")
    return name if 0 < len(name.encode()) <= _LONGEST_NAME_BYTES and not is_litter(name) else None
