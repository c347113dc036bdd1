"""A block's outputs from the last run, in Markdown."""

from spade_lsp.ide.describing import fenced, literal, paragraphs, plain
from spade_lsp.run_model.table_text import table_text
from spade_lsp.run_model.wording import artifact_size
from spade_runner import events

_COLUMNS_SHOWN = 8
_COLUMNS_LISTED = 60
_WIDEST_CELL = 24


def describe_outputs(outputs: events.Outputs, is_first_item: bool) -> str:
    title = "**Last run, first item**" if is_first_item else "**Last run**"
    return paragraphs(title, *map(_artifact, outputs.artifacts))


def _artifact(artifact: events.Artifact) -> str:
    link = f"[{plain(artifact.path.name)}](<{artifact.path.as_uri()}>)"
    heading, table = f"{literal(artifact.output)}: {link}, {artifact_size(artifact)}", artifact.table
    if table is None or not table.columns:
        return heading
    text = table_text(table, cell_width=_WIDEST_CELL, most_columns=_COLUMNS_SHOWN)
    others = table.columns[text.columns_shown : _COLUMNS_LISTED]
    more = f"More columns: {', '.join(literal(name) for name, _ in others)}" if others else ""
    # Some editors draw a Markdown table without gaps, and others not at all.
    return paragraphs(heading, fenced("\n".join(text.lines)), more)
