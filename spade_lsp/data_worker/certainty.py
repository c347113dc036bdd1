"""Decides whether a finding on part of the data would hold on all of it."""

from collections.abc import Sequence
from dataclasses import replace

from spade_blocks.args.mentions import ColumnMention
from spade_blocks.findings import Finding, FindingCode
from spade_lsp.data_worker.values import KnownTable

_ABOUT_NAMES: set[FindingCode] = {
    "duplicate-column",
    "invalid-arg",
    "invalid-json",
    "invalid-sql",
    "lookalike-columns",
    "no-columns",
    "null-comparison",
    "replaced-column",
    "unknown-column",
    "unknown-function",
    "unknown-key",
    "unquoted-column",
    "wrong-quotes",
}
_ABOUT_TYPES: set[FindingCode] = {"column-type", "integer-division", "no-condition", "text-addition"}
ABOUT_ALL_ROWS: set[FindingCode] = {"no-matching-keys", "unknown-value"}
"""One more row, in any item, could refute these."""
_ABOUT_AN_ABSENCE: set[FindingCode] = {*ABOUT_ALL_ROWS, "misspelt-value"}
"""Any other finding about rows only gains from more."""
_WITH_COUNTS: set[FindingCode] = {"dropped-rows", "null-sum", "repeated-keys"}


def is_certain(finding: Finding, tables: Sequence[KnownTable], mentions: Sequence[ColumnMention]) -> bool:
    extents = {table.extent for table in tables}
    if finding.code in _ABOUT_NAMES or extents <= {"whole"}:
        return True
    if finding.code == "failed-expectation":
        return False  # Its counts and row numbers would be those of the sample.
    if finding.code in _ABOUT_AN_ABSENCE or (finding.code not in _ABOUT_TYPES and not extents <= {"whole", "sample"}):
        return False
    unsure = {name for table in tables for name in table.unsure_types}
    if finding.code in _WITH_COUNTS:
        return True  # Values that are equal as numbers were written alike.
    if finding.column and all((each.name, each.syntax) != (finding.column, "new-column") for each in mentions):
        return finding.column not in unsure
    return unsure.isdisjoint(each.name for each in mentions) if mentions else not unsure


def with_caveat(finding: Finding, tables: Sequence[KnownTable]) -> Finding:
    is_from_sample = finding.code in _WITH_COUNTS and any(table.extent != "whole" for table in tables)
    return replace(finding, message=f"in a sample of the rows, {finding.message}") if is_from_sample else finding
