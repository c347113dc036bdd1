"""Finds what runs and is probably wrong. These look at every value, so a run does not repeat them."""

from collections.abc import Iterator, Sequence

import polars as pl

from spade_blocks.args.sql import SqlExpression, sql_text
from spade_blocks.args.sql_comparisons import column_sums, equalities, ordered_columns
from spade_blocks.args.text import ArgText
from spade_blocks.findings import Finding
from spade_blocks.tables.model import TEXT_TYPES, Derivation, column_named
from spade_blocks.wording import counted, listed, nearest, quoted
from spade_lsp.data_worker.lineage import labels_of
from spade_lsp.data_worker.table_inputs import TableInput

_MOST_VALUES = 20_000
_VALUES_LISTED = 6
_MIND_NULLS = {"COALESCE", "IFNULL", "NULL"}


def check_values(derivation: Derivation, inputs: Sequence[TableInput]) -> Iterator[Finding]:
    for name in derivation.ordered_columns:
        yield from _numbers_as_text(inputs[0].table.frame, name, name, in_sql=False)
    labels = labels_of(derivation, inputs)
    for frame, sql in derivation.queries:
        yield from _unknown_values(frame, sql, labels)
        yield from _null_sums(frame, sql)
        for index in ordered_columns(sql):
            yield from _numbers_as_text(frame, sql.columns[index], sql.source(index), in_sql=True)


def _unknown_values(frame: pl.LazyFrame, sql: SqlExpression, labels: frozenset[str]) -> Iterator[Finding]:
    columns: dict[str, pl.Series] = {}
    compared = {token.value for token in sql.tokens if token.kind == "string"}
    for each in equalities(sql):
        name, token = sql.columns[each.column], sql.tokens[each.operand]
        if token.kind != "string" or not token.value or frame.collect_schema().get(name) not in TEXT_TYPES:
            continue
        values = columns[name] = columns[name] if name in columns else _texts(frame, name)
        if values.is_empty() or token.value in labels or (values == token.value).any():
            continue
        known = values.rename("value").value_counts().sort("count", "value", descending=[True, False])["value"]
        meant = _meant(token.value, known.head(_MOST_VALUES).to_list())
        # Ruling out a value that is not there is a precaution, unless it looks like one that is.
        if meant or not each.is_negated:
            # An item may well lack a value. To have it only in a spelling that the query leaves out is a slip.
            slips = [text for text in meant if _plain(text) == _plain(token.value) != "" and text not in compared]
            advice = f"; did you mean {sql_text(meant[0])}?" if meant else f"; it holds {_some(known)}"
            advice = f", but some have {sql_text(slips[0])}" if slips else advice
            fixes = tuple(sql.source(each.operand).fix(f"Change to `{text}`", text) for text in map(sql_text, meant))
            message = f"no row has {sql_text(token.value)} in {quoted(name)}{advice}"
            yield Finding("misspelt-value" if slips else "unknown-value", message, token.location, name, fixes)


def _some(values: pl.Series) -> str:
    rest = len(values) - _VALUES_LISTED
    return listed(values.head(_VALUES_LISTED)) + (f" and {rest:,} more" if rest > 0 else "")


def _meant(text: str, values: list[str]) -> list[str]:
    alike = [value for value in values if _plain(value) == _plain(text)][:3]
    # The code 01005 is no typo for 01003.
    return alike or ([] if any(map(str.isdigit, text)) else nearest(text, values, cutoff=0.7))


def _plain(value: str) -> str:
    return value.strip().casefold().lstrip("0")


def _null_sums(frame: pl.LazyFrame, sql: SqlExpression) -> Iterator[Finding]:
    if any(token.word in _MIND_NULLS for token in sql.tokens):
        return
    for terms in column_sums(sql):
        schema, names = frame.collect_schema(), list(dict.fromkeys(sql.columns[index] for index in terms))
        if not all(name in schema and schema[name].is_numeric() for name in names):
            continue
        nulls = frame.select(column_named(name).is_null() for name in names)
        gaps = nulls.filter(pl.any_horizontal(pl.all()), ~pl.all_horizontal(pl.all())).collect()
        if lacking := [column.name for column in gaps if column.any()]:
            text = " + ".join(f"COALESCE({sql.source(index)}, 0)" for index in terms)
            written = sql.source(terms[0], terms[-1])
            message = (
                f"this sum is null where {listed(lacking)} has a gap, which loses the other values of "
                f"{counted(gaps.height, 'row')}; if a gap means 0, use COALESCE"
            )
            yield Finding("null-sum", message, written.location, lacking[0], (written.fix("Count gaps as 0", text),))


def _numbers_as_text(frame: pl.LazyFrame, name: str, written: ArgText, in_sql: bool) -> Iterator[Finding]:
    if frame.collect_schema().get(name) not in TEXT_TYPES:
        return
    texts = _texts(frame, name).unique().sort()
    numbers = texts.str.replace_all(r"[\s$€£%]", "").str.replace_all(r",(\d{3})\b", "$1").str.replace(",", ".")
    numbers = numbers.cast(pl.Float64, strict=False).fill_nan(None)
    others = texts.filter(numbers.is_null())
    if len(others) * 2 >= len(texts) or (others.is_empty() and numbers.is_sorted()):
        return  # Words, or codes of one length.
    cause = f"because of values such as {quoted(others[0])}, " if len(others) else ""
    message = f'{quoted(name)} holds numbers as text, {cause}so that "9" comes after "10"; convert it with TRY_CAST'
    is_plain = numbers.null_count() == texts.cast(pl.Float64, strict=False).null_count()
    cast = f"TRY_CAST({written} AS DOUBLE)"
    fixes = (written.fix(f"Change to `{cast}`", cast),) if in_sql and is_plain else ()
    yield Finding("numbers-as-text", message + " in base.mutate" * (not in_sql), written.location, name, fixes)


def _texts(frame: pl.LazyFrame, name: str) -> pl.Series:
    return frame.select(pl.selectors.by_name(name)).collect().to_series().cast(pl.String).drop_nulls()
