"""Definitions, references, highlights, symbols, folding and rename."""

from collections.abc import Iterator
from itertools import islice

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_lsp.ide import navigation
from spade_lsp.ide.refactoring import CannotRename, renamable, rename_at
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.positions import Positions
from spade_lsp.workspace.projects import ProjectFiles

_MOST_SYMBOLS = 500
_SYMBOL_KINDS = {
    "standard": types.SymbolKind.Function,
    "map": types.SymbolKind.Array,
    "reduce": types.SymbolKind.Struct,
    None: types.SymbolKind.Field,
}


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(definition)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(references)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)(highlights)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(document_symbols)
    server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)(folding)
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(prepare_rename)
    server.feature(types.TEXT_DOCUMENT_RENAME)(rename)
    files = ProjectFiles()

    @server.feature(types.WORKSPACE_SYMBOL)
    def workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        return list(islice(_matching_symbols(server, files, params.query.lower()), _MOST_SYMBOLS))


def definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    document = ls.spade_document(params.text_document.uri)
    found = document and navigation.definition(ls.analysis_of(document), document.positions.offset(params.position))
    return ls.location(document, *found) if document and found else None


def references(ls: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    return [
        ls.location(document, None, span)
        for span, is_definition in _mentions(ls, document, params.position)
        if params.context.include_declaration or not is_definition
    ]


def highlights(ls: Server, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight] | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    kinds = types.DocumentHighlightKind
    return [
        types.DocumentHighlight(document.positions.range(span), kinds.Write if is_definition else kinds.Read)
        for span, is_definition in _mentions(ls, document, params.position)
    ]


def document_symbols(
    ls: Server, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    symbols, positions = navigation.symbols(ls.analysis_of(document)), document.positions
    if not ls.client_features.symbol_tree:
        return [_flat_symbol(symbol, document.uri, positions) for symbol in symbols]
    return [
        types.DocumentSymbol(name, _SYMBOL_KINDS[kind], positions.range(span), positions.range(head), detail)
        for name, detail, kind, span, head in symbols
    ]


def folding(ls: Server, params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
    document = ls.spade_document(params.text_document.uri)
    return [types.FoldingRange(*lines) for lines in navigation.folds(ls.analysis_of(document))] if document else None


def prepare_rename(ls: Server, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    document = ls.spade_document(params.text_document.uri)
    found = document and renamable(ls.analysis_of(document), document.positions.offset(params.position))
    return types.PrepareRenamePlaceholder(document.positions.range(found[0]), found[1]) if document and found else None


def rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    try:
        edits = rename_at(ls.analysis_of(document), document.positions.offset(params.position), params.new_name)
    except CannotRename as refusal:
        raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed) from None
    return document.workspace_edit(edits)


def _mentions(server: Server, document: OpenDocument, position: types.Position) -> list[navigation.Mention]:
    return navigation.mentions(server.analysis_of(document), document.positions.offset(position))


def _flat_symbol(symbol: navigation.Symbol, uri: str, positions: Positions) -> types.SymbolInformation:
    location = types.Location(uri, positions.range(symbol.head))
    return types.SymbolInformation(location, symbol.name, _SYMBOL_KINDS[symbol.kind], container_name=symbol.detail)


def _matching_symbols(server: Server, files: ProjectFiles, query: str) -> Iterator[types.SymbolInformation]:
    opened = {document.path for document in server.documents.values()}
    analyses = [(uri, server.analysis_of(each)) for uri, each in server.documents.items() if each.kind == "pipeline"]
    for path, analysis in files.pipelines(server.roots, server.library):
        if path not in opened and server.settings.forced_kind(path, server.roots) != "other":
            analyses.append((server.uri_of(path), analysis))
    for uri, analysis in analyses:
        positions = Positions(analysis.document.source, server.client_features.encoding)
        for symbol in navigation.symbols(analysis):
            letters = iter(symbol.name.lower())
            if query in symbol.detail.lower() or all(letter in letters for letter in query):
                yield _flat_symbol(symbol, uri, positions)
