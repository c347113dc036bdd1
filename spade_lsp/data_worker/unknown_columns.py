"""Works out what an unknown column was meant to be."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from spade_blocks.args.columns import parse_columns
from spade_blocks.args.mentions import ColumnMention
from spade_blocks.args.sql import sql_text
from spade_blocks.args.sql_comparisons import equalities
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix
from spade_blocks.tables.model import TEXT_TYPES
from spade_blocks.wording import listed, nearest, quoted
from spade_lsp.data_worker.table_inputs import TableInput
from spade_lsp.data_worker.values import KnownTable, LostColumn
from spade_lsp.snapshot.facts import ColumnLoss, DataProblem

_COLUMNS_LISTED = 12
_ENDS_OF_A_RESULT = ("WHEN", "ELSE", "END")


def explain_unknown_column(
    problem: DataProblem, mentions: Sequence[ColumnMention], inputs: Sequence[TableInput]
) -> DataProblem:
    """Its message lacks a subject if it has items, and an ending if it has a loss, since ids are not known here."""
    name, location = problem.finding.column or "", problem.finding.location
    lacking = [each for each in inputs if name not in each.known.frame.columns and not each.is_unknown] or inputs
    table = lacking[0].known
    mention = next((each for each in mentions if (each.name, each.source.location) == (name, location)), None)
    made = [each.name for each in mentions if each.syntax == "new-column" and mention and each.record < mention.record]
    # Respelling a key helps only if the other side has that name too.
    names = [each for each in table.columns if all(each in other.known.frame.columns for other in inputs)]
    names += made if mention and mention.syntax == "sql" else []
    lost = table.lost.get(name)
    if lost:
        advice, fixes = "", [mention.changed_to(each) for each in lost.new_names[:3] if mention and each in names]
    else:
        advice, fixes = _advice(name, mention, mentions, table, names)
    is_gathered = lacking[0].key is not None
    items = tuple(each.key or "" for each in lacking) if is_gathered and len(lacking) < len(inputs) else ()
    if is_gathered:
        subject = "" if items else "the tables have "
    else:
        subject = "neither table has a " if len(lacking) > 1 else f"{lacking[0].table.label} has "
    message = f"{subject}{'' if subject.startswith('neither') else 'no '}column {quoted(name)}{advice}"
    similar = next(iter(nearest(name, table.columns, cutoff=0.75)), None)
    finding = replace(problem.finding, message=message, subject="", fixes=tuple(fixes))
    return problem._replace(finding=finding, items=items, loss=lost and _loss(name, lost), similar_column=similar)


def is_excused(name: str, inputs: Sequence[TableInput]) -> bool:
    """Also `agee_mean` after `agee` was reported, and `age_avg` after the function `avg`, which is kept as `_avg`."""
    excused = (each for table in inputs for each in table.known.excused)
    return any(
        name == each or name.startswith(f"{each}_") or (each[:1] == "_" and name.endswith(each)) for each in excused
    )


def parts_of_listed_name(name: str, inputs: Sequence[TableInput]) -> list[str]:
    """`Pop` and `2020` for either, if a column is called `Pop, 2020`."""
    lists = (_comma_parts(column) for each in inputs for column in each.known.columns if "," in column)
    return next((parts for parts in lists if name in parts), [])


def _comma_parts(name: str) -> list[str]:
    return [part.strip() for part in name.split(",")]


def _advice(
    name: str, mention: ColumnMention | None, mentions: Sequence[ColumnMention], table: KnownTable, names: list[str]
) -> tuple[str, list[ArgFix]]:
    plain = [each for each in names if _plain(each) == _plain(name)]
    meant = plain or nearest(name, names, cutoff=0.6) or [each for each in names if _is_part(name, each)][:3]
    compared, parts = _text_compared_with(mention, table) if mention else None, name.replace(";", " ").split()
    is_value = compared is not None and (compared.str.to_lowercase() == name.lower()).any()
    if mention and (is_value or (not meant and (compared is not None or _is_result_of_case(mention)))):
        fix = mention.source.fix(f"Change to `{sql_text(name)}`", sql_text(name))
        return f"; text needs single quotes, as in {sql_text(name)}", [fix]
    if mention and mention.syntax == "columns" and len(parts) > 1 and set(parts) <= set(names):
        return "; put commas between the names", [mention.source.fix("Put commas between them", ", ".join(parts))]
    if mention and mention.syntax == "columns" and (whole := [each for each in names if name in _comma_parts(each)]):
        return f"; {quoted(whole[0])} has a comma, so copy it under another name in base.mutate", []
    if mention and mention.syntax != "sql" and (bare := name.strip("\"'`")) in names:
        return "; a name needs no quotes here", [mention.changed_to(bare)]
    if name == "*":
        return "; to count rows, count a column that has no nulls" * bool(mention and mention.syntax == "column"), []
    if any((each.name, each.syntax) == (name, "new-column") for each in mentions):
        return " yet, since this block makes it", []
    if meant:
        fixes = [
            mention.changed_to(each) for each in meant if mention and (mention.syntax != "columns" or "," not in each)
        ]
        return f"; did you mean {quoted(meant[0])}?", fixes
    if own := nearest(name, table.columns, cutoff=0.6):
        return f"; it has {quoted(own[0])}, so add a column of that name to one side with base.mutate", []
    return f"; it has {listed(table.columns, _COLUMNS_LISTED)}", []


def _is_result_of_case(mention: ColumnMention) -> bool:
    tokens = mention.sql.tokens if mention.sql else []
    return any(
        before.word in ("THEN", "ELSE")
        and token.location == mention.source.location
        and after.word in _ENDS_OF_A_RESULT
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
    )


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _is_part(name: str, column: str) -> bool:
    """As `height` is of `height_m`, and the start of `age_avg` is of `age_mean`."""
    stem = (name.rpartition("_")[0] + "_" if "_" in name else name).casefold()
    shorter, longer = sorted((stem, column.casefold()), key=len)
    return len(shorter) >= 3 and (longer.startswith(shorter) or longer.endswith(f"_{shorter}"))


def _text_compared_with(mention: ColumnMention, table: KnownTable) -> pl.Series | None:
    if (sql := mention.sql) is None:
        return None
    for each in equalities(sql):
        column, is_here = sql.columns[each.column], sql.tokens[each.operand].location == mention.source.location
        if is_here and table.frame.schema.get(column) in TEXT_TYPES:
            return table.frame[column].cast(pl.String)
    return None


def _loss(name: str, lost: LostColumn) -> ColumnLoss:
    step, fix = lost.step, None
    if step.name == "base.select_columns" and isinstance(value := step.args.get("columns"), str) and "," not in name:
        text = ArgText.of("columns", value).trimmed()
        names = parse_columns(text)
        if name not in names:
            fix = text.part(len(text), len(text)).fix(f"Keep `{name}`", f", {name}")
        elif others := [each for each in names if each != name]:
            fix = text.fix(f"Keep `{name}`", ", ".join(others))
    return ColumnLoss(step.block, lost.new_names, fix)
