"""The format of the files on a wire, where that is certain, and the format that an input insists on."""

import re
from typing import Literal, NamedTuple

from spade_lsp.analysis.model import Block, Word
from spade_lsp.analysis.reading import word_at
from spade_lsp.catalog.manifest import Input, Manifest

FormatName = Literal["CSV", "TSV", "Parquet", "Excel", "JSON", "GeoJSON", "GeoTIFF"]

EXTENSIONS: dict[str, FormatName] = {
    ".csv": "CSV",
    ".tsv": "TSV",
    ".parquet": "Parquet",
    ".pq": "Parquet",
    ".xlsx": "Excel",
    ".json": "JSON",
    ".geojson": "GeoJSON",
    ".tif": "GeoTIFF",
    ".tiff": "GeoTIFF",
}
TEXT_TABLES: tuple[FormatName, ...] = ("CSV", "TSV")
TABLES: tuple[FormatName, ...] = (*TEXT_TABLES, "Parquet", "Excel")

_DECLARED: dict[str, FormatName] = {name.lower(): name for name in TABLES}
# The input whose files each of these hands on unchanged.
_PASSED_ON = {"base.map_files": "source", "base.reduce_collection": "items"}
_MOST_STEPS = 16
_MAY_BE_ON_THE_WEB = re.compile(r"\s*(https?://|\$\{)", re.IGNORECASE)


class KnownFormat(NamedTuple):
    name: FormatName
    origin: Block
    """The block that makes the files, or reads them."""


def format_of(source: Block, output: str) -> KnownFormat | None:
    """The steps are counted, since blocks that only hand files on may form a cycle."""
    for _ in range(_MOST_STEPS):
        if (passed := _PASSED_ON.get(source.type_name)) is None:
            return KnownFormat(name, source) if (name := _own_format(source, output)) else None
        wire = source.wiring.wires.get(passed)
        if wire is None or wire.reference.source is None or passed in source.wiring.uncertain_inputs:
            break
        source, output = wire.reference.source, wire.output
    return None


def required_format(manifest: Manifest, port: Input) -> FormatName | None:
    """None for an input that takes several. The blocks of `base` and `table` declare Parquet, and read CSV too."""
    declared = _DECLARED.get((port.format or "").lower())
    if declared is None or port.type not in ("file", "collection"):
        return None
    if declared == "Parquet" and manifest.id.startswith(("base.", "table.")):
        return None
    described = (port.description or "").lower()
    return None if any(name.lower() in described and not agree(name, declared) for name in TABLES) else declared


def agree(first: FormatName, second: FormatName) -> bool:
    """A file called `.csv` may have any delimiter, and GeoJSON is JSON."""
    return first == second or {first, second} in ({"CSV", "TSV"}, {"JSON", "GeoJSON"})


def extension_of(path: Word) -> str:
    return "." + path.text.rpartition(".")[2].lower() if "." in path.text else ""


def _own_format(source: Block, output: str) -> FormatName | None:
    if source.type_name in ("data.read", "data.read_collection"):
        uri = word_at(source.args, "uri")
        # A web server may send any file, and a collection's `uri` without a `*` is only the start of the names.
        if uri is None or _MAY_BE_ON_THE_WEB.match(uri.text):
            return None
        return EXTENSIONS.get(extension_of(uri)) if source.type_name == "data.read" or "*" in uri.text else None
    port = source.manifest.outputs.get(output) if source.manifest else None
    return _DECLARED.get(port.format.lower()) if port and port.format else None
