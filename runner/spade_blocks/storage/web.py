"""Files behind http:// and https://, which can only be read."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self
from urllib.parse import quote, unquote, urlsplit

import aiohttp
from yarl import URL

from spade_blocks.findings import BlockError
from spade_blocks.storage.content_encoding import ACCEPTED_ENCODINGS, BROKE_OFF, decode, encodings_in
from spade_blocks.storage.local_names import local_name
from spade_blocks.storage.resource import NOT_FOUND, PARTIAL, Resource, ResourceInfo
from spade_blocks.storage.retries import TransientError, with_retries
from spade_blocks.storage.web_headers import date_of, offered_name, seconds_to_wait, unsigned_address
from spade_blocks.wording import without_credentials
from spade_platform import disk

# A download has no time limit while bytes keep coming.
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=30, sock_read=300)
# Last-Modified counts whole seconds, and many servers derive their ETag from it.
_TICK = timedelta(seconds=2)


class _TooManyRequests(TransientError):
    """The server wants a pause before any further request."""


class _WatchedResponse(aiohttp.ClientResponse):
    """Where only the connection's end marks the body's, aiohttp takes a reset for that end."""

    _end: asyncio.Future[None] | None = None

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        if connection.protocol is not None and (closed := connection.protocol.closed):
            self._end = closed
            closed.add_done_callback(lambda _: self.was_reset())  # asyncio logs an error that nobody has looked at.
        return await super().start(connection)

    def was_reset(self) -> bool:
        return bool(self._end and self._end.done() and not self._end.cancelled() and self._end.exception())


class WebResource(Resource):
    def __init__(self, url: str) -> None:
        self._parts = urlsplit(url)
        # Escapes stay exactly as written, since a signature may cover them.
        self._url = URL(quote(url.partition("#")[0], safe="%/:?@!$&'()*+,;=[]"), encoded=True)
        self.key = unquote(self._parts.path).strip("/")
        self.names_folder = self._parts.path.endswith("/")

    @classmethod
    def at(cls, url: str) -> Self:
        try:
            return cls(url)
        except ValueError as error:
            raise BlockError("invalid-arg", f"{without_credentials(url)} is not a valid URL: {error}") from error

    @property
    def uri(self) -> str:
        return f"{self._parts.scheme}://{self._parts.netloc.rpartition('@')[2]}{self._parts.path}"

    def stat(self) -> ResourceInfo:
        return with_retries(lambda: asyncio.run(self._stat()))

    def download(self, target: Path) -> Path:
        return with_retries(lambda: asyncio.run(self._download(target)))

    async def _stat(self) -> ResourceInfo:
        # Many servers refuse HEAD, or say less in answer to it.
        try:
            if (info := await self._ask("HEAD")).size is not None:
                return info
        except (_TooManyRequests, TimeoutError):
            raise
        except (OSError, aiohttp.ClientError):
            pass
        return await self._ask("GET")

    async def _ask(self, method: str) -> ResourceInfo:
        """Reads only the headers."""
        async with _request(method, self._url, "identity") as response:
            headers = response.headers
            size = response.content_length if headers.get("Content-Encoding", "") in ("", "identity") else None
        modified, etag = date_of(headers.get("Last-Modified", "")), headers.get("ETag") or None
        is_stable = datetime.now(UTC) - modified > _TICK if modified else etag and not etag.startswith("W/")
        version = f"{etag} {size} {modified}"
        # An ETag or a date tells apart only the versions of one file.
        if response.history:
            version += f" from {unsigned_address(response.url)}"
        if name := offered_name(headers.get("Content-Disposition", "")):
            version += f" as {name}"
        content_type = headers["Content-Type"].partition(";")[0] if "Content-Type" in headers else None
        return ResourceInfo(self, False, size, modified, etag, content_type, version if is_stable else None)

    async def _download(self, target: Path) -> Path:
        with TemporaryDirectory(prefix=PARTIAL, dir=target.parent, ignore_cleanup_errors=True) as scratch:
            body = Path(scratch, "body")
            async with _request("GET", self._url, ACCEPTED_ENCODINGS) as response:
                headers = response.headers
                encodings = encodings_in(",".join(headers.getall("Content-Encoding", [])))
                await _save_body(response, body)
            name = offered_name(headers.get("Content-Disposition", "")) or target.name
            if response.content_length != 0:
                decode(body, encodings, name, may_be_cut=response.content_length is None)
            disk.replace(body, saved := target.with_name(local_name(name)))
            return saved

    def _cause(self, error: Exception) -> str:
        match error:
            case aiohttp.TooManyRedirects():
                return "the server redirects without end"
            case aiohttp.RedirectClientError():
                return "the server redirects to something that is not a web address"
            case aiohttp.ClientResponseError():
                return "the server's answer is not valid HTTP"
            case aiohttp.InvalidURL():
                return "not a valid URL"
            case aiohttp.ClientConnectorError():
                return str(error)
            case _:
                return without_credentials(super()._cause(error))


@asynccontextmanager
async def _request(method: str, url: URL, accepted_encodings: str) -> AsyncIterator[aiohttp.ClientResponse]:
    # A session of its own, so that no call sees the cookies of an earlier one.
    session = aiohttp.ClientSession(
        trust_env=True,
        timeout=_TIMEOUT,
        requote_redirect_url=False,
        auto_decompress=False,
        response_class=_WatchedResponse,
    )
    try:
        async with session, session.request(method, url, headers={"Accept-Encoding": accepted_encodings}) as response:
            _check_status(response)
            yield response
    except aiohttp.ClientHttpProxyError as error:
        raise OSError(f"the proxy answered {error.status} {error.message}") from error
    except aiohttp.ClientPayloadError as error:
        raise TransientError(BROKE_OFF) from error
    except aiohttp.ClientConnectionError as error:
        # A time-out has taken long enough, and a wrong host or certificate stays wrong.
        if isinstance(error, TimeoutError) or (
            isinstance(error, aiohttp.ClientConnectorError) and not isinstance(error.os_error, ConnectionResetError)
        ):
            raise
        raise TransientError("the server dropped the connection") from error


def _check_status(response: aiohttp.ClientResponse) -> None:
    status = response.status
    answer = f"the server answered {status} {response.reason or ''}".rstrip()
    if status in (404, 410):
        raise OSError(NOT_FOUND)
    if status in (401, 403):
        raise OSError(f"access denied (HTTP {status})")
    if status == 429 or status >= 500:
        pause = seconds_to_wait(response.headers.get("Retry-After", ""))
        raise (_TooManyRequests if status == 429 or pause else TransientError)(answer, pause)
    if status >= 300 or status == 206:
        raise OSError(answer)


async def _save_body(response: aiohttp.ClientResponse, path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in response.content.iter_any():
            file.write(chunk)
    has_marked_end = response.content_length is not None or "Transfer-Encoding" in response.headers
    if not has_marked_end and isinstance(response, _WatchedResponse) and response.was_reset():
        raise TransientError(BROKE_OFF)
