"""The result viewer: which files a block gave, and what is in one."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_lsp.analysis.model import Block
from spade_lsp.data_worker.viewer import service
from spade_lsp.server import viewer_messages as messages
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.snapshot import contents
from spade_lsp.snapshot.listing import FileChoice, Listing, PreviewQuery
from spade_lsp.snapshot.stamps import file_stamp

if TYPE_CHECKING:
    from spade_lsp.workspace.stored_results import StoredListing

_Query = TypeVar("_Query")
_Answer = TypeVar("_Answer")

_PREVIEW_SECONDS = 30
_DATA_IS_OFF = "There is no preview while the setting `data` is off."


def register(server: Server) -> None:
    server.feature(messages.RESULT)(result)
    server.feature(messages.CONTENT)(content)
    server.feature(messages.ROWS)(rows)
    server.feature(messages.DISTRIBUTION)(distribution)


async def result(ls: Server, params: messages.ResultParams) -> messages.BlockResult:
    choice = FileChoice(None if params.item is None else tuple(params.item), params.file)
    stored = await _stored(ls, params, choice)
    if stored and not params.preview:
        listing, heading = stored
        reasons = await ls.runs.why_out_of_date(*_find(ls, params)) if listing.path else []
    else:
        listing, heading, reasons = await _preview(ls, params, choice), "Live preview", []
    items = [messages.ResultItem(list(keys), keys in listing.failed) for keys in listing.items]
    stamp = file_stamp(listing.path) if listing.path else None
    return messages.BlockResult(
        block=_find(ls, params)[1].label,
        origin="run" if stored and not params.preview else "preview",
        has_run=bool(stored),
        heading=heading,
        out_of_date=reasons,
        remarks=listing.remarks,
        items=items if any(map(any, listing.items)) else [],
        item=list(listing.item),
        files=listing.files,
        file=listing.file,
        path=listing.path,
        version=f"{listing.path} {stamp and stamp[:2]}",
    )


async def content(ls: Server, params: contents.ContentQuery) -> contents.Content:
    return await _view(ls, service.content, params)


async def rows(ls: Server, params: contents.RowsQuery) -> contents.Rows:
    return await _view(ls, service.rows, params)


async def distribution(ls: Server, params: contents.DistributionQuery) -> contents.Distribution:
    return await _view(ls, service.distribution, params)


def _find(server: Server, params: messages.ResultParams) -> tuple[OpenDocument, Block]:
    """A block is valid only until the next edit, so it is found again after each wait."""
    _require_trust(server)
    document = server.spade_document(server.canonical_uri(params.uri))
    if document is None or document.kind != "pipeline":
        raise _refusal("its pipeline is not open")
    if (block := server.analysis_of(document).find(params.block)) is None:
        raise _refusal(f"the pipeline has no block {params.block}")
    return document, block


async def _stored(server: Server, params: messages.ResultParams, choice: FileChoice) -> "StoredListing | None":
    from spade_lsp.run_model.failures import item_name  # These are slow to import, and checking needs none.
    from spade_lsp.run_model.wording import own_error, printable
    from spade_lsp.workspace.planning import plan_id
    from spade_lsp.workspace.stored_results import list_stored

    document, block = _find(server, params)
    if document.path is None:
        return None
    only_item = tuple(run.only_item) if (run := server.runs.of(document, block)) else ()
    choice = choice._replace(item=only_item) if choice.item is None and only_item else choice
    stored = await asyncio.to_thread(list_stored, document.path, plan_id(block), choice)
    if stored and only_item:
        stored.listing.remarks.append(f"The last run was of item {item_name(only_item)} alone.")
    if stored and run:
        failures = (each for each in run.failures if tuple(each.keys) == stored.listing.item)
        stored.listing.remarks.extend(own_error(each) or printable(each.message) for each in failures)
    return stored


async def _preview(server: Server, params: messages.ResultParams, choice: FileChoice) -> Listing:
    await server.data.wait_until(_find(server, params)[0], lambda: False, _PREVIEW_SECONDS)
    document, block = _find(server, params)
    facts = server.analysis_of(document).facts_of(block)
    query = facts and PreviewQuery(facts.version, choice, str(server.viewer.previews))
    listing = await server.data.export(document, query, _PREVIEW_SECONDS) if query else None
    if listing and listing.path:
        return listing
    from spade_lsp.workspace.missing_previews import why_no_preview

    document, block = _find(server, params)
    remark = why_no_preview(server.analysis_of(document), block) if server.settings.data else _DATA_IS_OFF
    return Listing([], (), [], None, None, [remark])


async def _view(server: Server, function: Callable[[_Query], _Answer | contents.Unviewable], query: _Query) -> _Answer:
    _require_trust(server)
    if isinstance(answer := await server.viewer.ask(function, query), contents.Unviewable):
        raise _refusal(answer.reason)
    return answer


def _require_trust(server: Server) -> None:
    if not server.is_trusted:
        raise _refusal("no data is read in an untrusted workspace")


def _refusal(reason: str) -> JsonRpcException:
    return JsonRpcException(f"Cannot be shown: {reason}.", types.LSPErrorCodes.RequestFailed)
