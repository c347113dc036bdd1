"""What the data worker finds, in the args of blocks and in their tables."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from spade_blocks.findings import ArgFix, FindingCode, UntidyCode
from spade_lsp.analysis.arg_values import arg_edits, arg_span, set_arg
from spade_lsp.analysis.causes import root_causes
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.rules.arguments import ARG_CHOICE, ARG_TYPE, BLANK_ARG
from spade_lsp.analysis.rules.placeholders import UNKNOWN_PLACEHOLDER
from spade_lsp.analysis.rules.portability import WINDOWS_PATH
from spade_lsp.analysis.table_reading import read_with_table_read, set_in_table_read
from spade_lsp.analysis.wording import code, escaped, listing
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.syntax.nodes import Span, value_at

UNKNOWN_COLUMN = Rule(
    "unknown-column",
    "warning",
    "The table has no such column. The message names the block that dropped or renamed it, or the items of a map that "
    "lack it. Fix: the nearest name, double quotes around a name with spaces, single quotes around text, or keep the "
    "column where it was dropped.",
)
MISSING_FILE = Rule(
    "missing-file",
    "warning",
    "There is no such file, or a pattern matches none, and the pipeline does not write it. If the whole folder is "
    "absent, the data is taken to be on another machine, and this is one hint for the folder. Fix: the nearest name.",
)
UNREADABLE_FILE = Rule(
    "unreadable-file",
    "warning",
    "A file cannot be read as asked: it has another delimiter or a malformed row, is no table or no regular file, or "
    "can be read in two ways, as `03/04/2020` can. The message names the arg to set. Fix: set that arg.",
)
UNTIDY_FILE = Rule(
    "untidy-file",
    "warning",
    "A file is read, but perhaps not as it was meant: lines were skipped or its encoding or sheet was assumed, or it "
    "has blank rows, a total in its last row, a header that looks like data or repeats a name, NaN, or dates that are "
    "text. A column's warning goes once `base.mutate` converts it, or a block drops it unread. Fix: set the arg that "
    "settles it, or insert `table.read`.",
)
SKIPPED_FILES = Rule(
    "skipped-files",
    "warning",
    "A pattern misses files only by their case, a shapefile is parted from its sidecars, or a destination holds "
    "numbered files that this pipeline will not write.",
)
INVALID_SQL = Rule(
    "invalid-sql",
    "warning",
    "An expression does not parse, calls an unknown function, or is a filter that is no condition. Fix: the nearest "
    "function, a missing quote or bracket, or SQL's spelling of an operator.",
)
INVALID_JSON = Rule(
    "invalid-json",
    "warning",
    "A JSON arg does not parse, or has an unknown key, an unknown function or a number out of range. Fix: the nearest "
    "name, or the missing punctuation.",
)
INVALID_ARG = Rule(
    "invalid-arg",
    "warning",
    "The block would refuse this value: it is blank, names a column twice, gives an empty range, or is no single "
    "character where a delimiter belongs. Or a destination is taken, by a folder or by a file that may not be "
    "overwritten. Fix: `overwrite: true`.",
)
COLUMN_TYPE = Rule(
    "column-type",
    "warning",
    "The block would fail on the types or values of its columns, as with the mean of text, a cast that a value does "
    "not fit, or join keys of two types. Fix: other quotes around a value.",
)
UNKNOWN_VALUE = Rule(
    "unknown-value",
    "warning",
    "A column is compared with a text that no row of any item holds, or that one item has only in another case or "
    "with other outer spaces or leading zeros. After `!=` and `NOT IN` it is reported only if a similar text is "
    "there. Fix: the nearest value.",
)
NO_MATCHING_KEYS = Rule("no-matching-keys", "warning", "No key of one side of a join is on the other.")
REPEATED_KEYS = Rule(
    "repeated-keys",
    "warning",
    "Both sides of a join hold a key several times, so each row of one is paired with each row of the other.",
)
NUMBERS_AS_TEXT = Rule(
    "numbers-as-text",
    "warning",
    "A column of numbers is text, because of values such as `NA` or `1,200`, so it sorts by its characters. It is "
    "reported where it is sorted or its `min` or `max` is taken, and otherwise on its file until it is converted or "
    "dropped. Fix: insert `table.read`, which converts it, or in SQL `TRY_CAST`.",
)
LOOKALIKE_VALUES = Rule(
    "lookalike-values",
    "warning",
    "Keys differ only in case, outer spaces or leading zeros, or the columns of a stack only in case, and so stay "
    "apart.",
)
LOST_VALUES = Rule(
    "lost-values",
    "warning",
    "A pivot keeps only the first of several values for a cell, a stack rounds long integers to floats, or a file's "
    "format cannot hold a value as it is.",
)
FAILED_EXPECTATION = Rule(
    "failed-expectation",
    "warning",
    "`table.expect` would fail: a key repeats, a column is not filled, or a condition is not true of some row.",
)
INTEGER_DIVISION = Rule("integer-division", "warning", "`/` on two integers rounds down. Fix: multiply by `1.0` first.")
NULL_COMPARISON = Rule(
    "null-comparison",
    "warning",
    "`= NULL` and `!= NULL` are never true, and `IN` never finds a `NULL`. Fix: `IS NULL`.",
)
TEXT_ADDITION = Rule("text-addition", "warning", "`+` joins two texts, and does not add them. Fix: `||`.")
NULL_SUM = Rule(
    "null-sum",
    "hint",
    "A sum of columns is null in each row where one of them is. So a later total leaves that row's other values out. "
    "Fix: `COALESCE`, if a missing value means 0.",
)
WRONG_QUOTES = Rule(
    "wrong-quotes",
    "warning",
    "Its quotes make valid SQL mean something else. `'state'` is text and `2020` a number, even where a column has "
    "that name, and `2020-01-31` is a subtraction. Fix: the right quotes.",
)
REPLACED_COLUMN = Rule(
    "replaced-column",
    "warning",
    "An entry of `base.mutate` reads a column that an earlier entry replaced. It gets the new values here, and the old "
    "ones in Spade.",
)
NOT_CHECKED = Rule(
    "not-checked",
    "hint",
    "A file is larger, or a preview takes more time or memory, than [is allowed](data.md#limits). So the block and "
    "those after it are not checked against the data. The run may still work.",
)

_FINDINGS: dict[Rule, tuple[FindingCode, ...]] = {
    UNKNOWN_COLUMN: ("unknown-column", "unquoted-column"),
    MISSING_FILE: ("missing-file", "missing-folder"),
    UNREADABLE_FILE: (
        "unreadable-table",
        "ambiguous-format",
        "wrong-delimiter",
        "storage-error",
        "invalid-input",
        "system-error",
    ),
    UNTIDY_FILE: get_args(UntidyCode),
    SKIPPED_FILES: ("skipped-files", "separated-sidecars", "leftover-files"),
    INVALID_SQL: ("invalid-sql", "unknown-function", "no-condition"),
    INVALID_JSON: ("invalid-json", "unknown-key"),
    INVALID_ARG: (
        "invalid-arg",
        "duplicate-column",
        "no-columns",
        "too-many-files",
        "destination-exists",
        "unknown-block",
        "unknown-placeholder",
    ),
    COLUMN_TYPE: ("column-type", "cannot-compute"),
    UNKNOWN_VALUE: ("unknown-value", "misspelt-value"),
    NO_MATCHING_KEYS: ("no-matching-keys",),
    REPEATED_KEYS: ("repeated-keys",),
    NUMBERS_AS_TEXT: ("numbers-as-text",),
    LOOKALIKE_VALUES: ("lookalike-values", "lookalike-columns"),
    LOST_VALUES: ("changed-values", "dropped-rows", "rounded-integers"),
    FAILED_EXPECTATION: ("failed-expectation",),
    INTEGER_DIVISION: ("integer-division",),
    NULL_COMPARISON: ("null-comparison",),
    NULL_SUM: ("null-sum",),
    TEXT_ADDITION: ("text-addition",),
    WRONG_QUOTES: ("wrong-quotes",),
    REPLACED_COLUMN: ("replaced-column",),
    NOT_CHECKED: ("not-checked",),
}
RULE_OF_FINDING = {finding: rule for rule, findings in _FINDINGS.items() for finding in findings}
_MENDED_BY_READING: set[FindingCode] = {
    "numbers-as-text",
    "dates-as-text",
    "nan-values",
    "column-type",
    "cannot-compute",
}


def check(analysis: Analysis, found: list[Diagnostic]) -> list[Diagnostic]:
    """`found` is what the other rules have reported, which these do not repeat."""
    if not analysis.snapshot.has_problems:
        return []
    mistyped = [each.span for each in found if each.code in (ARG_TYPE.code, ARG_CHOICE.code, BLANK_ARG.code)]
    unknown = {each.span.start for each in found if each.code == UNKNOWN_PLACEHOLDER.code}
    mangled = {each.span for each in found if each.code == WINDOWS_PATH.code}
    diagnostics = [
        _diagnostic(analysis, block, problem)
        for problem in root_causes(analysis)
        if (block := analysis.find(problem.block))
        and not _is_reported(block, problem, mistyped)
        and not (problem.finding.location and value_at(block.args, problem.finding.location.arg) in mangled)
    ]
    return [each for each in diagnostics if each.span.start not in unknown]


def _is_reported(block: Block, problem: DataProblem, mistyped: list[Span]) -> bool:
    if problem.finding.code != "invalid-arg" or (location := problem.finding.location) is None:
        return False
    return location.arg not in block.args or any(node in mistyped for node in block.args[location.arg])


def _diagnostic(analysis: Analysis, block: Block, problem: DataProblem) -> Diagnostic:
    finding, related = problem.finding, []
    is_repeated_header = finding.code == "duplicate-column" and not problem.is_failure
    rule = UNTIDY_FILE if is_repeated_header else RULE_OF_FINDING[finding.code]
    message, fixes = finding.message.removeprefix(finding.subject), [(block, fix) for fix in finding.fixes]
    if problem.items:
        are_several = len(problem.items) > 1
        items = f"item{'s' * are_several} {listing(problem.items)}"
        is_subject = finding.code == "unknown-column"
        message = f"{items} {'have' if are_several else 'has'} {message}" if is_subject else f"in {items}, {message}"
    if problem.loss and (cause := analysis.find(problem.loss.block)):
        names = problem.loss.new_names
        message += f", since {code(cause.label)} {f'turned it into {listing(names)}' if names else 'dropped it'}"
        related = [Related(cause.head, "renamed here" if names else "dropped here")]
        fixes += [
            (cause, fix._replace(title=f"{fix.title} in {code(cause.label)}"))
            for fix in filter(None, [problem.loss.fix])
        ]
    span = arg_span(block, finding.location, analysis.document.source, finding.column)
    pair = block.args.get(finding.location.arg) if finding.location else None
    if problem.file and (source := analysis.find(problem.file[0])):
        # A comment where the file is named silences it too.
        pair = source.args.get(problem.file[1].arg)
        related = [Related(pair.value, "the file is named here")] if pair else []
    return Diagnostic(
        rule.code,
        "hint" if finding.code == "missing-folder" else rule.severity,
        span,
        escaped(message),
        related,
        partial(_fixes, problem, fixes),
        Span(pair.key.start, pair.value.end) if pair else None,
    )


def _fixes(problem: DataProblem, fixes: list[tuple[Block, ArgFix]], analysis: Analysis) -> Iterator[Fix]:
    for block, fix in fixes:
        if fix.location.span:
            yield Fix(escaped(fix.title), arg_edits(block, [fix], analysis.document.source))
        elif block.manifest and fix.location.arg in block.manifest.parameters:
            yield Fix(escaped(fix.title), set_arg(block, fix.location.arg, fix.text, analysis))
        else:
            yield from set_in_table_read(block, fix, analysis)
    if problem.finding.code in _MENDED_BY_READING:
        yield from read_with_table_read(problem, analysis)
