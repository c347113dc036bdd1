"""Finds the line in which a block's own program says what went wrong."""

import re
from pathlib import PurePath

from spade_platform.paths import slashed

_PYTHON_FRAME = re.compile(r' +(?:\| +)?File "(.+)", line (\d+)')
_LIBRARY = re.compile(r"^<|/(site|dist)-packages/|/lib/python\d|/Lib/")
_R_ERROR = re.compile(r"Error(?: in |:| at )")
_R_AFTERWORD = re.compile(r"Calls:|In addition:|Execution halted|Backtrace:|Run `rlang|\s*$")
_OTHER_ERROR = re.compile(r"(?i)(?:[\w./-]+: )?(?:error|fatal|panic)\b.*:")
_LONGEST = 300


def error_line(stderr: list[str]) -> str | None:
    """Such as `ValueError: no band 4 (classify.py, line 12)`. None if no line is clearly the error."""
    found = _of_python(stderr) or _of_r(stderr) or next(filter(_OTHER_ERROR.match, reversed(stderr)), None)
    return found and (found if len(found) <= _LONGEST else found[: _LONGEST - 1] + "…")


def _of_python(lines: list[str]) -> str | None:
    """The exception follows the last frame. Its place is the last frame that is in no library."""
    frames = [(at, found) for at, line in enumerate(lines) if (found := _PYTHON_FRAME.match(line))]
    exception = next((line for line in lines[frames[-1][0] :] if line[:1].isalpha()), None) if frames else None
    own = [found for _, found in frames if not _LIBRARY.search(slashed(found[1]))]
    return f"{exception} ({PurePath(own[-1][1]).name}, line {own[-1][2]})" if exception and own else exception


def _of_r(lines: list[str]) -> str | None:
    """R wraps a long message onto the next line, and rlang always does."""
    start = next((at for at in reversed(range(len(lines))) if _R_ERROR.match(lines[at])), None)
    if start is None:
        return None
    parts = [lines[start]]
    for line in lines[start + 1 :] if parts[0].rstrip().endswith(":") else ():
        if _R_AFTERWORD.match(line):
            break
        parts.append(line.removeprefix("! "))
    return " ".join(part.strip() for part in parts)
