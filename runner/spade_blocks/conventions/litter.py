"""What Finder, Windows, Office, Jupyter and Spark leave among people's files."""

import fnmatch
import re

_FINDER = (".DS_Store", "._*", "__MACOSX", "Icon\r")
_WINDOWS = ("Thumbs.db", "desktop.ini")
_EDITORS = ("~$*", ".~lock.*", ".ipynb_checkpoints")
_SPARK = (
    "*.crc",
    "_SUCCESS",
    "_committed_*",
    "_started_*",
    "_metadata",
    "_common_metadata",
    "_temporary",
    "*_$folder$",
)
_LITTER = re.compile("|".join(map(fnmatch.translate, (*_FINDER, *_WINDOWS, *_EDITORS, *_SPARK))), re.IGNORECASE)


def is_litter(name: str) -> bool:
    """`name` is that of one file or folder."""
    return _LITTER.match(name) is not None


def asks_for_litter(pattern: str) -> bool:
    """Whether a pattern, or the start of a name, is meant for such files, as `*.crc` and `.*` are."""
    return is_litter(pattern) or pattern.startswith((".", "_", "~"))


def without_litter(names: list[str]) -> list[str]:
    """The names of a collection. One that holds nothing but litter was asked for, and stays whole."""
    return [name for name in names if not is_litter(name)] or names
