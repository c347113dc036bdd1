"""Markdown, in the form that the client can show."""

from lsprotocol import types


def markup(markdown: str, is_rendered: bool) -> types.MarkupContent:
    if is_rendered:
        return types.MarkupContent(types.MarkupKind.Markdown, markdown)
    from spade_lsp.ide.plain_text import plain_text  # Slow to import, and few editors need it.

    return types.MarkupContent(types.MarkupKind.PlainText, plain_text(markdown))
