"""A block's outputs, from the last run or from its preview, in Markdown."""

from spade_blocks.wording import counted
from spade_lsp.ide.columns.resolution import OutputTable
from spade_lsp.ide.describing import fenced, literal, paragraphs, plain, prose
from spade_lsp.ide.sizes import table_size
from spade_lsp.run_model.block_run import BlockRun
from spade_lsp.run_model.editor_wording import only_item
from spade_lsp.run_model.links import ViewerLinks
from spade_lsp.run_model.table_text import table_text
from spade_lsp.run_model.wording import artifact_size
from spade_lsp.snapshot.facts import TableFacts
from spade_lsp.snapshot.listing import file_label
from spade_runner import events

_COLUMNS_SHOWN = 8
_COLUMNS_LISTED = 60
_WIDEST_CELL = 24


def describe_run(run: BlockRun, is_in_map: bool, links: ViewerLinks | None) -> str:
    artifacts, item, progress = run.outputs.artifacts if run.outputs else [], only_item(run.only_item), run.progress
    remarks = [plain(item)] if item else ["partial" * run.is_partial, "first item" * bool(is_in_map and artifacts)]
    return paragraphs(
        f"**{', '.join(filter(None, ['Last run', *remarks]))}**",
        f"Out of date: {prose('; '.join(run.out_of_date))}" if run.out_of_date else "",
        f"Why it ran: {prose('; '.join(progress.reasons))}" if progress.reasons else "",
        *(_artifact(each, links, len(artifacts) > 1) for each in artifacts),
    )


def describe_preview(output: OutputTable) -> str:
    table = output.table
    title = "**From the last run**" if output.facts.is_from_last_run else "**Preview**"
    rows = "rows unknown until the problem above is mended" if table.rows is None else table_size(table)
    heading = f"{literal(output.output)}: {counted(len(table.columns), 'column')}, {rows}"
    return paragraphs(title, heading, _first_rows(_as_preview(table)))


def repeats_run(output: OutputTable, outputs: events.Outputs) -> bool:
    """Whether the preview adds nothing to what the run gave. A sample never does."""
    ran = next((each.table for each in outputs.artifacts if each.output == output.output), None)
    return ran is not None and (output.table.is_sample or ran == _as_preview(output.table))


def _artifact(artifact: events.Artifact, links: ViewerLinks | None, has_other_outputs: bool) -> str:
    label = file_label(artifact.output, artifact.path.name, has_other_outputs)
    link = f"[{plain(artifact.path.name)}](<{links.to(label) if links else artifact.path.as_uri()}>)"
    heading, table = f"{literal(artifact.output)}: {link}, {artifact_size(artifact)}", artifact.table
    return paragraphs(heading, _first_rows(table) if table and table.columns else "")


def _first_rows(table: events.TablePreview) -> str:
    text = table_text(table, cell_width=_WIDEST_CELL, most_columns=_COLUMNS_SHOWN)
    others = [literal(name) for name, _ in table.columns[text.columns_shown : _COLUMNS_LISTED]]
    rest = [f"and {len(table.columns) - _COLUMNS_LISTED:,} more"] if len(table.columns) > _COLUMNS_LISTED else []
    # Some editors draw a Markdown table without gaps, and others not at all.
    return paragraphs(fenced("\n".join(text.lines)), f"More columns: {', '.join(others + rest)}" if others else "")


def _as_preview(table: TableFacts) -> events.TablePreview:
    columns = [(name, column.dtype) for name, column in table.columns.items()]
    return events.TablePreview(columns=columns, rows=table.rows or 0, head=table.head)
