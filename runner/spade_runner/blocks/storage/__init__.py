"""Files on disk, on the web and in object stores, behind one interface, for the blocks of `data`."""

import re
from pathlib import Path
from urllib.parse import unquote

from spade_runner.blocks.errors import BlockError
from spade_runner.blocks.storage.local import LocalPlace
from spade_runner.blocks.storage.place import Place, TreePlace

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://([^/?#]*)(.*)", re.DOTALL)


def locate(uri: str, base: Path) -> Place:
    """What is not a URL is a path, taken literally; a relative one starts at `base`."""
    if not (url := _URL.fullmatch(uri.strip())):
        return LocalPlace.at(uri, base)
    scheme, host, rest = url[1].lower(), url[2], url[3]
    if scheme == "file":
        if host not in ("", "localhost"):
            raise BlockError(f"{uri} names the host {host}; write file:///absolute/path, or just the path")
        return LocalPlace.at(unquote(rest or "/"), base)
    # fsspec takes a while to import, and most pipelines are local.
    from spade_runner.blocks.storage.remote import RemotePlace
    from spade_runner.blocks.storage.web import WebPlace

    return WebPlace(f"{scheme}://{host}{rest}") if scheme in ("http", "https") else RemotePlace.at(scheme, host, rest)


def locate_in_tree(uri: str, base: Path) -> TreePlace:
    """For a block that lists or writes."""
    if not isinstance(place := locate(uri, base), TreePlace):
        raise BlockError(f"{place} is on the web, which cannot be listed or written to; use data.read for each file")
    return place
