"""Words a path that leads nowhere, and finds the one that was meant."""

import os
import re
from pathlib import Path

from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix, Finding
from spade_blocks.wording import nearest

_MOST_NAMES = 10_000


def missing_file(written: ArgText, path: Path, is_pattern: bool = False) -> Finding:
    """For a pattern, `path` may be the folder that was to be read whole."""
    folder = path if is_pattern and written.endswith("/") else path.parent
    fixes = _fixes(written, path)
    advice = f"; did you mean `{fixes[0].text}`?" if fixes else ""
    if not folder.is_dir():
        name = re.sub(r"[^/\\]*\Z", "", written)
        message = f"the folder `{name}` is not on this machine, so its data is not checked"
        return Finding("missing-folder", message + advice, written.location, fixes=fixes)
    if is_pattern:
        message = f"no file matches `{written}`, so the collection is empty"
    else:
        message = f"there is no file `{written}`"
        advice = advice or "; a pattern needs data.read_collection" * ("*" in path.name)
    return Finding("missing-file", message + advice, written.location, fixes=fixes)


def nearest_existing(path: Path) -> Path:
    return next((each for each in (path, *path.parents) if os.path.exists(each)), path)


def _fixes(written: ArgText, path: Path) -> tuple[ArgFix, ...]:
    """Respells the first name along the path that is not there."""
    folder = nearest_existing(path)
    wrong, *rest = path.relative_to(folder).parts or ("",)
    places = list(re.finditer(rf"(?<![^/\\]){re.escape(wrong)}(?![^/\\])", written)) if wrong else []
    try:
        names = sorted(os.listdir(folder)[:_MOST_NAMES]) if places else []
    except OSError:
        return ()
    if "*" in wrong:
        names = sorted({wrong[: wrong.rindex("*") + 1] + Path(name).suffix for name in names if Path(name).suffix})
    meant = [name for name in nearest(wrong, names, cutoff=0.6) if name != wrong and name.isprintable()]
    inside = Path(*rest[:-1]) if "*" in path.name else Path(*rest)
    return tuple(
        written.part(*places[-1].span()).fix(f"Change to `{name}`", name)
        for name in meant
        if not rest or os.path.exists(folder / name / inside)
    )
