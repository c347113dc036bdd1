"""Code actions: quick fixes, fix-all, refactorings, and running a failed item."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CodeActionKind
from pygls.exceptions import JsonRpcInvalidParams

from spade_lsp.analysis import ids
from spade_lsp.analysis.diagnostics import CheckedAnalysis, Diagnostic, Fix
from spade_lsp.analysis.fixing import fix_all, fixes_for, silencers_for
from spade_lsp.ide.refactoring import make_explicit, use_short_codes
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.features.block_creation import creations
from spade_lsp.server.features.diagnostics import convert, run_warnings
from spade_lsp.server.features.edit_commands import edit_command
from spade_lsp.server.messages import RUN
from spade_lsp.syntax.differences import edits_between
from spade_lsp.syntax.source import Edit
from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.lockfiles import LockfileError, bind

_BIND_CODES = "spade.bindCodes"
_MOST_DIAGNOSTICS = 20
_MOST_ITEMS = 10


class _Action(NamedTuple):
    title: str
    kind: CodeActionKind
    edits: Sequence[Edit] = ()
    command: types.Command | None = None
    """Runs after the edits."""
    diagnostic: Diagnostic | None = None
    is_preferred: bool = False
    creation: types.WorkspaceEdit | None = None
    """In place of `edits`, for an action that creates files."""


def register(server: Server) -> None:
    server.command(_BIND_CODES)(bind_codes)


def register_for_client(server: Server) -> None:
    """Only a client that takes literals may be told their kinds."""
    kinds = [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite, CodeActionKind.SourceFixAll]
    options = types.CodeActionOptions(kinds) if server.client_features.action_literals else None
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(code_actions)


def code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction] | list[types.Command] | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    analysis, (start, end), only = ls.analysis_of(document), document.offsets(params.range), params.context.only

    def is_wanted(kind: CodeActionKind) -> bool:
        return not only or any(f"{kind.value}.".startswith(f"{getattr(each, 'value', each)}.") for each in only)

    actions: list[_Action] = []
    if is_wanted(CodeActionKind.QuickFix):
        actions += _quick_fixes(ls, document, analysis, start, end)
        actions += _item_runs(ls, document, analysis, start, end)
    if is_wanted(CodeActionKind.RefactorRewrite):
        actions += _refactorings(document, analysis, start, end)
    # An editor asks on each move of the cursor, which is too often to try every fix in the file.
    if is_wanted(CodeActionKind.SourceFixAll) and (
        only or params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    ):
        actions += _fix_all(ls, document, analysis)
    if ls.client_features.action_literals:
        return [_literal(ls, document, action) for action in actions]
    return list(filter(None, (_command(ls, document, action) for action in actions)))


async def bind_codes(ls: Server, params: types.ExecuteCommandParams) -> None:
    match params.arguments:
        case [str(uri), dict(bindings)] if all(_is_binding(*pair) for pair in bindings.items()):
            document = ls.spade_document(uri)
        case _:
            raise JsonRpcInvalidParams(f"{_BIND_CODES} takes a document's URI, and an object from short code to UUID.")
    if document is None or document.path is None:
        raise JsonRpcInvalidParams(f"{uri} is not an open pipeline with a file.")
    try:
        bind(document.path, bindings, ls.analysis_of(document))
    except LockfileError as error:
        ls.show_message(types.MessageType.Error, f"The UUIDs were not kept: {error}. Undo the edit to get them back.")
    ls.recheck(document)


def _is_binding(name: str, uuid: object) -> bool:
    return ids.is_short_code(name) and isinstance(uuid, str) and ids.uuid_key(uuid) is not None


def _literal(server: Server, document: OpenDocument, action: _Action) -> types.CodeAction:
    return types.CodeAction(
        action.title,
        action.kind,
        diagnostics=[convert(server, document, action.diagnostic)] if action.diagnostic else None,
        is_preferred=(action.is_preferred and server.client_features.preferred_actions) or None,
        edit=document.workspace_edit(action.edits) if action.edits else action.creation,
        command=action.command,
    )


def _command(server: Server, document: OpenDocument, action: _Action) -> types.Command | None:
    """None if the client has no way to make its edits."""
    if not action.edits:
        return None if action.creation else action.command
    can_edit = server.client_features.apply_edit
    return edit_command(document, action.title, action.edits, action.command) if can_edit else None


def _action(fix: Fix, kind: CodeActionKind) -> _Action:
    return _Action(fix.title.replace("`", ""), kind, fix.edits)


def _quick_fixes(
    server: Server, document: OpenDocument, analysis: CheckedAnalysis, start: int, end: int
) -> Iterator[_Action]:
    """For the diagnostics on those lines, and first for those under the cursor."""

    def touches(diagnostic: Diagnostic, first: int, last: int) -> bool:
        is_shared = diagnostic.code == "ambiguous-match"
        spans = [diagnostic.span, *(each.span for each in diagnostic.related if is_shared)]
        return any(span.touches(first, last) for span in spans)

    lines = document.source.line_start(start), document.source.line_end(end)
    shown = list(analysis.diagnostics)
    for block in analysis.blocks_between(*lines):
        # One comment silences them all.
        shown += run_warnings(server, analysis, block, server.runs.of(document, block))[:1]
    near = [each for each in shown if touches(each, *lines)]
    near = sorted(near, key=lambda each: not touches(each, start, end))[:_MOST_DIAGNOSTICS]
    # One comment silences a rule's every diagnostic on a line, and one fix may mend several too.
    distinct: dict[tuple[object, ...], _Action] = {}
    for action in _remedies(server, document, analysis, near):
        distinct.setdefault((action.title, *action.edits), action)
    yield from distinct.values()


def _remedies(
    server: Server, document: OpenDocument, analysis: CheckedAnalysis, diagnostics: list[Diagnostic]
) -> Iterator[_Action]:
    kind = CodeActionKind.QuickFix
    for diagnostic in diagnostics:
        for rank, fix in enumerate(fixes_for(analysis, diagnostic)):
            yield _action(fix, kind)._replace(diagnostic=diagnostic, is_preferred=rank == 0)
        for title, edit, command in creations(server, document, analysis, diagnostic):
            yield _Action(title, kind, command=command, diagnostic=diagnostic, creation=edit)
    for diagnostic in diagnostics:
        yield from (_action(fix, kind)._replace(diagnostic=diagnostic) for fix in silencers_for(analysis, diagnostic))


def _item_runs(
    server: Server, document: OpenDocument, analysis: CheckedAnalysis, start: int, end: int
) -> Iterator[_Action]:
    run, source = document.last_run, document.source
    if run is None or document.uri in server.running:
        return
    from spade_lsp.run_model.failures import item_name  # Slow to import.

    for block in analysis.blocks_between(source.line_start(start), source.line_end(end)):
        for keys in run.failed_items(block)[:_MOST_ITEMS]:
            title = f"Run only item {item_name(keys)}, up to {block.label}"
            arguments = [document.uri, {**run.arguments, "until": block.label, "items": list(keys)}]
            yield _Action(title, CodeActionKind.QuickFix, command=types.Command(title, RUN, arguments=arguments))


def _refactorings(document: OpenDocument, analysis: CheckedAnalysis, start: int, end: int) -> Iterator[_Action]:
    yield from (_action(fix, CodeActionKind.RefactorRewrite) for fix in make_explicit(analysis, start, end))
    source = document.source
    near = analysis.blocks_between(source.line_start(start), source.line_end(end))
    is_relevant = not near or any(ids.uuid_key(word.text) for block in near for word in block.words)
    if document.path and is_relevant and (found := use_short_codes(analysis)):
        command = types.Command("Keep the UUIDs", _BIND_CODES, arguments=[document.uri, found[1]])
        yield _action(found[0], CodeActionKind.RefactorRewrite)._replace(command=command)


def _fix_all(server: Server, document: OpenDocument, analysis: CheckedAnalysis) -> Iterator[_Action]:
    # The document's own checker would move the nodes of the current analysis.
    checker, source = Checker(document.path), document.source
    text, applied = fix_all(
        analysis, lambda each: checker.analyze(each, document.kind, server.library, server.settings.ignore)
    )
    if applied:
        yield _Action("Fix all that has one right answer", CodeActionKind.SourceFixAll, edits_between(source, text))
