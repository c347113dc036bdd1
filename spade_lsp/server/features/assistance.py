"""Hover and inlay hints."""

from collections.abc import Iterator
from functools import partial

from lsprotocol import types

from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.ide.columns.describing import describe_column
from spade_lsp.ide.columns.resolution import ColumnUse, column_at, has_facts_of_inputs, output_tables, tables_holding
from spade_lsp.ide.hints import hints
from spade_lsp.ide.hover import Hover, hover
from spade_lsp.ide.sizes import size_label
from spade_lsp.run_model.links import ViewerLinks
from spade_lsp.server.core import Server
from spade_lsp.server.deferred import PATIENCE_SECONDS, Deferrable, deferrable, has_all_facts, once_known
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.markup import markup


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_HOVER)(deferrable(server, hovering))
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(deferrable(server, inlay_hints))


def hovering(ls: Server, params: types.HoverParams) -> Deferrable[types.Hover | None]:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    analysis, offset = ls.analysis_of(document), document.positions.offset(params.position)
    found = hover(analysis, offset)
    if use := column_at(analysis, offset):
        is_ready = partial(_has_facts_of_column, use)
        return once_known(ls, document, is_ready, partial(_column_hover, ls, document, use, found))
    if found and (block := found.block):
        return once_known(ls, document, lambda now: now.facts_of(block), partial(_hover, ls, document, found))
    return _hover(ls, document, found)


def inlay_hints(ls: Server, params: types.InlayHintParams) -> Deferrable[list[types.InlayHint] | None]:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    answer = partial(_inlay_hints, ls, document, *document.offsets(params.range))
    # A client that cannot be told to ask again would never see the first sizes.
    must_wait = not ls.client_features.hint_refresh and not document.snapshot.blocks
    return once_known(ls, document, has_all_facts, answer) if must_wait else answer()


def _has_facts_of_column(use: ColumnUse, analysis: Analysis) -> bool:
    return bool(analysis.facts_of(use.block)) if use.is_own else has_facts_of_inputs(analysis, use.block)


async def _column_hover(
    server: Server, document: OpenDocument, use: ColumnUse, of_arg: Hover | None
) -> types.Hover | None:
    analysis, name = server.analysis_of(document), use.mention.name
    if not (tables := tables_holding(analysis, use)):
        return _hover(server, document, of_arg)
    extent = document.positions.range(use.span(analysis))
    profiles = [(each, await server.data.profile(document, each.query(name), PATIENCE_SECONDS)) for each in tables]
    return types.Hover(markup(describe_column(name, profiles), server.client_features.hover_markdown), extent)


def _hover(server: Server, document: OpenDocument, found: Hover | None) -> types.Hover | None:
    if found is None:
        return None
    block, features = found.block, server.client_features
    has_viewer = features.result_links and features.hover_markdown and server.is_trusted
    links = ViewerLinks(document.uri, block.label) if block and block.id and has_viewer else None
    text = "\n\n---\n\n".join([*(_tables(server, document, block, links) if block else ()), found.markdown])
    opener = f"[Show result]({links.to()})\n\n" if links else ""
    return types.Hover(markup(opener + text, features.hover_markdown), document.positions.range(found.span))


def _tables(server: Server, document: OpenDocument, block: Block, links: ViewerLinks | None) -> Iterator[str]:
    """What the last run gave and why it ran, and the preview unless that says the same."""
    run = server.runs.of(document, block)
    if not (previews := output_tables(server.analysis_of(document), block)) and not run:
        return
    from spade_lsp.run_model.hover import describe_preview, describe_run, repeats_run  # Slow to import.

    current = run.outputs if run and not run.out_of_date else None
    yield from (describe_preview(each) for each in previews if not (current and repeats_run(each, current)))
    if run and (run.outputs or run.progress.reasons or run.out_of_date):
        yield describe_run(run, bool(block.context), links)


def _inlay_hints(server: Server, document: OpenDocument, start: int, end: int) -> list[types.InlayHint]:
    analysis = server.analysis_of(document)
    labels: list[tuple[int, str]] = list(hints(analysis, start, end))
    hinted = {at for at, _ in labels}
    for block in analysis.blocks_between(start, end) if document.last_run or analysis.snapshot.blocks else ():
        at = document.source.line_end(block.entry.start)
        for label in filter(None, _states(server, document, analysis, block) if start <= at <= end else ()):
            labels.append((at, "· " * (at in hinted) + label))
            hinted.add(at)
    labels.sort(key=lambda label: label[0])
    server.hints.note_answer()
    return [types.InlayHint(document.positions.position(at), label, padding_left=True) for at, label in labels]


def _states(server: Server, document: OpenDocument, analysis: Analysis, block: Block) -> Iterator[str]:
    # For the moment that the worker needs, a size stays as it was, and does not blink at each keystroke.
    keeps_sizes = server.client_features.hint_refresh and server.data.is_busy_with(document)
    if facts := analysis.snapshot.blocks.get(block.label) if keeps_sizes else analysis.facts_of(block):
        yield size_label(facts)
    if run := server.runs.of(document, block):
        from spade_lsp.run_model.editor_wording import block_state

        yield block_state(run)
