"""Guards stdout and stderr. What is printed arrives as plain text, and a write that fails raises nothing.

Colours go through `console.TextConsole` or `print_styled`, and JSON through `print_json`.
"""

import io
import os
import re
import sys
from collections.abc import Callable
from typing import TextIO

from spade_platform.streams import fill_closed_streams, prepare_for_text, why_unwritable

# All but the newline and the tab.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# GitHub Actions obeys the first at the start of a line. It, Azure Pipelines and TeamCity obey the second anywhere.
_CI_COMMAND = re.compile(r"(?m)^(?:[^\S\n]|\x1b\[[0-9;]*m)*::|##(?i:vso|teamcity)?\[")
_STAND_INS = {"─": "-", "…": "..."}


class GuardedStream(io.TextIOBase):
    def __init__(self, stream: TextIO, is_closed: bool = False) -> None:
        if isinstance(stream, io.TextIOWrapper):
            prepare_for_text(stream)
            stream.reconfigure(errors="backslashreplace")
        self._stream, self._is_closed = stream, is_closed
        self._stand_ins = {ord(sign): text for sign, text in _STAND_INS.items() if not self._can_encode(sign)}
        self._line = ""
        self.failure: str | None = None
        """Why something could not be written."""
        self.on_failure: Callable[[], object] = lambda: None

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self._stream.encoding

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        self.write_styled(without_controls(text))
        return len(text)

    def write_styled(self, text: str) -> None:
        """The escapes in `text` must be ours."""
        # A command may come in several writes, so it is its last character that is spelled out.
        whole = _CI_COMMAND.sub(_defused, self._line + text.translate(self._stand_ins))
        self.write_verbatim(whole[len(self._line) :])

    def write_verbatim(self, text: str) -> None:
        self._line = (self._line + text).rpartition("\n")[2].rpartition("\r")[2]
        try:
            self._stream.write(text)
        except OSError as error:
            self._fail(why_unwritable(error))
        if self._is_closed and text:
            self._fail("it is closed")

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._fail(why_unwritable(error))

    def close(self) -> None:
        """The stream stays its owner's."""

    def _fail(self, cause: str) -> None:
        if self.failure is None:
            self.failure = cause
            # Python flushes once more on its way out.
            with open(os.devnull, "wb") as nothing:
                os.dup2(nothing.fileno(), self.fileno())
            self.on_failure()

    def _can_encode(self, sign: str) -> bool:
        return bool(sign.encode(self.encoding or "utf-8", "ignore"))


def guard_streams() -> tuple[GuardedStream, GuardedStream]:
    """Replaces `sys.stdout` and `sys.stderr` for the rest of the process."""
    fill_closed_streams()
    # Newer Pythons colour help and tracebacks, and those escapes would be spelled out.
    os.environ["PYTHON_COLORS"] = "0"
    stdout, stderr = _guard(sys.stdout, 1), _guard(sys.stderr, 2)
    if sys.stdout is None:
        stdout.failure = "it is closed"
    sys.stdout, sys.stderr = stdout, stderr
    return stdout, stderr


def guard_of(stream: TextIO) -> GuardedStream:
    # While rich shows a live display, it stands in for the streams.
    found = getattr(stream, "rich_proxied_file", stream)
    return found if isinstance(found, GuardedStream) else GuardedStream(found)


def when_stdout_fails(callback: Callable[[], object]) -> None:
    """For a command that should not go on unseen. `main` reports the failure."""
    stdout = guard_of(sys.stdout)
    stdout.on_failure = callback
    if stdout.failure:
        callback()


def print_styled(text: str, stream: TextIO) -> None:
    """For text with colours of ours, in which all that came from outside is already escaped."""
    guard_of(stream).write_styled(f"{text}\n")


def print_json(document: str) -> None:
    """In ASCII, with JSON's own escapes for what a terminal or a CI service would act on, so nothing is lost."""
    stdout = guard_of(sys.stdout)
    stdout.write_verbatim(re.sub("[^\x00-\x7e]|#(?=#)", _json_escape, document) + "\n")
    stdout.flush()


def print_annotations(lines: list[str]) -> None:
    """For the commands that we do mean GitHub Actions to obey."""
    for line in lines:
        command = _CI_COMMAND.sub(_defused, without_controls(line.removeprefix("::")))
        guard_of(sys.stdout).write_verbatim(f"::{command}\n")


def without_controls(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _guard(stream: TextIO | None, descriptor: int) -> GuardedStream:
    if stream is None:
        return GuardedStream(os.fdopen(descriptor, "w", closefd=False), is_closed=True)
    return guard_of(stream)


def _defused(command: re.Match[str]) -> str:
    return f"{command[0][:-1]}\\x{ord(command[0][-1]):02x}"


def _json_escape(found: re.Match[str]) -> str:
    units = found[0].encode("utf-16-be", "surrogatepass")
    return "".join(f"\\u{units[at : at + 2].hex()}" for at in range(0, len(units), 2))
