"""Follows the editor's buffers, and the files on disk."""

from lsprotocol import types

from spade_blocks.conventions.file_kinds import is_lockfile, may_become_manifest
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument, path_of

WATCHERS = (
    types.FileSystemWatcher("**/blocks/*.{yaml,yml}"),
    types.FileSystemWatcher("**/*.lock.yaml"),
    # Of a folder that is moved, VS Code reports only the folder itself, which may have any name.
    types.FileSystemWatcher("**/*", types.WatchKind.Create | types.WatchKind.Delete),
)


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(closed)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(files_changed)


def opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    document = ls.documents[item.uri] = OpenDocument(item.uri, item.text, item.version, ls.client_features.encoding)
    ls.classify(document)
    if document.kind == "other":
        ls.announce_kind(document)
    else:
        ls.library.refresh()
        ls.text_changed(document)


def changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if document := ls.documents.get(params.text_document.uri):
        # A file that is ours stays so while it is open, whatever it looks like halfway through an edit.
        # One that was taken for a manifest while it was empty may still turn out to be another tool's.
        is_undecided = document.kind == "manifest" and may_become_manifest(document.source.text)
        document.apply(params.content_changes, params.text_document.version)
        if document.kind == "other" or is_undecided:
            ls.classify(document)
        ls.text_changed(document)
        if document.kind == "manifest":
            ls.refresh_decorations()


def saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    """For editors that watch no files, saving has the manifests read again."""
    if document := ls.spade_document(params.text_document.uri):
        ls.library.refresh(search_again=ls.analysis_of(document).has_unknown_types)
        ls.data.retry_skipped()
        if document.kind == "manifest":
            _follow_manifests(ls)
        else:
            ls.recheck_all()


def closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    document = ls.documents.pop(params.text_document.uri, None)
    if document and document.kind != "other":
        ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))
    if document and document.kind == "manifest" and document.path:
        ls.library.set_buffer(document.path, None)
        ls.library.refresh(search_again=not ls.library.knows(document.path.parent.parent))
        _follow_manifests(ls)


def files_changed(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    paths = [path for change in params.changes if (path := path_of(change.uri))]
    if ls.library.notice(paths):
        _follow_manifests(ls)
    if any(map(is_lockfile, paths)):
        ls.recheck_all()
        ls.refresh_decorations()


def _follow_manifests(ls: Server) -> None:
    """After the disk was read again. An open manifest is always rechecked, since its code may have come or gone."""
    for document in ls.documents.values():
        if document.kind == "manifest":
            ls.recheck(document)
    if ls.recheck_outdated():
        ls.refresh_decorations()
