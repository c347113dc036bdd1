"""`spade-lsp serve`."""

import argparse

from spade_lsp.server.app import create_server
from spade_lsp.server.transport import serve_stdio
from spade_lsp.workspace.disk import absolute


def serve(arguments: argparse.Namespace) -> int:
    return serve_stdio(create_server([absolute(folder) for folder in arguments.blocks], arguments.debug))
