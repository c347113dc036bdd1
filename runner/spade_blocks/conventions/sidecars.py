"""What GIS programs keep beside a file: `roads.dbf` beside `roads.shp`, or `dem.tif.aux.xml` beside `dem.tif`."""

import re
from collections.abc import Sequence
from pathlib import Path

_ENDING = re.compile(r"\.(aux|aux\.xml|cpg|dbf|hdr|jgw|msk|ovr|pgw|prj|qix|qmd|sbn|sbx|shx|tfw|wld|xml)\Z", re.I)


def sidecar_ending(file: Path, main: Path) -> str | None:
    """What follows the stem of `main` in the name of `file`, if `file` is a sidecar of it."""
    if _ENDING.match(main.suffix) or not file.name.startswith(main.stem):
        return None
    ending = file.name.removeprefix(main.stem)
    return ending if _ENDING.match(ending.removeprefix(main.suffix)) else None


def sidecars_among(files: Sequence[Path]) -> list[Path]:
    owners = {name for file in files if not _ENDING.match(file.suffix) for name in (file.name, file.stem)}
    return [file for file in files if (ending := _ENDING.search(file.name)) and file.name[: ending.start()] in owners]
