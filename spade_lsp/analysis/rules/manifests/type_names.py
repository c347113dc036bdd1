"""What people write for a port's type, when they think in another language."""

from collections.abc import Sequence

from spade_blocks.args.declarations import ARG_TYPES
from spade_blocks.wording import nearest

_OTHER_NAMES = {
    "string": "str text char character varchar enum date datetime url uri",
    "number": "int integer uint long float double real decimal numeric num",
    "boolean": "bool logical flag",
    "file": "path filepath filename csv tsv parquet geotiff geojson table raster vector",
    "directory": "folder dir path",
    "collection": "list array files",
    "json": "dict object mapping",
}


def types_meant(written: str, allowed: Sequence[str]) -> list[str]:
    """Likeliest first."""
    word = written.strip().lower().rstrip("0123456789")  # As in `int64`.
    meant = [name for name, others in _OTHER_NAMES.items() if word == name or word in others.split()]
    if not meant:
        return nearest(written, allowed)
    # An output cannot be a single value, but its JSON can.
    return [name for name in meant if name in allowed] or ["json"] * (meant[0] in ARG_TYPES and "json" in allowed)
