"""Follows a column through the graph: back to where it is made, and on to every use."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_lsp.analysis.arg_values import arg_span
from spade_lsp.analysis.model import Analysis
from spade_lsp.ide.columns.resolution import ColumnUse, column_uses, input_tables, origins_of, output_tables
from spade_lsp.ide.navigation import Location
from spade_lsp.snapshot.facts import ColumnOrigin
from spade_lsp.syntax.nodes import Span
from spade_lsp.syntax.source import Source


class ColumnReferences(NamedTuple):
    origins: list[ColumnOrigin]
    uses: list[ColumnUse]


def column_definitions(analysis: Analysis, use: ColumnUse) -> list[Location]:
    return [place for origin in origins_of(analysis, use) for place in origin_locations(analysis, origin)]


def origin_locations(analysis: Analysis, origin: ColumnOrigin) -> Iterator[Location]:
    """The header of a text file, or else the arg or block that makes the column."""
    source = analysis.document.source
    if origin.header:
        yield Location(Source(origin.header.text, origin.path), Span(origin.header.start, origin.header.end))
    elif block := analysis.find(origin.block):
        renamed = input_tables(analysis, block).get(origin.port or "")
        if renamed and (column := renamed.table.columns.get(origin.made_from[0])):
            yield from (place for each in column.origins for place in origin_locations(analysis, each))
        else:
            yield Location(source, arg_span(block, origin.location, source, origin.name))


def column_references(analysis: Analysis, use: ColumnUse) -> ColumnReferences:
    """Of all that are one column with it: those that a join or a stack merges, and those that replace each other."""
    found = {origin.key: origin for origin in origins_of(analysis, use)}
    groups, count = list(_merged_origins(analysis)), 0
    while count < len(found):
        count = len(found)
        for group in groups:
            if any(origin.key in found for origin in group):
                found |= {origin.key: origin for origin in group if origin.key not in found}
    origins = dict.fromkeys([*found.values(), *(each for group in groups for each in group if each.key in found)])
    return ColumnReferences(list(origins), uses_of(analysis, set(found)))


def uses_of(analysis: Analysis, keys: set[tuple[str, str]]) -> list[ColumnUse]:
    names = {name for _, name in keys}
    uses = (use for block in analysis.blocks for use in column_uses(block) if use.mention.name in names)
    return [use for use in uses if any(origin.key in keys for origin in origins_of(analysis, use))]


def _merged_origins(analysis: Analysis) -> Iterator[tuple[ColumnOrigin, ...]]:
    for block in analysis.order:
        inputs = input_tables(analysis, block).values()
        for column in (column for each in output_tables(analysis, block) for column in each.table.columns.values()):
            if any(origin.replaces and origin.block == block.label for origin in column.origins):
                replaced = (each.table.columns[column.name] for each in inputs if column.name in each.table.columns)
                yield (*column.origins, *(origin for each in replaced for origin in each.origins))
            elif len(column.origins) > 1:
                yield column.origins
