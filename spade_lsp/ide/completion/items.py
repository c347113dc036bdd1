"""Completion items, written to fit the quotes and indentation at the cursor."""

import re
from typing import Literal, NamedTuple

from spade_lsp.analysis.rewriting import starting_value
from spade_lsp.catalog.manifest import Input
from spade_lsp.ide.completion.slots import Slot
from spade_lsp.syntax.nodes import Data
from spade_lsp.syntax.source import Edit

CompletionKind = Literal[
    "key", "id", "type", "port", "value", "file", "folder", "snippet", "column", "function", "keyword"
]

_PLACEHOLDER = re.compile(r"""(["']?)placeholder(\d+)placeholder\1""")


class Completion(NamedTuple):
    label: str
    kind: CompletionKind
    start: int
    end: int
    text: str
    detail: str = ""
    documentation: str = ""
    snippet: str | None = None
    """For editors that take snippets. They indent its later lines as far as the cursor's line."""
    filter_text: str | None = None
    other_edits: tuple[Edit, ...] = ()
    """Such as the quotes that a plain scalar needs once it holds this."""


def value_item(slot: Slot, value: Data, kind: CompletionKind, detail: str = "", documentation: str = "") -> Completion:
    token, editor = slot.token, slot.analysis.editor
    label = value if isinstance(value, str) else editor.render(value)
    if token.quote and isinstance(value, str):
        inside = editor.render(value, token.quote)[1:-1] + ("" if token.is_closed else token.quote)
        return Completion(label, kind, token.start + 1, token.end - token.is_closed, inside, detail, documentation)
    text = slot.prefix + editor.render(value)
    return Completion(label, kind, token.start, token.end, text, detail, documentation, filter_text=token.quote + label)


def key_item(slot: Slot, name: str, detail: str, documentation: str, shape: str = "text") -> Completion:
    item = value_item(slot, name, "key", detail, documentation)
    if slot.has_colon or slot.token.quote:
        return item
    if shape == "text" or slot.in_flow:
        return item._replace(text=f"{item.text}: ")
    editor = slot.analysis.editor
    opening = " " * editor.dash_step + "- " if shape == "list" else " " * editor.step
    lines = [f"{editor.render(name)}:", opening]
    return Template(slot).item(item, lines)


class Template:
    """Several lines, with placeholders for the user to tab through."""

    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self._placeholders: list[str] = []

    def placeholder(self, value: Data, quote: str = "") -> str:
        """A word that stands for the value until `item` is called."""
        self._placeholders.append(self._slot.analysis.editor.render(value, quote))
        return f"placeholder{len(self._placeholders)}placeholder"

    def arg(self, port: Input) -> str:
        """In quotes that what is typed there will not end: JSON has double ones, and SQL single ones."""
        quotes = {"json-records": "'", "json-list": "'", "sql": '"'}
        is_json_file = self._slot.analysis.editor.render("word") != "word"  # Only there is all text in quotes.
        return self.placeholder(starting_value(port), "" if is_json_file else quotes.get(port.syntax or "", ""))

    def lines(self, fields: dict[str, Data]) -> list[str]:
        editor = self._slot.analysis.editor
        return [editor.render(fields)] if self._slot.in_flow else editor.block_lines(fields)

    def item(self, item: Completion, lines: list[str], column: int | None = None) -> Completion:
        """The lines after the first start at `column`, or else under the first."""
        slot, source = self._slot, self._slot.analysis.document.source
        start = slot.token.start
        column = source.column(start) + len(slot.prefix) if column is None else column
        margin = min(source.indentation(start), source.column(start))
        absolute = slot.prefix + (source.newline + " " * column).join(lines)
        relative = slot.prefix + (source.newline + " " * (column - margin)).join(map(escaped_for_snippet, lines))
        stops = iter(range(1, len(self._placeholders) + 1))
        return item._replace(
            text=_PLACEHOLDER.sub(self._filled, absolute),
            snippet=_PLACEHOLDER.sub(
                lambda placeholder: _tab_stop(next(stops, 0), self._filled(placeholder)), relative
            ),
        )

    def _filled(self, placeholder: re.Match[str]) -> str:
        known = 0 < int(placeholder[2][:9]) <= len(self._placeholders)
        return self._placeholders[int(placeholder[2]) - 1] if known else placeholder[0]


def _tab_stop(number: int, rendered: str) -> str:
    """Quotes, and the `@` of a short code, stay when the user types over it."""
    quote = rendered[0] if rendered[0] in "\"'" else ""
    opening = quote + "@" if rendered.startswith("@", 1) and quote else quote
    inside = escaped_for_snippet(rendered[len(opening) : len(rendered) - len(quote)]).replace("}", "\\}")
    return f"{opening}${{{number}:{inside}}}{quote}" if inside else f"{opening}${{{number}}}{quote}"


def escaped_for_snippet(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$")
