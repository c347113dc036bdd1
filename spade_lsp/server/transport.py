"""Carries the protocol on stdio."""

import asyncio
import os
import threading
from contextlib import closing, suppress

from spade_lsp.server import debug_log
from spade_lsp.server.core import Server
from spade_lsp.server.framing import read_bodies
from spade_platform.streams import take_stdio


def serve_stdio(server: Server) -> int:
    incoming, outgoing = take_stdio()
    debug_log.start_logging()
    debug_log.set_verbose(server.is_debugging)
    server.protocol.set_writer(_Writer(outgoing))
    try:
        asyncio.run(_serve(server, incoming))
    except SystemExit as request:
        return int(request.code or 0)
    return 0


async def _serve(server: Server, incoming: int) -> None:
    # pygls's own reader yields after each message. This one hands over all that has arrived, so that a burst of edits
    # is checked once.
    reader = asyncio.StreamReader()
    _feed(reader, incoming, asyncio.get_running_loop())
    with closing(server), suppress(asyncio.IncompleteReadError):
        async for body in read_bodies(reader):
            server.receive(body)


def _feed(reader: asyncio.StreamReader, incoming: int, loop: asyncio.AbstractEventLoop) -> None:
    """A thread adds a fifth to the time of a keystroke, so it serves only where the loop cannot watch the input."""

    def when_ready() -> None:
        if data := _read(incoming):
            reader.feed_data(data)
        else:
            loop.remove_reader(incoming)
            reader.feed_eof()

    def in_thread() -> None:
        with suppress(RuntimeError):  # The loop has ended.
            while data := _read(incoming):
                loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    try:
        loop.add_reader(incoming, when_ready)
    except (NotImplementedError, PermissionError):  # On Windows, or from a file.
        threading.Thread(target=in_thread, daemon=True).start()


def _read(incoming: int) -> bytes:
    try:
        return os.read(incoming, 2**16)
    except OSError:
        return b""


class _Writer:
    """Once the client has gone there is nobody to tell; the end of input then stops the server."""

    def __init__(self, outgoing: int) -> None:
        self._outgoing = outgoing

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        with suppress(OSError):
            while rest:
                rest = rest[os.write(self._outgoing, rest) :]

    def close(self) -> None:
        self._outgoing = -1
