"""Gives a text file as UTF-8, which is all that Polars reads."""

import codecs
import re
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp

from spade_blocks.args.text import location_of
from spade_blocks.findings import BlockError, Finding, setting
from spade_blocks.tables.model import TableFile
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import quoted

_OF_SPREADSHEETS = (
    *("utf-8", "utf-8-sig", "utf-16"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "big5hkscs"),
)
_SAMPLE_LINES = 200


def decode(file: TableFile, options: ReadOptions) -> tuple[TableFile, list[Finding]]:
    sample = b"" if options.encoding else _sample(file.path)
    encoding = options.encoding or (_detect(sample) if sample else "utf-8")
    if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        return file, []
    copy = Path(mkdtemp(dir=file.scratch), file.path.name)
    try:
        with file.path.open(encoding=encoding, newline="") as old, copy.open("w", encoding="utf-8", newline="") as new:
            shutil.copyfileobj(old, new)
    except UnicodeError as error:
        raise encoding_error(file.label, encoding, options) from error
    return file._replace(path=copy), [] if options.encoding else [_assumption(file.label, encoding, sample, options)]


def encoding_error(label: str, encoding: str, options: ReadOptions) -> BlockError:
    message = (
        f"{label} is not {encoding} text throughout; {options.remedy('encoding')}, as to windows-1252 or utf-16-le"
    )
    return BlockError("unreadable-table", message, location_of(options.encoding or ""))


def _detect(sample: bytes) -> str:
    import chardet  # It takes longer to load than most files take to read.

    return chardet.detect(sample, include_encodings=_OF_SPREADSHEETS, compat_names=False)["encoding"] or "utf-8"


def _sample(path: Path) -> bytes:
    """The first fields that are not ASCII. The others read alike in every encoding, and would drown these."""
    fields = (field for line in islice(_non_ascii_lines(path), _SAMPLE_LINES) for field in re.split(b"[,;\t]", line))
    return b" ".join(dict.fromkeys(field for field in fields if not field.isascii()))


def _non_ascii_lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        while chunk := stream.read(2**16) + stream.readline():
            if not chunk.isascii():
                yield from (line for line in chunk.splitlines() if not line.isascii())


def _assumption(label: str, encoding: str, sample: bytes, options: ReadOptions) -> Finding:
    name = encoding.replace("cp125", "windows-125")
    message = f"{label} is not UTF-8, and was read as {name}"
    if encoding != "utf-16":
        example = quoted(sample.decode(encoding, "replace")[:40].strip('"'))
        message += f", which gives {example}; if that is wrong, {options.remedy('encoding')}"
    return Finding("assumed-encoding", message, fixes=(setting("encoding", name),))
