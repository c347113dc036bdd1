"""Words the size of a block's table."""

from spade_blocks.wording import counted
from spade_lsp.snapshot.facts import BlockFacts, JoinFacts, TableFacts


def size_label(facts: BlockFacts) -> str:
    """Such as `1,204 → 87 rows`. Empty unless the block gives one table whose rows are known."""
    table = next(iter(facts.tables.values())) if len(facts.tables) == 1 else None
    if table is None or table.rows is None:
        return ""
    before = f"{facts.input_rows:,} → " if facts.input_rows not in (None, table.rows) else ""
    return "; ".join(filter(None, [before + table_size(table), _mismatches(facts.join) if facts.join else ""]))


def table_size(table: TableFacts) -> str:
    tables = f" in {table.tables:,} tables" if table.tables > 1 else ""
    return f"{counted(table.rows or 0, 'row')}{tables}{' (from a sample)' * table.is_sample}"


def _mismatches(join: JoinFacts) -> str:
    sides = {"left": join.unmatched_left, "right": join.unmatched_right}
    unmatched = " and ".join(f"{count:,} {side}" for side, count in sides.items() if count)
    parts = [
        f"no match for {unmatched}" if unmatched else "",
        f"several for {join.multiply_matched:,} left" * bool(join.multiply_matched),
    ]
    return ", ".join(filter(None, parts))
