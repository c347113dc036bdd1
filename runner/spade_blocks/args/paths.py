"""A path to read or to write: `data/a.csv`, `~/a.csv`, `file:///srv/a.csv` or `s3://bucket/a.csv`."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://([^/?#]*)(.*)", re.DOTALL)
# Windows' forms count everywhere, since a pipeline may be checked on another system than it runs on.
_ROOT = re.compile(r"(?:[A-Za-z]:)?[/\\]")


class LocalPath(NamedTuple):
    text: ArgText
    path: str

    @property
    def is_relative(self) -> bool:
        """Whether it starts at the pipeline's folder or at `~`."""
        return not _ROOT.match(self.path)


class Url(NamedTuple):
    text: ArgText
    scheme: str
    host: str
    rest: str
    """The path and the query, with their escapes."""

    @property
    def is_on_the_web(self) -> bool:
        return self.scheme in ("http", "https")


PathArg = LocalPath | Url


def parse_path(text: ArgText) -> PathArg:
    """What is not a URL is a path, taken literally."""
    if not (url := _URL.fullmatch(text.strip())):
        return LocalPath(text, str(text))
    scheme, host, rest = url[1].lower(), url[2], url[3]
    if scheme != "file":
        return Url(text, scheme, host, rest)
    if re.fullmatch("[A-Za-z]:", host):  # As people type it: file://C:/data.
        host, rest = "", f"/{host}{rest}"
    if host not in ("", "localhost"):
        message = f"{text} names the host {host}; write file:///absolute/path, or just the path"
        raise BlockError("invalid-arg", message, text.location)
    return LocalPath(text, re.sub("^/(?=[A-Za-z]:/)", "", unquote(rest or "/")))


def is_relative_path(arg: str, value: str) -> bool:
    """One that begins with `${` may be anything."""
    if value.startswith("${"):
        return False
    try:
        parsed = parse_path(ArgText.written(arg, value))
    except BlockError:
        return False
    return isinstance(parsed, LocalPath) and parsed.is_relative and bool(value.strip())


def is_url(value: str) -> bool:
    return _URL.match(value.lstrip()) is not None


def is_remote_url(value: str) -> bool:
    return is_url(value) and not value.lstrip().lower().startswith("file:")


def require_file_system(path: PathArg) -> None:
    """For a block that lists or writes."""
    if isinstance(path, Url) and path.is_on_the_web:
        url = f"{path.scheme}://{path.host}{path.rest}"
        message = f"{url} is on the web, which cannot be listed or written to; use data.read for each file"
        raise BlockError("invalid-arg", message, path.text.location)
