"""What to do about the errors that newcomers to the working folder meet first."""

import re
from pathlib import PureWindowsPath

# As Python and R word it. R's devices do not say why.
_NOT_FOUND = re.compile(
    r"No such file or directory: '(.+)'$|cannot open file '(.+)': No such file|could not open file '(outputs/.+)'"
)


def error_advice(stderr: list[str]) -> str | None:
    if not (found := next(filter(None, map(_NOT_FOUND.search, reversed(stderr))), None)):
        return None
    path = PureWindowsPath("".join(found.groups("")))  # It takes either slash.
    match path.parts:
        case ("outputs", output, _):
            return f"a block makes its own output folders, so create outputs/{output} first"
        # Without an extension, it is more likely a program.
        case (first, *_) if first not in ("inputs", "outputs") and path.suffix and not path.anchor:
            return (
                f"a block starts in a working folder of its own, which has no {path.as_posix()}; "
                "find your collection's files from the path in the variable SPADE_BLOCK_MANIFEST"
            )
    return None
