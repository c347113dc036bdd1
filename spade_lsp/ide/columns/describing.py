"""Describes a column, in Markdown that shows its values as text."""

from collections.abc import Sequence

from spade_blocks.wording import counted
from spade_lsp.analysis.wording import file_name, joined
from spade_lsp.ide.columns.resolution import OutputTable
from spade_lsp.ide.describing import literal, paragraphs, plain
from spade_lsp.snapshot.facts import Column, ColumnOrigin, ColumnProfile, TableFacts

_VALUES_SHOWN = 5


def describe_column(name: str, tables: Sequence[tuple[OutputTable, ColumnProfile | None]]) -> str:
    parts = []
    for output, profile in tables:
        column = output.table.columns[name]
        where = f"in {literal(output.block.label)}" if len(tables) > 1 else ""
        title = " · ".join(filter(None, [f"**{literal(name)}**", plain(column_traits(column)), where]))
        figures = _figures(profile, output.table) if profile and output.table.rows is not None else ""
        parts.append(paragraphs(title, figures, _origins(column.origins)))
    return "\n\n---\n\n".join(parts)


def column_traits(column: Column) -> str:
    return ", ".join(filter(None, [column.dtype, "" if column.is_in_every_item else "only in some items"]))


def _figures(profile: ColumnProfile, table: TableFacts) -> str:
    rows = f"{'In a sample of ' if table.is_sample else ''}{counted(profile.rows, 'row')}"
    nulls = counted(profile.nulls, "null") if profile.nulls else "no nulls"
    counts = f"{rows}: {nulls}, {counted(profile.distinct, 'distinct value')}."
    if profile.extremes:
        return paragraphs(counts, f"From {' to '.join(map(literal, profile.extremes))}.")
    values = [f"{literal(value)} ({count:,})" for value, count in profile.commonest[:_VALUES_SHOWN]]
    title = "Commonest" if profile.distinct > len(values) else "Values"
    return paragraphs(counts, f"{title}: {', '.join(values)}." if values else "")


def _origins(origins: Sequence[ColumnOrigin]) -> str:
    by_block: dict[str, list[ColumnOrigin]] = {}
    for origin in origins:
        by_block.setdefault(origin.block, []).append(origin)
    return " ".join(map(_origin, by_block.values()))


def _origin(origins: list[ColumnOrigin]) -> str:
    first, block = origins[0], literal(origins[0].block)
    if first.naming == "file":
        files = [literal(file_name(each.path)) for each in origins if each.path]
        return f"From {joined(files)}, which {block} reads." if files else f"From the last run of {block}."
    if first.naming == "clash":
        return f"Renamed by {block}, since both sides have {literal(first.made_from[0])}."
    sources = joined(list(map(literal, dict.fromkeys(first.made_from))))
    return f"Made by {block}{f' from {sources}' if sources else ''}."
