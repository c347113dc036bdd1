"""Start-up, settings and workspace folders."""

from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from spade_lsp.server.capabilities import client_features_of
from spade_lsp.server.core import Server
from spade_lsp.server.features import actions
from spade_lsp.server.features.synchronisation import WATCHERS
from spade_lsp.workspace.settings import read_settings

_SECTION = "spade"


def register(server: Server) -> None:
    initial: dict[str, Any] = {}

    def apply_settings(given: object, force: bool = False) -> None:
        settings, problems = read_settings(initial | (given if isinstance(given, dict) else {}))
        for problem in problems:
            server.show_message(types.MessageType.Warning, problem)
        if force or settings != server.settings:
            server.configure(settings)
            if server.documents:
                server.refresh_decorations(lenses=True)

    async def ask_for_settings() -> None:
        if server.client_features.configuration:
            with suppress(JsonRpcException):
                asked = types.ConfigurationParams([types.ConfigurationItem(section=_SECTION)])
                answers = await server.workspace_configuration_async(asked)
                if answers and isinstance(answers[0], dict):
                    apply_settings(answers[0])

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.client_features = client_features_of(params.capabilities, server.workspace.position_encoding or "utf-16")
        options = params.initialization_options if isinstance(params.initialization_options, dict) else {}
        server.is_trusted = options.get("trusted") is not False
        initial.update(options[_SECTION] if isinstance(options.get(_SECTION), dict) else options)
        actions.register_for_client(server)
        apply_settings(None, force=True)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        if server.client_features.file_watching:
            watchers = types.DidChangeWatchedFilesRegistrationOptions(WATCHERS)
            registration = types.Registration("manifests", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers)
            server.client_register_capability(types.RegistrationParams([registration]))
        server.in_background(ask_for_settings())

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and _SECTION in params.settings:
            apply_settings(params.settings[_SECTION])
        else:
            server.in_background(ask_for_settings())

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        server.configure(server.settings)
