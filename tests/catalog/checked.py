"""A manifest as `check` sees it."""

from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.cli.loading import LoadedFile
from spade_lsp.syntax.source import apply_edits
from spade_lsp.workspace.library import Library
from tests.sources import covered


def findings(path):
    """For each diagnostic, its code, the text that it underlines, and the file after each of its fixes."""
    analysis = LoadedFile(str(path), Library()).analysis
    text = analysis.document.source.text
    return [
        (each.code, covered(analysis, each.span), [apply_edits(text, fix.edits) for fix in fixes_for(analysis, each)])
        for each in analysis.diagnostics
    ]


def written(folder, text):
    path = folder / "blocks" / "a.yaml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def with_input(port):
    return f"id: x.a\nversion: 1.0.0\ninputs:\n  n: {{{port}}}\noutputs: {{}}\n"
