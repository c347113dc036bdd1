"""Builds the server from its features."""

from collections.abc import Sequence
from pathlib import Path

from spade_lsp.server.core import Server
from spade_lsp.server.features import (
    actions,
    assistance,
    block_creation,
    completion,
    configuration,
    diagnostics,
    edit_commands,
    graph,
    navigation,
    results,
    running,
    synchronisation,
)

_FEATURES = (
    configuration,
    synchronisation,
    completion,
    assistance,
    navigation,
    actions,
    block_creation,
    edit_commands,
    graph,
    running,
    results,
)


def create_server(named_blocks: Sequence[Path] = (), debug: bool = False) -> Server:
    server = Server(named_blocks, diagnostics.publish, debug)
    for feature in _FEATURES:
        feature.register(server)
    return server
