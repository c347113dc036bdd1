"""Chooses the blocks that a new block is wired to."""

from typing import NamedTuple

from spade_lsp.analysis.formats import TABLES, KnownFormat, agree, format_of, required_format
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.catalog.manifest import Input, Manifest, Output

_READ_AS_TABLES = (*TABLES, "JSON", "GeoJSON")


class Candidate(NamedTuple):
    source: Block
    output: str
    port: Output
    format: KnownFormat | None
    is_used: bool


def candidates_among(blocks: list[Block], analysis: Analysis) -> list[Candidate]:
    return [
        Candidate(source, name, port, format_of(source, name), _is_used(source, name, analysis))
        for source in blocks
        for name, port in (source.manifest.outputs if source.manifest else {}).items()
    ]


def choose_sources(manifest: Manifest, names: list[str], candidates: list[Candidate]) -> dict[str, Candidate]:
    """From the candidates, which come nearest first, one for each of those inputs that any fits."""
    chosen: dict[str, Candidate] = {}
    for name in reversed(names):
        port = manifest.inputs[name]
        fitting = [each for each in candidates if each not in chosen.values() and _fits(each, port)]
        if fitting:
            chosen[name] = min(fitting, key=lambda each: _drawbacks(each, manifest, port))
    # Two blocks above a join keep their order, whichever was the better choice.
    alike: dict[tuple[str, str | None], list[str]] = {}
    for name in chosen:
        alike.setdefault((manifest.inputs[name].type, manifest.inputs[name].format), []).append(name)
    for group in alike.values():
        chosen.update(zip(group, sorted((chosen[name] for name in group), key=candidates.index), strict=True))
    return chosen


def _is_used(source: Block, output: str, analysis: Analysis) -> bool:
    """A reference that wires nothing yet, such as one from a half-typed block, counts for every output."""
    return any(
        output in ([wire.output for wire in user.wiring.of(reference)] or [output])
        for user, reference in analysis.mentions.get(source.key, ())
    )


def _fits(candidate: Candidate, port: Input) -> bool:
    if not candidate.port.feeds(port) or candidate.port.clashes_with(port):
        return False
    if (given := candidate.format) is None or port.family is None:
        return True
    if port.family == "table":
        return given.name in _READ_AS_TABLES
    return given.name == "GeoTIFF" if port.family == "raster" else given.name != "GeoTIFF"


def _drawbacks(candidate: Candidate, manifest: Manifest, port: Input) -> tuple[bool, ...]:
    """The worst first. A table that needs converting gets a warning, while an earlier one would be wrong in silence."""
    is_gathered = manifest.kind == "reduce" and bool(candidate.source.downstream_context)
    is_lone_file = port.type == "collection" and candidate.port.type != "collection" and not is_gathered
    given, wanted = candidate.format, required_format(manifest, port)
    return is_lone_file, candidate.is_used, bool(given and wanted and not agree(given.name, wanted))
