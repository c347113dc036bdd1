"""Why no block type has a name: it is misspelt, or it is Spade's and not installed."""

from typing import NamedTuple

from spade_blocks.wording import nearest
from spade_lsp.analysis.wording import code, joined, suggestion
from spade_lsp.catalog.catalog import Catalog

# Spade's `base` and `data` hold these besides the blocks that we bundle.
_NOT_BUNDLED = (
    "base.bundle",
    "base.map_values",
    "data.census_acs",
    "data.census_tiger",
    "data.fia",
    "data.naturalearth_raster",
    "data.naturalearth_vector",
    "data.nhd",
    "data.nlcd",
    "data.osm_extract_pbf",
    "data.osm_extract_shp",
    "data.prism",
    "data.ssurgo",
    "data.usgs_3dep",
)
_OTHER_COLLECTIONS = ("fiadb", "gdal", "sae", "stats")
_VERY_ALIKE = 0.85


class UnknownType(NamedTuple):
    message: str
    meant: list[str]
    """The names that it may be a typo for, likeliest first."""


def explain_unknown_type(name: str, catalog: Catalog, says_where: bool = True) -> UnknownType:
    places = f"; looked in {joined(catalog.searched)}" if says_where and catalog.searched else ""
    collection = name.partition(".")[0]
    if name in _NOT_BUNDLED:
        needs = _what_it_needs(collection, catalog)
        return UnknownType(f"{code(name)} is one of Spade's own blocks, and is not bundled: it {needs}{places}", [])
    if (
        collection in _OTHER_COLLECTIONS
        and not _has_collection(collection, catalog)
        and not nearest(name, catalog.visible, cutoff=_VERY_ALIKE)
    ):
        return UnknownType(f"{code(name)} is not bundled: it {_what_it_needs(collection, catalog)}{places}", [])
    meant = _nearest_types(name, catalog)
    advice = suggestion(meant)
    if meant and meant[0] not in catalog.visible:
        advice = f"{advice.removesuffix('?')}, which {_what_it_needs(meant[0].partition('.')[0], catalog)}?"
    return UnknownType(f"no block type is named {code(name)}{places}{advice}", meant)


def _what_it_needs(collection: str, catalog: Catalog) -> str:
    if _has_collection(collection, catalog, "installed"):
        return f"needs a newer release of Spade's {code(collection)} collection than is installed"
    return f"needs Spade's {code(collection)} collection installed"


def _has_collection(collection: str, catalog: Catalog, provenance: str | None = None) -> bool:
    found = (each for name, each in catalog.visible.items() if name.startswith(f"{collection}."))
    return any(provenance in (None, each.provenance) for each in found)


def _nearest_types(name: str, catalog: Catalog) -> list[str]:
    """One that cannot be used yet is named only if it is much like what was written."""
    stem, absent = name.rpartition(".")[2], [each for each in _NOT_BUNDLED if each not in catalog.visible]
    same_stem = [known for known in (*catalog.visible, *absent) if known.rpartition(".")[2] == stem]
    alike = [each for each in absent if nearest(stem, [each.partition(".")[2]], cutoff=0.6)]
    return same_stem[:3] or nearest(name, [*catalog.visible, *alike])
