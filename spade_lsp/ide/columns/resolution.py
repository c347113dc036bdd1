"""Finds the columns that a block's args name, and the tables that they are in."""

from collections.abc import Iterator
from typing import NamedTuple

from spade_blocks.args.mentions import ColumnMention, column_mentions
from spade_blocks.args.placeholders import masked
from spade_lsp.analysis.arg_values import arg_span, arg_value
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.snapshot.facts import BlockFacts, ColumnOrigin, TableFacts
from spade_lsp.snapshot.request import ColumnQuery
from spade_lsp.syntax.nodes import Span


class OutputTable(NamedTuple):
    block: Block
    output: str
    facts: BlockFacts
    table: TableFacts

    def query(self, column: str, containing: str = "") -> ColumnQuery:
        return ColumnQuery(self.facts.version, self.output, column, containing)


class ColumnUse(NamedTuple):
    block: Block
    mention: ColumnMention
    is_own: bool
    """Whether it names a column that its own block makes."""

    def span(self, analysis: Analysis) -> Span:
        return arg_span(self.block, self.mention.source.location, analysis.document.source, self.mention.name)


def column_at(analysis: Analysis, offset: int) -> ColumnUse | None:
    for block in analysis.blocks_between(offset, offset):
        written = [name for name, pair in block.args.items() if pair.value.touches(offset)]
        for use in column_uses(block, written):
            if use.mention.source.location.span and use.span(analysis).touches(offset):
                return use
    return None


def column_uses(block: Block, args: list[str] | None = None) -> Iterator[ColumnUse]:
    """Without those that a placeholder names."""
    return (use for use in _masked_uses(block, args) if not _is_filled_in(use))


def may_hide_a_column(block: Block) -> bool:
    """Whether a placeholder may name a column, or stands for a whole arg that can."""
    ports = block.manifest.parameters if block.manifest else {}
    wholes = (use.arg for use in block.placeholders if not masked(use.node.text).strip("1 \n"))
    return any(map(_is_filled_in, _masked_uses(block))) or any(
        arg in ports and ports[arg].syntax in ("sql", "json-records") for arg in wholes
    )


def tables_holding(analysis: Analysis, use: ColumnUse) -> list[OutputTable]:
    """More than one for the key of a join."""
    tables = output_tables(analysis, use.block) if use.is_own else input_tables(analysis, use.block).values()
    return [each for each in tables if use.mention.name in each.table.columns]


def origins_of(analysis: Analysis, use: ColumnUse) -> list[ColumnOrigin]:
    tables = tables_holding(analysis, use)
    return list(dict.fromkeys(origin for each in tables for origin in each.table.columns[use.mention.name].origins))


def output_tables(analysis: Analysis, block: Block) -> list[OutputTable]:
    facts = analysis.facts_of(block)
    return [OutputTable(block, output, facts, table) for output, table in facts.tables.items()] if facts else []


def input_tables(analysis: Analysis, block: Block) -> dict[str, OutputTable]:
    """Those that are known, by input, in the manifest's order."""
    wires = block.wiring.wires
    return {
        port: table
        for port in (block.manifest.wired_inputs if block.manifest else ())
        if port in wires and (source := wires[port].reference.source)
        for table in output_tables(analysis, source)
        if table.output == wires[port].output
    }


def has_facts_of_inputs(analysis: Analysis, block: Block) -> bool:
    return all(analysis.facts_of(each.source) for each in block.references if each.source)


def _is_filled_in(use: ColumnUse) -> bool:
    arg, span = use.mention.source.location
    found = (each.placeholder for each in use.block.placeholders if each.arg == arg)
    return any(span[0] < each.end and each.start < span[1] for each in found) if span else "${" in use.mention.name


def _masked_uses(block: Block, args: list[str] | None = None) -> Iterator[ColumnUse]:
    for name, port in block.manifest.parameters.items() if block.manifest else ():
        if port.syntax and name in (block.args if args is None else args):
            value = arg_value(block, name)
            mentions = column_mentions(name, masked(value) if isinstance(value, str) else value, port.declaration)
            made = {each.name: each.record for each in reversed(mentions) if each.syntax == "new-column"}
            for each in mentions:
                is_made_before = each.syntax == "sql" and made.get(each.name, each.record) < each.record
                yield ColumnUse(block, each, each.syntax == "new-column" or is_made_before)
