"""The code lenses, the commands that start and cancel a run, and what a plug-in asks before and after one."""

import asyncio

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from spade_lsp.analysis.diagnostics import Diagnostic
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument, path_of
from spade_lsp.server.features.graph import SHOW_GRAPH
from spade_lsp.server.messages import (
    LAST_RUN,
    NEEDED_FILES,
    RUN,
    DocumentParams,
    NeededFilesParams,
    Refusal,
    RunCommandResult,
    RunStatusParams,
)
from spade_lsp.workspace.disk import NotText, read_source, stamp, why_unreadable

_CANCEL = "spade.cancel"


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)
    server.feature(LAST_RUN)(last_run)
    server.feature(NEEDED_FILES)(needed_files)
    server.command(RUN)(run)
    server.command(_CANCEL)(cancel)


def code_lenses(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None or document.kind != "pipeline":
        return None
    analysis, uri = ls.analysis_of(document), document.uri

    def lens(offset: int, title: str, command: str, *more: object) -> types.CodeLens:
        place = document.positions.between(offset, offset)
        return types.CodeLens(place, types.Command(title, command, arguments=[uri, *more]))

    top = analysis.document.root.start if analysis.document.root else 0
    show_graph, blocks = lens(top, "Show graph", SHOW_GRAPH), [block for block in analysis.blocks if block.id]
    if uri in ls.running:
        # Each block keeps a lens, or the lines would jump under the cursor when a run starts and ends.
        return [
            lens(top, "Cancel", _CANCEL),
            show_graph,
            *(lens(each.entry.start, "Cancel", _CANCEL) for each in blocks),
        ]
    if not ls.is_trusted:
        return [show_graph]
    until = [lens(block.entry.start, "Run up to here", RUN, {"until": block.label}) for block in blocks]
    return [lens(top, "Run", RUN), show_graph, *until]


async def run(ls: Server, params: types.ExecuteCommandParams) -> RunCommandResult:
    # Imported here because checking needs none of it, and the server starts sooner without.
    from spade_lsp.server.runs.request import read_request
    from spade_lsp.server.runs.session import RunSession
    from spade_lsp.workspace.planning import CannotRun

    request = read_request(params.arguments)
    uri = ls.canonical_uri(request.uri)
    if active := ls.running.get(uri):
        # The same request again is a double click, and the run that it asks for is under way.
        message = "" if active.options == request.given else "Not started: it is already running."
        return _refused(ls, Refusal(message, None, already_running=True))
    try:
        document = ls.documents.get(uri) or _from_disk(ls, uri)
        if document.kind != "pipeline":
            raise CannotRun("it is not a Spade pipeline")
        session = RunSession(ls, document, request)
    except CannotRun as refusal:
        return _refused(ls, _explained(str(refusal), refusal.error, document))
    except (OSError, NotText) as error:
        return _refused(ls, Refusal(f"Not started: {why_unreadable(error)}.", None, already_running=False))
    try:
        # Cancelling the request must not abandon the runner, which has yet to stop its blocks and say so.
        return await asyncio.shield(ls.in_background(session.complete(params.work_done_token)))
    finally:
        session.cancel.set()


async def cancel(ls: Server, params: types.ExecuteCommandParams) -> None:
    match params.arguments or [None]:
        case [None]:
            cancels = list(ls.running.values())
        case [str(uri)]:
            cancels = [each for known, each in ls.running.items() if known == ls.canonical_uri(uri)]
        case _:
            raise JsonRpcInvalidParams(f"{_CANCEL} takes a document's URI, or nothing.")
    for each in cancels:
        each.cancel.set()


async def last_run(ls: Server, params: DocumentParams) -> RunStatusParams | None:
    if (document := ls.spade_document(params.uri)) is None or document.kind != "pipeline":
        return None
    await ls.runs.refresh(document)
    if document.last_run is None:
        return None
    from spade_lsp.server.runs.status import last_status

    return last_status(ls, document)


async def needed_files(ls: Server, params: NeededFilesParams) -> list[str]:
    from spade_lsp.server.runs.needed_files import needed_by_run
    from spade_lsp.server.runs.request import read_request

    request, document = read_request([params.uri, params.options]), ls.spade_document(params.uri)
    if document is None or document.kind != "pipeline" or not ls.is_trusted:
        return []
    paths = {uri: path for uri in params.files if (path := path_of(uri)) and path != document.path}
    needed = await needed_by_run(ls, document, request, paths.values())
    return [uri for uri, path in paths.items() if path in needed]


def _explained(reason: str, error: Diagnostic | None, document: OpenDocument) -> Refusal:
    if error is None:
        return Refusal(f"Not started: {reason}.", None, already_running=False)
    place = document.positions.range(error.span)
    message = f"Not started: {reason}. Line {place.start.line + 1}: {error.message.removesuffix('.')}"
    return Refusal(message + "." * (not message.endswith("?")), place, already_running=False)


def _refused(server: Server, refusal: Refusal) -> RunCommandResult:
    if refusal.message and not server.client_features.refusals:
        kind = types.MessageType.Info if refusal.already_running else types.MessageType.Error
        server.show_message(kind, refusal.message)
    return RunCommandResult("refused", None, None, False, refusal)


def _from_disk(server: Server, uri: str) -> OpenDocument:
    path = path_of(uri)
    if path is None or stamp(path) is None:
        raise FileNotFoundError(f"{uri} is neither open nor a file")
    document = OpenDocument(uri, read_source(path).text, None, server.client_features.encoding)
    document.kind = "pipeline"
    return document
