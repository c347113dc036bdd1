"""The graph, as data for our plug-ins and as text for any other client."""

import tempfile
from functools import cache
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from spade_blocks.args.placeholders import as_text
from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.model import Block
from spade_lsp.analysis.reading import word_at
from spade_lsp.analysis.rules.syntax import YAML_SYNTAX
from spade_lsp.analysis.wording import visible
from spade_lsp.ide.graph import edges_into, first_line, outline
from spade_lsp.server import messages
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.syntax.nodes import fields_of

SHOW_GRAPH = "spade.showGraph"


def register(server: Server) -> None:
    server.feature(messages.GRAPH)(graph)
    server.command(SHOW_GRAPH)(show_graph)


def graph(ls: Server, params: messages.DocumentParams) -> messages.Graph | None:
    document = ls.spade_document(params.uri)
    if document is None or document.kind != "pipeline":
        return None
    analysis = ls.analysis_of(document)
    text, lines = outline(analysis)
    name = word_at(fields_of(analysis.document.root), "name")
    keys = {
        block: block.label if block.id and analysis.by_key[block.key] is block else f"#{lines[block]}"
        for block in analysis.blocks
    }
    problems = _problems(analysis)
    blocks = [
        messages.GraphBlock(
            key=keys[block],
            id=visible(block.label),
            name=visible(block.type_name),
            kind=block.kind,
            context=[keys[map_block] for map_block in block.context or ()],
            range=document.positions.range(block.head),
            first_line=first_line(block, document.source),
            outline_line=lines[block],
            problems=problems.get(block, []),
            run=_run(ls, document, block),
        )
        for block in analysis.blocks
    ]
    edges = [
        messages.GraphEdge(keys[source], keys[target], output, port, is_broadcast)
        for block in analysis.blocks
        for source, target, output, port, is_broadcast in edges_into(block)
    ]
    defaults = [messages.GraphParam(each, as_text(default)) for each, default in (analysis.params or {}).items()]
    title = visible(name.text if name else ls.title_of(document))
    return messages.Graph(title, text, blocks, edges, defaults, _syntax_error(document, analysis))


async def show_graph(ls: Server, params: types.ExecuteCommandParams) -> None:
    uri = params.arguments[0] if params.arguments else None
    document = ls.spade_document(ls.canonical_uri(uri)) if isinstance(uri, str) else None
    if document is None:
        raise JsonRpcInvalidParams(f"{SHOW_GRAPH} takes the URI of an open pipeline.")
    path = Path(_scratch().name, f"{document.name.stem[:100] or 'untitled'}.graph.txt")
    path.write_text(outline(ls.analysis_of(document))[0], encoding="utf-8")
    if ls.client_features.show_document:
        ls.window_show_document(types.ShowDocumentParams(path.as_uri(), take_focus=True))
    else:
        ls.show_message(types.MessageType.Info, f"The graph is in {path}")


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Removed when the server ends."""
    return tempfile.TemporaryDirectory(prefix="spade-lsp-")


def _problems(analysis: CheckedAnalysis) -> dict[Block, list[messages.GraphProblem]]:
    problems: dict[Block, list[messages.GraphProblem]] = {}
    for diagnostic in analysis.diagnostics:
        at = diagnostic.span.start
        for block in analysis.blocks_between(at, at) if diagnostic.severity != "hint" else ():
            problems.setdefault(block, []).append(messages.GraphProblem(diagnostic.severity, diagnostic.message))
    return problems


def _syntax_error(document: OpenDocument, analysis: CheckedAnalysis) -> messages.GraphFault | None:
    """One that kept a part of the file from being read, so that blocks or wires may be missing."""
    errors = (each for each in analysis.diagnostics if each.code == YAML_SYNTAX.code)
    error = next(errors, None) if analysis.document.unread else None
    return messages.GraphFault(error.message, document.positions.range(error.span)) if error else None


def _run(server: Server, document: OpenDocument, block: Block) -> messages.GraphRunState | None:
    if (run := server.runs.of(document, block)) is None:
        return None
    from spade_lsp.run_model import editor_wording, failures, warnings, wording

    failed = failures.in_item_order(() if run.is_edited else run.failures)
    found = warnings.warning_diagnostics(server.analysis_of(document), block, run, server.settings.ignore)
    return messages.GraphRunState(
        state=run.state,
        text=editor_wording.block_state(run),
        partial=run.is_partial,
        out_of_date=list(run.out_of_date),
        warnings=[each.message for each in found],
        error=wording.own_error(failed[0]) or wording.printable(failed[0].message) if failed else None,
    )
