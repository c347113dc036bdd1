"""Parses a file of one JSON value, or of several, as JSON Lines is."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from spade_blocks.findings import ArgLocation, BlockError
from spade_blocks.tables.model import TableFile
from spade_blocks.tables.options import ReadOptions

_SPACE = re.compile(r"\s*")
# Many programs leave a tab or a line break in a string as it is.
_DECODER = json.JSONDecoder(strict=False)


def documents(file: TableFile, options: ReadOptions) -> Iterator[Any]:
    """JSON Lines is streamed."""
    with file.path.open("rb") as start:
        encoding = options.encoding or json.detect_encoding(start.read(4))
    with _explaining_errors(file.label, options), file.path.open(encoding=encoding) as stream:
        yield from _parse(stream)


def _parse(stream: IO[str]) -> Iterator[Any]:
    for number, line in enumerate(stream):
        try:
            yield _DECODER.decode(line)
        except json.JSONDecodeError:
            if line.strip():
                # The blank lines keep the line number of an error right.
                yield from _parse_whole("\n" * number + line + stream.read())


def _parse_whole(text: str) -> Iterator[Any]:
    end = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        document, end = _DECODER.raw_decode(text, space.end())
        yield document


@contextmanager
def _explaining_errors(label: str, options: ReadOptions) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = f"{error.msg.removesuffix(' at')} on line {error.lineno}, column {error.colno}"
        message = f"{label} is {'cut short' if is_cut else 'not valid JSON'}: {cause}"
        raise BlockError("unreadable-table", message) from error
    except UnicodeError as error:
        message = f"{label} is not in {options.encoding or 'UTF-8'}; set `encoding` of table.read, as to windows-1252"
        raise BlockError("unreadable-table", message, ArgLocation("encoding") if options.tidies else None) from error
    except ValueError as error:
        raise BlockError("unreadable-table", f"{label} has a number of thousands of digits") from error
