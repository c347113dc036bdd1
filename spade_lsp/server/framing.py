"""LSP's base protocol: each message is a header, a blank line and a body."""

import asyncio
import re
from collections.abc import AsyncIterator

# Not from the line's start: after a wrong length, the rest of a body stands before the next header.
_CONTENT_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,18})\s*\Z", re.IGNORECASE)
_LONGEST_HEADER = 100


async def read_bodies(reader: asyncio.StreamReader) -> AsyncIterator[bytes]:
    """Until the input ends. A header without a length has an empty body."""
    length, has_header = 0, False
    while line := await _read_line(reader):
        if line.strip():
            found = _CONTENT_LENGTH.search(line)
            length, has_header = int(found[1]) if found else length, True
        elif has_header:
            yield await reader.readexactly(length)
            length, has_header = 0, False


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


async def _read_line(reader: asyncio.StreamReader) -> bytes:
    while True:
        try:
            return await reader.readuntil(b"\n")
        except asyncio.IncompleteReadError:
            return b""
        except asyncio.LimitOverrunError as overrun:
            # No header is this long, but one may be at the end.
            await reader.readexactly(max(overrun.consumed - _LONGEST_HEADER, 1))
