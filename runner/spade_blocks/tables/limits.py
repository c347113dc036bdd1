"""Keeps a preview from reading all of a large file. A run has no limit."""

import codecs
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Self

_SMALLEST_SAMPLE = 2**15


class TooLarge(Exception):
    """Not even the columns can be told within the limit."""


@dataclass(frozen=True)
class ReadLimit:
    whole_bytes: int
    """Of what is unpacked."""
    sample_bytes: int = 0
    """How much of larger delimited text is read. Any other format must be read whole, or not at all."""
    parts: int = 0
    """Of a folder."""
    samples: list[Path] = field(default_factory=list)
    """Those that have been read in place of files."""

    def require(self, size: int) -> None:
        if size > self.whole_bytes:
            raise TooLarge

    def share(self, size: int, total: int, parts: int) -> Self:
        """For one part of a folder."""
        if parts > self.parts:
            raise TooLarge
        sample = min(self.sample_bytes, max(self.whole_bytes // parts, _SMALLEST_SAMPLE))
        return replace(self, whole_bytes=max(self.whole_bytes * size // max(total, 1), sample), sample_bytes=sample)

    def text_to_read(self, path: Path, scratch: Path) -> Path:
        """The file, or a copy of its first rows."""
        if path.stat().st_size <= self.whole_bytes:
            return path
        with path.open("rb") as stream:
            rows = _whole_rows(stream.read(self.sample_bytes))
        if not rows.strip():
            raise TooLarge
        (sample := Path(mkdtemp(dir=scratch), f"sample{path.suffix}")).write_bytes(rows)
        self.samples.append(sample)
        return sample


def _whole_rows(data: bytes) -> bytes:
    """Cut at a line end that is outside quotes."""
    by_mark = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    encoding = by_mark.get(data[:2], "latin-1")  # That keeps every byte as it is.
    text = data.decode(encoding, errors="ignore")
    line_end = "\n" if "\n" in text else "\r"
    end = last = text.rfind(line_end) + 1
    quotes = text.count('"', 0, end)
    while quotes % 2 and end:
        previous = text.rfind(line_end, 0, end - 1) + 1
        quotes, end = quotes - text.count('"', previous, end), previous
    return text[: end or last].encode(encoding)
