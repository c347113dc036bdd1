"""Makes equal columns one object. Most pass through many blocks, and each reply brings its own copy."""

import sys
from functools import lru_cache

from spade_lsp.snapshot.facts import BlockFacts, Column, ColumnOrigin, TableFacts

_MOST_KEPT = 20_000


def interned(facts: BlockFacts) -> BlockFacts:
    return facts._replace(tables={output: _table(table) for output, table in facts.tables.items()})


def _table(table: TableFacts) -> TableFacts:
    columns = {column.name: column for column in map(_column, table.columns.values())}
    return table._replace(columns=columns, head=[list(map(sys.intern, row)) for row in table.head])


def _column(column: Column) -> Column:
    return _first_column(column._replace(origins=tuple(map(_first_origin, column.origins))))


@lru_cache(_MOST_KEPT)
def _first_column(column: Column) -> Column:
    return column


@lru_cache(_MOST_KEPT)
def _first_origin(origin: ColumnOrigin) -> ColumnOrigin:
    return origin
