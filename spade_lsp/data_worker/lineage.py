"""Carries what is known of a block's inputs over to its result."""

from collections.abc import Collection, Iterable, Iterator, Sequence

import polars as pl

from spade_blocks.args.sql import SqlExpression
from spade_blocks.args.sql_comparisons import equalities
from spade_blocks.registry import BLOCKS
from spade_blocks.tables.model import Derivation, NewColumn
from spade_lsp.data_worker.table_inputs import TableInput
from spade_lsp.data_worker.values import Extent, KnownTable, LostColumn, weakest
from spade_lsp.snapshot.facts import ColumnHandling, ColumnOrigin
from spade_lsp.snapshot.request import Step

_CONVERSIONS = {"CAST", "TRY_CAST", "::", "DATE", "STRPTIME", "TIMESTAMP", "DATETIME", "NULLIF", "REPLACE"}
_SHOW_THE_TYPE = {"/", "//", "%", "||", "::", "+"}
_MOST_ORIGINS = 20


def derive_table(
    step: Step, inputs: Sequence[TableInput], derivation: Derivation, frame: pl.DataFrame, is_cut: bool
) -> KnownTable | None:
    """None if the run's result could have other columns."""
    tables = [each.known for each in inputs]
    if not frame.width or not _has_certain_columns(inputs, derivation):
        return None
    holders = {name: list(_holders(name, inputs, derivation)) for name in frame.columns}
    origins = {
        name: (_origin(step, name, new, inputs),) if (new := derivation.new_columns.get(name)) else _merged(name, held)
        for name, held in holders.items()
    }
    extent = _extent(inputs, derivation)
    unsure = (name for name in frame.columns if not _has_sure_type(frame[name], holders[name], tables, derivation))
    lost = {name: each for table in tables for name, each in table.lost.items()}
    for name in {name for table in tables for name in table.frame.columns}.difference(frame.columns):
        made = (new for new, column in derivation.new_columns.items() if name in column.reads)
        lost[name] = LostColumn(step, tuple(str(each) for each in made))
    return KnownTable(
        frame,
        origins,
        weakest([extent, "sample"]) if is_cut else extent,
        frozenset() if all(table.extent == "whole" for table in tables) else frozenset(unsure),
        {name: each for name, each in lost.items() if name not in origins},
        frozenset().union(*(table.excused for table in tables)),
        any(table.is_repaired for table in tables),
        derivation.names_columns_by_values or any(table.columns_vary for table in tables),
        labels_of(derivation, inputs),
    )


def labels_of(derivation: Derivation, inputs: Sequence[TableInput]) -> frozenset[str]:
    labels = {text for each in inputs for text in each.known.labels}
    for _, sql in derivation.queries if derivation.new_columns else ():
        compared = {each.operand for each in equalities(sql)}
        labels |= {token.value for at, token in enumerate(sql.tokens) if token.kind == "string" and at not in compared}
    return frozenset(labels)


def origin_keys(name: str | None, inputs: Sequence[TableInput]) -> frozenset[tuple[str, str]]:
    return frozenset(origin.key for each in inputs for origin in each.known.origins.get(name or "", ()))


def handling_of(derivation: Derivation, inputs: Sequence[TableInput], kept: Collection[str]) -> ColumnHandling:
    def keys(names: Iterable[str]) -> frozenset[tuple[str, str]]:
        return frozenset().union(*(origin_keys(name, inputs) for name in names))

    queries = [sql for _, sql in derivation.queries]
    converting = (sql for sql in queries if any(token.word in _CONVERSIONS for token in sql.tokens))
    replaced = derivation.new_columns if queries else ()
    read = [name for sql in queries for name in sql.columns.values()]
    read += [name for new in derivation.new_columns.values() for name in new.reads]
    return ColumnHandling(
        keys([*read, *derivation.join_keys, *(kept if derivation.needs_whole and not queries else ())]),
        keys([*replaced, *(name for sql in converting for name in sql.columns.values())]),
        keys({name for each in inputs for name in each.known.origins}.difference(kept)),
    )


def added_bytes(table: KnownTable, inputs: Sequence[TableInput]) -> int:
    """A block that keeps every row shares the columns that it does not make."""
    first = inputs[0].known
    is_shared = len(inputs) == 1 and first.frame.height == table.frame.height
    own = (each for each in table.frame if not (is_shared and table.origins[each.name] == first.origins.get(each.name)))
    # Polars leaves out the 16 bytes that each text takes besides its characters.
    return sum(int(each.estimated_size()) + 16 * len(each) * (each.dtype == pl.String) for each in own)


def _has_certain_columns(inputs: Sequence[TableInput], derivation: Derivation) -> bool:
    # No rows most likely follow from a fault upstream, and would make every column that the user expects unknown.
    if derivation.names_columns_by_values and (inputs[0].known.extent != "whole" or inputs[0].known.frame.is_empty()):
        return False
    # Each table that was left out of a join would add columns, even one that has the same as another.
    lacks_nothing = not derivation.joined and not any(each.known.columns_vary for each in inputs)
    return all(
        not each.is_unknown and (each.coverage == "all" or (each.coverage == "typical" and lacks_nothing))
        for each in inputs
    )


def _holders(name: str, inputs: Sequence[TableInput], derivation: Derivation) -> Iterator[KnownTable]:
    """The inputs whose column of that name goes into the result's."""
    renamed = [new.table for new in derivation.new_columns.values() if new.table and new.reads[0] == name]
    return (each.known for each in inputs if name in each.known.origins and each.table not in renamed)


def _origin(step: Step, name: str, new: NewColumn, inputs: Sequence[TableInput]) -> ColumnOrigin:
    port = next((each.port for each in inputs if each.table is new.table), None)
    replaces = BLOCKS[step.name].keeps_columns and name in inputs[0].known.origins
    made_from = tuple(map(str, new.reads))
    return ColumnOrigin(step.block, name, new.naming, new.location, made_from=made_from, port=port, replaces=replaces)


def _merged(name: str, tables: Sequence[KnownTable]) -> tuple[ColumnOrigin, ...]:
    return tables[0].origins[name] if len(tables) == 1 else few_origins([table.origins[name] for table in tables])


def few_origins(lists: Sequence[tuple[ColumnOrigin, ...]]) -> tuple[ColumnOrigin, ...]:
    """One for each block that a column comes from, and no more than a few for all the files of a collection."""
    distinct = list(dict.fromkeys(origin for origins in lists for origin in origins))
    of_each_block = {origin.key: origin for origin in reversed(distinct)}
    return tuple(dict.fromkeys([*distinct[:_MOST_ORIGINS], *of_each_block.values()]))


def _extent(inputs: Sequence[TableInput], derivation: Derivation) -> Extent:
    extents = [each.known.extent for each in inputs]
    lacks_rows = any(each.known.extent != "whole" and each.table in derivation.needs_whole for each in inputs)
    is_filter = not derivation.new_columns
    if lacks_rows or any(
        sql.is_random or (is_filter and _hangs_on_types(sql, inputs[0].known)) for _, sql in derivation.queries
    ):
        extents.append("estimate")
    if any(_is_computed_from_unsure(key, each.known) for key in derivation.join_keys for each in inputs):
        extents.append("estimate")
    return weakest(extents)


def _hangs_on_types(sql: SqlExpression, table: KnownTable) -> bool:
    """Whether it may keep other rows in the run. `n > 2` means the same for every type of `n`, and `n / 2` does not."""
    unsure = table.unsure_types.intersection(sql.columns.values())
    shows_type = sql.calls or any(token.word in _SHOW_THE_TYPE or token.kind == "string" for token in sql.tokens)
    return any(shows_type or _is_computed_from_unsure(name, table) for name in unsure)


def _is_computed_from_unsure(name: str, table: KnownTable) -> bool:
    return name in table.unsure_types and any(origin.naming != "file" for origin in table.origins.get(name, ()))


def _has_sure_type(
    column: pl.Series, holders: Sequence[KnownTable], tables: Sequence[KnownTable], derivation: Derivation
) -> bool:
    if column.name not in derivation.new_columns:
        return bool(holders) and all(
            column.name not in table.unsure_types and table.frame.schema[column.name] == column.dtype
            for table in holders
        )
    read, pending = set[str](), [column.name]
    while pending:  # A formula can read the columns that were made before it.
        names = set(new.reads) - read if (new := derivation.new_columns.get(pending.pop())) else set()
        read |= names
        pending += names
    if any(not table.unsure_types.isdisjoint(read) for table in tables):
        return False
    # In arithmetic, text becomes integers or floats by its values.
    reads_text = any(table.frame.schema.get(name) == pl.String for table in tables for name in read)
    return not reads_text or column.dtype in (pl.String, pl.Boolean)
