"""What the client says that it can do."""

from dataclasses import dataclass

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]


@dataclass(frozen=True)
class ClientFeatures:
    encoding: str = "utf-16"
    snippets: bool = False
    symbol_tree: bool = False
    progress: bool = False
    show_document: bool = False
    configuration: bool = False
    file_watching: bool = False
    hint_refresh: bool = False
    lens_refresh: bool = False
    run_events: bool = False
    run_status: bool = False
    refusals: bool = False
    document_kind: bool = False
    result_links: bool = False


def client_features_of(client: types.ClientCapabilities, encoding: str) -> ClientFeatures:
    def has(path: str) -> bool:
        return bool(get_capability(client, path, False))

    ours = client.experimental.get("spade") if isinstance(client.experimental, dict) else None
    ours = ours if isinstance(ours, dict) else {}
    return ClientFeatures(
        encoding=getattr(encoding, "value", encoding),
        snippets=has("text_document.completion.completion_item.snippet_support"),
        symbol_tree=has("text_document.document_symbol.hierarchical_document_symbol_support"),
        progress=has("window.work_done_progress"),
        show_document=has("window.show_document.support"),
        configuration=has("workspace.configuration"),
        file_watching=has("workspace.did_change_watched_files.dynamic_registration"),
        hint_refresh=has("workspace.inlay_hint.refresh_support"),
        lens_refresh=has("workspace.code_lens.refresh_support"),
        run_events=bool(ours.get("runEvents")),
        run_status=bool(ours.get("runStatus")),
        refusals=bool(ours.get("refusals")),
        document_kind=bool(ours.get("documentKind")),
        result_links=bool(ours.get("resultLinks")),
    )
