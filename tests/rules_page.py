"""Writes docs/rules.md from the rules and the examples in fixtures/rules. Run it with `make docs`."""

import difflib
import re
from contextlib import closing
from functools import cache

from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.analysis.rules.data import RULE_OF_FINDING
from spade_lsp.analysis.rules.index import RULES
from spade_lsp.cli.excerpts import excerpt
from spade_lsp.cli.loading import LoadedFile
from spade_lsp.syntax.source import apply_edits
from spade_lsp.workspace.data_reader import DataReader
from spade_lsp.workspace.library import Library
from tests.tools import FIXTURES, ROOT

PAGE = ROOT / "docs" / "rules.md"

OPENING = """\
# Rules

<!-- `make docs` writes this page from spade_lsp/analysis/rules and fixtures/rules. -->

An **error** means that Spade would refuse the file, or wire it at random. A **warning** means that Spade accepts it and
it is probably wrong. A **hint** needs no action.

Silence a warning or a hint with `# spade: ignore[code]` on its line, with the `ignore` setting, or with
`check --ignore CODE`. For a text of several lines, put the comment after its `>` or `|`, or after its end. Errors
cannot be silenced. The rules from `unknown-column` on come from [the data](data.md).

Fix-all (`check --fix`, or `source.fixAll` in an editor) applies only the fixes that have one right answer, and never
changes a wiring. An example shows the entries of `blocks`, with the first fix as a difference. The `geo` blocks are
invented, and the tables are in `fixtures/rules/data`.
"""
CLOSING = """\
## run-failed

**Error**, in editors only. The block failed in the last run. The message names the failed items, has the end of the
first one's log, and links to the logs and to the scripts that repeat them. A quick fix runs one item again. It is
hidden once you edit the block or one before it, and goes when its item succeeds.

## run-warning

**Warning**, in editors only. A block gave this warning in its last run. `# spade: ignore[run-warning]` on any of its
lines silences it.
"""


@cache
def example_of(code):
    """Only the rules about data are shown with it. Relative paths and placeholders do not get their hint."""
    is_about_data = RULES[code] in RULE_OF_FINDING.values()
    path, library = FIXTURES / "rules" / f"{code}.yaml", Library([FIXTURES / "collections"])
    # An example that needs several manifests is a collection, whose last one is shown.
    path = max(path.with_suffix("").glob("blocks/*.yaml"), default=path)
    file = LoadedFile(str(path), library, ["not-portable"] * (code != "not-portable"))
    if is_about_data:
        with closing(DataReader()) as reader:
            file.check_data(reader)
    return file


def entries(text):
    start = text.find("\nparams:")
    return (text[start + 1 :] if start >= 0 else text.rpartition("blocks:\n")[2]).splitlines()


def section(rule):
    analysis = example_of(rule.code).analysis
    source, diagnostic = analysis.document.source, analysis.diagnostics[0]
    fix = next(iter(fixes_for(analysis, diagnostic)), None)
    lines = entries(source.text)
    if fix:
        lines = list(difflib.unified_diff(lines, entries(apply_edits(source.text, fix.edits)), n=100))[3:]
    report = excerpt("", source, diagnostic._replace(related=())).partition("]: ")[2]
    report = re.sub(r"(?m)^ +\d* \| ", "", report)
    # Where manifests were looked for depends on the machine.
    report = re.sub("looked in .* and the", "looked in … and the", report)
    example = "\n".join(line if len(line) < 100 else f"{line[:60]}…" for line in lines)
    return (
        f"## {rule.code}\n\n**{rule.severity.capitalize()}.** {rule.documentation}\n\n"
        f"```{'diff' if fix else 'yaml'}\n{example}\n```\n\n```text\n{report}```\n"
    )


def page():
    lists = [
        f"**{severity.capitalize()}s:** "
        + ", ".join(f"[{code}](#{code})" for code, rule in RULES.items() if rule.severity == severity)
        + "\n"
        for severity in ("error", "warning", "hint")
    ]
    return "\n".join([OPENING, *lists, *map(section, RULES.values()), CLOSING])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
