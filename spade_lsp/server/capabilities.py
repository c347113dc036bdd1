"""What the client says that it can do."""

from collections.abc import Collection
from dataclasses import dataclass

from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]


@dataclass(frozen=True)
class ClientFeatures:
    encoding: str = "utf-16"
    hover_markdown: bool = False
    completion_markdown: bool = False
    snippets: bool = False
    completion_kinds: Collection[int] = ()
    """Empty if it knows only the kinds of LSP's first version. The same goes for the kinds of symbols."""
    insert_text_modes: Collection[int] = ()
    symbol_tree: bool = False
    document_symbol_kinds: Collection[int] = ()
    workspace_symbol_kinds: Collection[int] = ()
    action_literals: bool = False
    preferred_actions: bool = False
    apply_edit: bool = False
    creates_files: bool = False
    related_information: bool = False
    code_descriptions: bool = False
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

    def listed(path: str) -> tuple[int, ...]:
        return tuple(get_capability(client, f"{path}.value_set") or ())

    def prefers_markdown(path: str) -> bool:
        known = (each for each in get_capability(client, path) or () if isinstance(each, types.MarkupKind))
        return next(known, None) == types.MarkupKind.Markdown

    ours = client.experimental.get("spade") if isinstance(client.experimental, dict) else None
    ours = ours if isinstance(ours, dict) else {}
    return ClientFeatures(
        encoding=getattr(encoding, "value", encoding),
        hover_markdown=prefers_markdown("text_document.hover.content_format"),
        completion_markdown=prefers_markdown("text_document.completion.completion_item.documentation_format"),
        snippets=has("text_document.completion.completion_item.snippet_support"),
        completion_kinds=listed("text_document.completion.completion_item_kind"),
        insert_text_modes=listed("text_document.completion.completion_item.insert_text_mode_support"),
        symbol_tree=has("text_document.document_symbol.hierarchical_document_symbol_support"),
        document_symbol_kinds=listed("text_document.document_symbol.symbol_kind"),
        workspace_symbol_kinds=listed("workspace.symbol.symbol_kind"),
        action_literals=has("text_document.code_action.code_action_literal_support"),
        preferred_actions=has("text_document.code_action.is_preferred_support"),
        apply_edit=has("workspace.apply_edit"),
        creates_files=types.ResourceOperationKind.Create
        in (get_capability(client, "workspace.workspace_edit.resource_operations") or ()),
        related_information=has("text_document.publish_diagnostics.related_information"),
        code_descriptions=has("text_document.publish_diagnostics.code_description_support"),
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
