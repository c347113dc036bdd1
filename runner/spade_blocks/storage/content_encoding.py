"""Undoes the compression of a response. aiohttp would too, but it takes half a gzip or zstd stream for the whole."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from spade_blocks.storage.retries import TransientError
from spade_platform import disk

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED_ENCODINGS = "gzip, deflate, zstd"
BROKE_OFF = "the download broke off before its end"

_CHUNK_BYTES = 2**20
_EXTENSIONS = {".gz": "gzip", ".gzip": "gzip", ".tgz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_SIGNATURES = {"gzip": b"\x1f\x8b", "zstd": b"\x28\xb5\x2f\xfd"}
_UNSUPPORTED = ("br", "compress", "dcb", "dcz")


def encodings_in(header: str) -> list[str]:
    """In the order in which they were applied. Servers also put words here that mean nothing, such as `utf-8`."""
    words = [word.strip().removeprefix("x-") for word in header.lower().split(",")]
    if unsupported := [word for word in words if word in _UNSUPPORTED]:
        raise OSError(f"the server compressed its answer as {unsupported[0]}, which was not asked for")
    return [word for word in words if word in ("gzip", "deflate", "zstd")]


def decode(body: Path, encodings: list[str], name: str, *, may_be_cut: bool) -> None:
    """In place. `name` is what the file will be called, and `may_be_cut` says that HTTP did not mark its end."""
    own_format = _EXTENSIONS.get(Path(name).suffix.lower())
    decoded = body.with_name(f"{body.name}.decoded")
    for encoding in reversed(encodings):
        with decoded.open("wb") as file:
            file.writelines(_decoded_chunks(body, encoding))
        # Many servers announce a `.gz` file's own compression as if they had added it. Others do add a second.
        if encoding != own_format or _is_compressed(decoded, encoding):
            disk.replace(decoded, body)
    if may_be_cut and not encodings and own_format and _is_compressed(body, own_format):
        for _ in _decoded_chunks(body, own_format):
            pass


def _is_compressed(path: Path, encoding: str) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith(_SIGNATURES[encoding])


def _decoded_chunks(path: Path, encoding: str) -> Iterator[bytes]:
    if path.stat().st_size < 2:
        raise TransientError(BROKE_OFF)
    try:
        if encoding == "deflate":
            yield from _inflated_chunks(path)
            return
        with closing(gzip.GzipFile(path) if encoding == "gzip" else zstd.ZstdFile(path)) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk
    except EOFError as error:
        raise TransientError(BROKE_OFF) from error
    except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
        raise OSError(f"the server's answer is not valid {encoding}: {error}") from error


def _inflated_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        # Some servers leave out zlib's header.
        has_header = file.peek(1)[0] & 0xF == zlib.DEFLATED
        stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        while not stream.eof:
            # Deflate packs up to a thousand bytes into one.
            if not (chunk := file.read(_CHUNK_BYTES // 64)):
                raise EOFError
            yield stream.decompress(chunk)
