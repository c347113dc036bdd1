"""Files behind http:// and https://, which can only be read."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, unquote, urlsplit

import aiohttp
import fsspec

from spade_blocks.findings import BlockError
from spade_blocks.storage.resource import NOT_FOUND, Resource, ResourceInfo

# A download has no time limit while bytes keep coming.
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=30, sock_read=300)
# Last-Modified counts whole seconds, and many servers derive their ETag from it.
_TICK = timedelta(seconds=2)


class WebResource(Resource):
    def __init__(self, url: str) -> None:
        self._parts = urlsplit(url)
        # Escapes stay exactly as written, since a signature may cover them.
        self._url = quote(url.partition("#")[0], safe="%/:?@!$&'()*+,;=[]")
        self.key = unquote(self._parts.path).strip("/")
        self.names_folder = self._parts.path.endswith("/")

    @classmethod
    def at(cls, url: str) -> Self:
        try:
            return cls(url)
        except ValueError as error:
            raise BlockError("invalid-arg", f"{url} is not a valid URL: {error}") from error

    @property
    def uri(self) -> str:
        return f"{self._parts.scheme}://{self._parts.netloc.rpartition('@')[2]}{self._parts.path}"

    def stat(self) -> ResourceInfo:
        try:
            info = _system().info(self._url)
        except FileNotFoundError as error:
            raise (error.__cause__ or error) from None  # fsspec reports every failure as a missing file.
        modified, etag = None, info.get("ETag")
        with suppress(ValueError):
            modified = datetime.fromtimestamp(parsedate_to_datetime(info.get("Last-Modified", "")).timestamp(), UTC)
        is_stable = datetime.now(UTC) - modified > _TICK if modified else etag and not etag.startswith("W/")
        version = f"{etag} {info['size']} {modified}" if is_stable else None
        return ResourceInfo(self, False, info["size"], modified, etag, info.get("mimetype"), version)

    def download(self, target: Path) -> None:
        _system().get_file(self._url, str(target))

    def _cause(self, error: Exception) -> str:
        match error:
            case aiohttp.ClientResponseError(status=404 | 410):
                return NOT_FOUND
            case aiohttp.ClientResponseError(status=401 | 403):
                return f"access denied (HTTP {error.status})"
            case aiohttp.TooManyRedirects():
                return "the server redirects without end"
            case aiohttp.ClientResponseError():
                return f"the server answered {error.status} {error.message}"
            case aiohttp.ClientPayloadError():
                return "the download broke off before its end"
            case aiohttp.InvalidURL():
                return "not a valid URL"
            case aiohttp.ClientConnectorError():
                return str(error)
            case _:
                return super()._cause(error)


def _system() -> Any:
    # A session of its own, so that no call sees the cookies of an earlier one.
    options = {"trust_env": True, "timeout": _TIMEOUT, "requote_redirect_url": False}
    return fsspec.filesystem("http", encoded=True, client_kwargs=options, skip_instance_cache=True)
