"""Completion, hover and inlay hints."""

from functools import partial

from lsprotocol import types

from spade_lsp.ide.completion import complete
from spade_lsp.ide.completion.items import Completion, CompletionKind
from spade_lsp.ide.hints import hints
from spade_lsp.ide.hover import hover
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.workspace.disk import names_in

_KINDS: dict[CompletionKind, types.CompletionItemKind] = {
    "key": types.CompletionItemKind.Property,
    "id": types.CompletionItemKind.Variable,
    "type": types.CompletionItemKind.Function,
    "port": types.CompletionItemKind.Field,
    "value": types.CompletionItemKind.EnumMember,
    "file": types.CompletionItemKind.File,
    "folder": types.CompletionItemKind.Folder,
    "snippet": types.CompletionItemKind.Snippet,
}


def register(server: Server) -> None:
    triggers = types.CompletionOptions(trigger_characters=["@", '"', "'", " ", "/", "."])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(completion)
    server.feature(types.TEXT_DOCUMENT_HOVER)(hovering)
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(inlay_hints)


def completion(ls: Server, params: types.CompletionParams) -> types.CompletionList | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    offset = document.positions.offset(params.position)
    # A space is a trigger after a dash, a colon or a comma, and not while indenting.
    is_space = params.context is not None and params.context.trigger_character == " "
    if is_space and not document.source.text.endswith(("- ", ": ", ", "), 0, offset):
        return types.CompletionList(is_incomplete=False, items=[])
    folder = document.path.parent if document.path else next(iter(ls.roots), None)
    items, has_more = complete(ls.analysis_of(document), offset, partial(names_in, folder))
    converted = [_completion_item(document, item, rank, ls.client_features.snippets) for rank, item in enumerate(items)]
    return types.CompletionList(is_incomplete=has_more, items=converted)


def hovering(ls: Server, params: types.HoverParams) -> types.Hover | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    analysis = ls.analysis_of(document)
    found = hover(analysis, document.positions.offset(params.position))
    if found is None:
        return None
    text = found.markdown
    if found.block and document.last_run and (outputs := document.last_run.outputs(analysis, found.block)):
        from spade_lsp.run_model.hover import describe_outputs

        text = f"{describe_outputs(outputs, bool(found.block.context))}\n\n---\n\n{text}"
    return types.Hover(_markdown(text), document.positions.range(found.span))


def inlay_hints(ls: Server, params: types.InlayHintParams) -> list[types.InlayHint] | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    analysis, (start, end) = ls.analysis_of(document), document.offsets(params.range)
    labels: list[tuple[int, str]] = list(hints(analysis, start, end))
    if document.last_run:
        from spade_lsp.run_model.wording import block_state

        hinted = {at for at, _ in labels}
        for block in analysis.blocks_between(start, end):
            at = document.source.line_end(block.entry.start)
            if start <= at <= end and (progress := document.last_run.progress(analysis, block)):
                labels.append((at, "· " * (at in hinted) + block_state(progress)))
    labels.sort(key=lambda label: label[0])
    return [types.InlayHint(document.positions.position(at), label, padding_left=True) for at, label in labels]


def _completion_item(document: OpenDocument, item: Completion, rank: int, snippets: bool) -> types.CompletionItem:
    snippet = item.snippet if snippets else None
    mode = types.InsertTextMode.AdjustIndentation if snippet else types.InsertTextMode.AsIs
    return types.CompletionItem(
        label=item.label,
        kind=_KINDS[item.kind],
        detail=item.detail or None,
        documentation=_markdown(item.documentation) if item.documentation else None,
        sort_text=f"{rank:03}",
        filter_text=item.filter_text or item.label,
        text_edit=types.TextEdit(document.positions.between(item.start, item.end), snippet or item.text),
        insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
        insert_text_mode=mode if item.snippet else None,
    )


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)
