"""Turns our Markdown into text that reads well where nothing renders it."""

from functools import cache, lru_cache
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_RULE = "─" * 20
_EMPTY_CODE = "  "
"""Markdown has no empty code span, so `literal` writes this one."""


@lru_cache(1000)
def plain_text(markdown: str) -> str:
    return _text(SyntaxTreeNode(_parser().parse(markdown)))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """The default refuses `file:`, to protect a browser."""
        return True


@cache
def _parser() -> MarkdownIt:
    return _Parser("commonmark", {"html": False})


def _text(node: SyntaxTreeNode) -> str:
    parts = [_text(child) for child in node.children]
    match node.type:
        case "root":
            return "\n\n".join(parts)
        case "bullet_list":
            return "\n".join(parts)
        case "list_item":
            return "- " + indent("\n".join(parts), "  ").lstrip()
        case "fence":
            return node.content.removesuffix("\n")
        case "hr":
            return _RULE
        case "softbreak" | "hardbreak":
            return "\n"
        case "link":
            return f"{''.join(parts)} ({node.attrs['href']})"
        case "code_inline" if node.content == _EMPTY_CODE:
            return '""'
        case "code_inline":
            # Blanks at the ends of a value would not show.
            return node.content if node.content == node.content.strip() else f'"{node.content}"'
    return "".join(parts) if parts else node.content
