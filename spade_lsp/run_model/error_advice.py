"""What to do about the errors that newcomers to the working folder meet first."""

import re
from pathlib import PureWindowsPath

# As Python and R word it. Of a move, Python names the target last. R's devices do not say why.
_NOT_FOUND = re.compile(
    r"No such file or directory: (?:'[^']+' -> )?'([^']+)'$"
    r"|cannot open file '([^']+)': No such file"
    r"|could not open file '(outputs/[^']+)'"
)
_NOT_OF_A_COLLECTION = re.compile(r"(?:in|out)puts?[/\\]|[~/\\]|\w+:")


def error_advice(stderr: list[str]) -> str | None:
    # Python also prints the errors that were being handled.
    start = max((at for at, line in enumerate(stderr) if line.startswith("Traceback")), default=0)
    if not (found := next(filter(None, map(_NOT_FOUND.search, reversed(stderr[start:]))), None)):
        return None
    path = PureWindowsPath(written := "".join(found.groups("")))  # It takes either slash.
    if len(path.parts) == 3 and path.parts[0] == "outputs":
        return f"a block makes its own output folders, so create {path.parent.as_posix()} first"
    # Without an extension, it is more likely a program.
    if _NOT_OF_A_COLLECTION.match(written) or not path.suffix:
        return None
    return (
        f"a block starts in a working folder of its own, which has no {path.as_posix()}; "
        "find your collection's files from the path in the variable SPADE_BLOCK_MANIFEST"
    )
