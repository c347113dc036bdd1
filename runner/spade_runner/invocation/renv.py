"""Finds the R packages that a collection keeps in `renv/library`."""

import functools
import glob
import os
import shutil
import subprocess

from spade_platform.paths import slashed

# Rscript for Windows loses double quotes.
_ASK_BUILD = "with(R.version, cat('/R-', major, '.', sub('[.].*', '', minor), '/', platform, sep = ''))"


def libraries(collection: str) -> list[str]:
    """The folder itself, and then the one that renv keeps in it for each system and version of R."""
    top = f"{collection}/renv/library"
    if not os.path.isdir(top):
        return []
    nested = (path for pattern in ("R-*/*", "*/R-*/*") for path in glob.glob(f"{glob.escape(top)}/{pattern}"))
    return [top, *sorted(map(slashed, filter(os.path.isdir, nested)))]


@functools.cache
def usable_libraries(collection: str, search_path: str) -> list[str]:
    """Of several builds, only that for the R on `search_path`, since compiled packages load in no other."""
    found = libraries(collection)
    if len(found) <= 2 or not (rscript := shutil.which("Rscript", path=search_path)):
        return found
    answer = subprocess.run([rscript, "--vanilla", "-e", _ASK_BUILD], capture_output=True, check=False)
    return [found[0], *(path for path in found[1:] if path.endswith(os.fsdecode(answer.stdout)))]
