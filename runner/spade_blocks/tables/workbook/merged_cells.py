"""Merged cells, which hold their value only in their first corner."""

from collections.abc import Sequence
from typing import NamedTuple

from spade_blocks.findings import Finding
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import quoted


class MergedRange(NamedTuple):
    """Its rows and columns count from 0, and include the last."""

    top: int
    left: int
    bottom: int
    right: int


def unmerge(rows: list[list[str]], merged: Sequence[MergedRange], label: str, options: ReadOptions) -> list[Finding]:
    """Makes one row of a header of several, and repeats a value in each row that it spans. It changes `rows`."""
    merged = [each for each in merged if each.top < len(rows) and any(rows[each.top][each.left : each.left + 1])]
    # A title has one cell.
    starts = (index for index in range(options.skip or 0, len(rows)) if sum(map(bool, rows[index])) > 1)
    if not merged or (first := next(starts, None)) is None:
        return []
    warnings, header = [], first
    while options.has_header is not False and _header_continues(rows, header, merged):
        _join_with_next(rows, header, merged)
        header += 1
    if header > first:
        message = f"rows {first + 1} to {header + 1} of {label} have merged cells, and were joined into column names"
        warnings.append(Finding("merged-header", f"{message} such as {quoted(max(rows[header], key=len))}"))
    first_of_data = first if options.has_header is False else header + 1
    if tall := sorted(each for each in merged if first_of_data <= each.top < each.bottom and each.left == each.right):
        for each in tall:
            for row in rows[each.top + 1 : each.bottom + 1]:
                row[each.left] = rows[each.top][each.left]
        example = f"{quoted(rows[tall[0].top][tall[0].left])} in rows {tall[0].top + 1} to {tall[0].bottom + 1}"
        message = f"{label} has merged cells, such as {example}; each of their rows was given the value"
        warnings.append(Finding("merged-cells", message))
    return warnings


def _header_continues(rows: list[list[str]], index: int, merged: Sequence[MergedRange]) -> bool:
    """Whether a name reaches into the next row, or is a heading for several names there."""
    if index + 1 == len(rows):
        return False
    row, below = rows[index], rows[index + 1]
    here = [each for each in merged if each.top <= index <= each.bottom]
    if any(each.bottom > index for each in here):
        return True
    headings = {each.left for each in here if sum(map(bool, below[each.left : each.right + 1])) > 1}
    return bool(headings) and not any(row[at] and below[at] for at in range(len(row)) if at not in headings)


def _join_with_next(rows: list[list[str]], index: int, merged: Sequence[MergedRange]) -> None:
    row, below = rows[index], rows[index + 1]
    for each in merged:
        if each.top == each.bottom == index:
            for column in range(each.left, min(each.right + 1, len(row))):
                row[column] = row[each.left]
    rows[index + 1] = [" ".join(filter(None, map(str.strip, names))) for names in zip(row, below, strict=True)]
    rows[index] = [""] * len(row)
