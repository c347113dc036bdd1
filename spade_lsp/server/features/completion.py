"""Completion."""

from collections.abc import Awaitable, Sequence
from dataclasses import replace
from functools import partial

from lsprotocol import types

from spade_lsp.ide.completion import complete
from spade_lsp.ide.completion.arg_cursor import ArgCursor, find_arg_cursor
from spade_lsp.ide.completion.data import complete_in_arg
from spade_lsp.ide.completion.items import Completion, CompletionKind
from spade_lsp.ide.completion.placeholders import complete_placeholder
from spade_lsp.server.capabilities import ClientFeatures
from spade_lsp.server.core import Server
from spade_lsp.server.deferred import PATIENCE_SECONDS, Deferrable, deferrable, once_known
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.markup import markup
from spade_lsp.server.positions import Positions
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
    "column": types.CompletionItemKind.Field,
    "function": types.CompletionItemKind.Function,
    "keyword": types.CompletionItemKind.Keyword,
}
_OLDER_KINDS = {
    types.CompletionItemKind.EnumMember: types.CompletionItemKind.Value,
    types.CompletionItemKind.Folder: types.CompletionItemKind.File,
}
"""What stands in for each kind that LSP's first version lacks."""
_TRIGGERS = ["@", '"', "'", " ", "/", "."]
_TRIGGERS_IN_ARGS = ["=", "(", "{"]
_NOT_YET = types.CompletionList(is_incomplete=True, items=[])
"""Incomplete, so that an editor asks again for the keys that were typed while it waited."""


def register(server: Server) -> None:
    options = types.CompletionOptions(trigger_characters=[*_TRIGGERS, *_TRIGGERS_IN_ARGS])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, options)(deferrable(server, completion))


def completion(ls: Server, params: types.CompletionParams) -> Deferrable[types.CompletionList | None]:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    analysis, offset = ls.analysis_of(document), document.positions.offset(params.position)
    trigger = params.context.trigger_character if params.context else None
    # A space is a trigger after a dash, a colon or a comma, and not while indenting.
    is_idle_space = trigger == " " and not document.source.text.endswith(("- ", ": ", ", "), 0, offset)
    if (placeholders := complete_placeholder(analysis, offset)) is not None:
        return _listed(ls, document.positions, placeholders, has_more=False)
    if trigger != "{" and (cursor := find_arg_cursor(analysis, offset)):
        is_asked_for = not params.context or params.context.trigger_kind == types.CompletionTriggerKind.Invoked
        answer = partial(_in_arg, ls, document, cursor, is_asked_for, is_idle_space)
        found = once_known(ls, document, lambda now: replace(cursor, analysis=now).is_ready, answer)
        return _unless_overtaken(found) if isinstance(found, Awaitable) else found
    if is_idle_space or trigger in _TRIGGERS_IN_ARGS:
        return _NOT_YET
    return _listed(ls, document.positions, *complete(analysis, offset, partial(names_in, ls.folder_of(document))))


async def _unless_overtaken(answer: Awaitable[types.CompletionList | None]) -> types.CompletionList:
    """There is no answer once the text has changed."""
    return await answer or _NOT_YET


def _in_arg(
    server: Server, document: OpenDocument, cursor: ArgCursor, is_asked_for: bool, is_idle_space: bool
) -> Deferrable[types.CompletionList]:
    cursor.analysis, positions = server.analysis_of(document), document.positions
    found = complete_in_arg(cursor)
    if (is_idle_space and not found.query) or not (is_asked_for or found.is_expected):
        return _NOT_YET
    if (query := found.query) is None:
        is_early = server.data.is_busy_with(document) and not cursor.is_ready
        return _listed(server, positions, found.items, found.is_narrowed or is_early)

    async def with_values() -> types.CompletionList:
        profile = await server.data.profile(document, query, PATIENCE_SECONDS)
        values = list(found.value_items(profile)) if profile else []
        # Asked again at each key, we can find rarer values, and close the list once a number is typed.
        return _listed(server, positions, [*values, *found.items], has_more=True)

    return with_values()


def _listed(server: Server, positions: Positions, items: Sequence[Completion], has_more: bool) -> types.CompletionList:
    converted = [_item(positions, item, rank, server.client_features) for rank, item in enumerate(items)]
    return types.CompletionList(is_incomplete=has_more, items=converted)


def _item(positions: Positions, item: Completion, rank: int, features: ClientFeatures) -> types.CompletionItem:
    snippet = item.snippet if features.snippets else None
    mode = types.InsertTextMode.AdjustIndentation if snippet else types.InsertTextMode.AsIs
    others = [types.TextEdit(positions.between(start, end), text) for start, end, text in item.other_edits]
    kind = _KINDS[item.kind]
    return types.CompletionItem(
        label=item.label,
        kind=kind if kind in features.completion_kinds else _OLDER_KINDS.get(kind, kind),
        detail=item.detail or None,
        documentation=_documentation(item, features),
        sort_text=f"{rank:03}",
        filter_text=item.filter_text or item.label,
        text_edit=types.TextEdit(positions.between(item.start, item.end), snippet or item.text),
        additional_text_edits=others or None,
        insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
        insert_text_mode=mode if item.snippet and mode in features.insert_text_modes else None,
    )


def _documentation(item: Completion, features: ClientFeatures) -> types.MarkupContent | str | None:
    if not item.documentation:
        return None
    content = markup(item.documentation, features.completion_markdown)
    return content if features.completion_markdown else content.value  # Every client takes a string.
