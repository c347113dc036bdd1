"""Open an ambiguous join, fix it with one action, run it, and get the joined rows."""

from pathlib import Path

import polars as pl
import pytest
import pytest_lsp
from lsprotocol import types

from tests.sources import pipeline
from tests.tools import SPADE_LSP

TEXT = pipeline("""
    - id: "@estimates"
      name: data.read
      args: {uri: estimates.csv, format: CSV}
    - id: "@covariates"
      name: data.read
      args: {uri: covariates.csv, format: CSV}
    - id: "@joined"
      name: base.join
      inputs:
        - "@estimates"
        - "@covariates"
      args:
        on: fips
        how: left
""")


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[*SPADE_LSP, "serve", "--stdio"]))
async def editor(lsp_client: pytest_lsp.LanguageClient):
    for method in ("client/registerCapability", "workspace/codeLens/refresh", "workspace/inlayHint/refresh"):
        lsp_client.feature(method)(lambda _: None)
    await lsp_client.initialize_session(types.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


@pytest.mark.new_processes
async def test_from_an_ambiguous_join_to_a_table(editor, tmp_path):
    (tmp_path / "estimates.csv").write_text("fips,volume\n01003,12.5\n23019,30.0\n")
    (tmp_path / "covariates.csv").write_text("fips,canopy\n01003,61\n33007,80\n")
    uri = (tmp_path / "join.yaml").as_uri()
    document = types.TextDocumentIdentifier(uri)

    async def errors():
        await editor.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return [each for each in editor.diagnostics[uri] if each.severity == types.DiagnosticSeverity.Error]

    editor.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "yaml", 1, TEXT)))
    (error,) = await errors()
    assert (error.code, str(error.range)) == ("ambiguous-match", "12:8-12:20")

    asked = types.CodeActionParams(document, error.range, types.CodeActionContext([error]))
    best = (await editor.text_document_code_action_async(asked))[0]
    assert best.title == "Wire @estimates as left and @covariates as right"
    changes = [types.TextDocumentContentChangePartial(edit.range, edit.new_text) for edit in best.edit.changes[uri]]
    changed = types.VersionedTextDocumentIdentifier(version=2, uri=uri)
    editor.text_document_did_change(types.DidChangeTextDocumentParams(changed, changes[::-1]))
    assert await errors() == []

    run = (await editor.text_document_code_lens_async(types.CodeLensParams(document)))[0].command
    result = await editor.workspace_execute_command_async(types.ExecuteCommandParams(run.command, run.arguments))
    (table,) = Path(result["out"], "joined", "result").iterdir()
    assert pl.read_parquet(table).rows() == [("01003", 12.5, 61), ("23019", 30.0, None)]
