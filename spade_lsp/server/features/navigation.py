"""Definitions, references, highlights, symbols, folding and rename."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_lsp.analysis.lockfile import move_binding
from spade_lsp.ide import navigation
from spade_lsp.ide.columns.navigation import column_definitions, column_references, origin_locations
from spade_lsp.ide.columns.renaming import renamable_origins, rename_column
from spade_lsp.ide.columns.resolution import ColumnUse, column_at
from spade_lsp.ide.refactoring import CannotRename, renamable, rename_at, renamed_code
from spade_lsp.server.core import Server
from spade_lsp.server.deferred import Deferrable, deferrable, has_all_facts, once_known
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.positions import Positions
from spade_lsp.syntax.source import BOM, Source
from spade_lsp.workspace.lockfiles import lockfile_path
from spade_lsp.workspace.projects import ProjectFiles

_MOST_SYMBOLS = 500
_SYMBOL_KINDS = {
    "standard": types.SymbolKind.Function,
    "map": types.SymbolKind.Array,
    "reduce": types.SymbolKind.Struct,
    None: types.SymbolKind.Field,
}
_OLDER_KINDS = {types.SymbolKind.Struct: types.SymbolKind.Class}
"""What stands in for each kind that LSP's first version lacks."""


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(deferrable(server, definition))
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(deferrable(server, references))
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)(highlights)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(document_symbols)
    server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)(folding)
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(deferrable(server, prepare_rename))
    server.feature(types.TEXT_DOCUMENT_RENAME)(deferrable(server, rename))
    files = ProjectFiles()

    @server.feature(types.WORKSPACE_SYMBOL)
    def workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        return list(islice(_matching_symbols(server, files, params.query.lower()), _MOST_SYMBOLS))


def definition(ls: Server, params: types.DefinitionParams) -> Deferrable[types.Location | list[types.Location] | None]:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    offset = document.positions.offset(params.position)
    use = column_at(ls.analysis_of(document), offset)

    def answer() -> types.Location | list[types.Location] | None:
        analysis = ls.analysis_of(document)
        places = (
            column_definitions(analysis, use) if use else list(filter(None, [navigation.definition(analysis, offset)]))
        )
        found = [ls.location(document, *place) for place in places]
        return found[0] if len(found) == 1 else found or None

    return once_known(ls, document, has_all_facts, answer) if use else answer()


def references(ls: Server, params: types.ReferenceParams) -> Deferrable[list[types.Location] | None]:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    with_definitions = params.context.include_declaration
    if use := column_at(ls.analysis_of(document), document.positions.offset(params.position)):
        return once_known(ls, document, has_all_facts, partial(_column_references, ls, document, use, with_definitions))
    return [
        ls.location(document, None, span)
        for span, is_definition in _mentions(ls, document, params.position)
        if with_definitions or not is_definition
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
    kinds = ls.client_features.document_symbol_kinds
    if not ls.client_features.symbol_tree:
        return [_flat_symbol(symbol, document.uri, positions, kinds) for symbol in symbols]
    return [
        types.DocumentSymbol(
            each.name, _symbol_kind(each, kinds), positions.range(each.span), positions.range(each.head), each.detail
        )
        for each in symbols
    ]


def folding(ls: Server, params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
    document = ls.spade_document(params.text_document.uri)
    return [types.FoldingRange(*lines) for lines in navigation.folds(ls.analysis_of(document))] if document else None


def prepare_rename(ls: Server, params: types.PrepareRenameParams) -> Deferrable[types.PrepareRenamePlaceholder | None]:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    offset = document.positions.offset(params.position)
    use = column_at(ls.analysis_of(document), offset)

    def answer() -> types.PrepareRenamePlaceholder | None:
        analysis = ls.analysis_of(document)
        with _refusing():
            found = (
                (use.span(analysis), use.mention.name)
                if use and renamable_origins(analysis, use)
                else renamable(analysis, offset)
            )
        return types.PrepareRenamePlaceholder(document.positions.range(found[0]), found[1]) if found else None

    return once_known(ls, document, has_all_facts, answer) if use else answer()


def rename(ls: Server, params: types.RenameParams) -> Deferrable[types.WorkspaceEdit | None]:
    document = ls.spade_document(params.text_document.uri)
    if document is None:
        return None
    offset, name = document.positions.offset(params.position), params.new_name
    use = column_at(ls.analysis_of(document), offset)

    def answer() -> types.WorkspaceEdit:
        analysis = ls.analysis_of(document)
        with _refusing():
            edit = document.workspace_edit(
                rename_column(analysis, use, name) if use else rename_at(analysis, offset, name)
            )
        if not use and (codes := renamed_code(analysis, offset, name)):
            edit.changes = {**(edit.changes or {}), **_lockfile_changes(ls, document, *codes)}
        return edit

    return once_known(ls, document, has_all_facts, answer) if use else answer()


def _lockfile_changes(server: Server, document: OpenDocument, old: str, new: str) -> dict[str, list[types.TextEdit]]:
    """The editor makes them, so that one undo takes back both files. Its buffer may hold an earlier rename."""
    if document.path is None:
        return {}
    uri, stored = server.uri_of(lockfile_path(document.path)), server.analysis_of(document).lockfile.source
    if opened := server.documents.get(uri):
        source = opened.source
    else:
        source = Source(stored.text.removeprefix(BOM) if stored else "")
    positions = Positions(source, server.client_features.encoding)
    edits = sorted(move_binding(source, old, new))
    return {uri: [types.TextEdit(positions.between(start, end), text) for start, end, text in edits]} if edits else {}


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except CannotRename as refusal:
        raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed) from None


def _column_references(
    server: Server, document: OpenDocument, use: ColumnUse, with_definitions: bool
) -> list[types.Location]:
    analysis = server.analysis_of(document)
    origins, uses = column_references(analysis, use)
    places = [place for origin in origins if with_definitions for place in origin_locations(analysis, origin)]
    source = analysis.document.source
    places += [navigation.Location(source, each.span(analysis)) for each in uses if each.mention.syntax != "new-column"]
    return [server.location(document, *place) for place in places]


def _mentions(server: Server, document: OpenDocument, position: types.Position) -> list[navigation.Mention]:
    analysis, offset = server.analysis_of(document), document.positions.offset(position)
    if use := column_at(analysis, offset):
        uses = column_references(analysis, use).uses
        return [navigation.Mention(each.span(analysis), each.mention.syntax == "new-column") for each in uses]
    return navigation.mentions(analysis, offset)


def _symbol_kind(symbol: navigation.Symbol, known: Collection[int]) -> types.SymbolKind:
    kind = _SYMBOL_KINDS[symbol.kind]
    return kind if kind in known else _OLDER_KINDS.get(kind, kind)


def _flat_symbol(
    symbol: navigation.Symbol, uri: str, positions: Positions, kinds: Collection[int]
) -> types.SymbolInformation:
    location = types.Location(uri, positions.range(symbol.head))
    return types.SymbolInformation(location, symbol.name, _symbol_kind(symbol, kinds), container_name=symbol.detail)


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
                yield _flat_symbol(symbol, uri, positions, server.client_features.workspace_symbol_kinds)
