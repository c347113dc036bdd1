"""A rich console for the guarded streams: its own colours pass, and those in the text that it is given do not."""

import io
import sys
from collections.abc import Iterable
from typing import TextIO, cast

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from spade_lsp.cli.streams import GuardedStream, guard_of, without_controls


class TextConsole(Console):
    def __init__(self, *, stderr: bool = False, width: int | None = None) -> None:
        file = cast(TextIO, _StyledFile(guard_of(sys.stderr if stderr else sys.stdout)))
        super().__init__(file=file, stderr=stderr, width=width, highlight=False)

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterable[Segment]:
        for segment in super().render(renderable, options):
            is_safe = segment.control or segment.text.isprintable()
            yield segment if is_safe else Segment(without_controls(segment.text), segment.style)


class _StyledFile(io.TextIOBase):
    def __init__(self, stream: GuardedStream) -> None:
        self._stream = stream

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self._stream.encoding

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()

    def write(self, text: str) -> int:
        self._stream.write_styled(text)
        return len(text)

    def flush(self) -> None:
        self._stream.flush()
