"""Completion items, spelled to fit the quotes and indentation at the cursor."""

import re
from typing import Literal, NamedTuple

from spade_lsp.ide.completion.slots import Slot
from spade_lsp.syntax.nodes import Data

ItemKind = Literal["key", "id", "type", "port", "value", "file", "folder", "snippet"]

_BLANK = re.compile(r"""(["']?)blank(\d+)blank\1""")


class Item(NamedTuple):
    label: str
    kind: ItemKind
    start: int
    end: int
    text: str
    detail: str = ""
    documentation: str = ""
    snippet: str | None = None
    """For editors that take snippets. They indent its later lines as far as the cursor's line."""
    filter_text: str | None = None


def value_item(slot: Slot, value: Data, kind: ItemKind, detail: str = "", documentation: str = "") -> Item:
    token, editor = slot.token, slot.analysis.editor
    label = value if isinstance(value, str) else editor.spell(value)
    if token.quote and isinstance(value, str):
        inside = editor.spell(value, token.quote)[1:-1] + ("" if token.is_closed else token.quote)
        return Item(label, kind, token.start + 1, token.end - token.is_closed, inside, detail, documentation)
    text = slot.lead + editor.spell(value)
    return Item(label, kind, token.start, token.end, text, detail, documentation, filter_text=token.quote + label)


def key_item(slot: Slot, name: str, detail: str, documentation: str, shape: str = "text") -> Item:
    item = value_item(slot, name, "key", detail, documentation)
    if slot.has_colon or slot.token.quote:
        return item
    if shape == "text" or slot.in_flow:
        return item._replace(text=f"{item.text}: ")
    editor = slot.analysis.editor
    opening = " " * editor.dash_step + "- " if shape == "list" else " " * editor.step
    lines = [f"{editor.spell(name)}:", opening]
    return Template(slot).item(item, lines)


class Template:
    """Several lines, with blanks for the user to tab through."""

    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self._blanks: list[Data] = []

    def blank(self, value: Data) -> str:
        """A word that stands for the value until `item` is called."""
        self._blanks.append(value)
        return f"blank{len(self._blanks)}blank"

    def lines(self, fields: dict[str, Data]) -> list[str]:
        editor = self._slot.analysis.editor
        return [editor.spell(fields)] if self._slot.in_flow else editor.block_lines(fields)

    def item(self, item: Item, lines: list[str], column: int | None = None) -> Item:
        """The lines after the first start at `column`, or else under the first."""
        slot, source = self._slot, self._slot.analysis.document.source
        start = slot.token.start
        column = source.column(start) + len(slot.lead) if column is None else column
        margin = min(source.indentation(start), source.column(start))
        absolute = slot.lead + (source.newline + " " * column).join(lines)
        relative = slot.lead + (source.newline + " " * (column - margin)).join(map(_escape, lines))
        stops = iter(range(1, len(self._blanks) + 1))
        return item._replace(
            text=_BLANK.sub(self._filled, absolute),
            snippet=_BLANK.sub(lambda blank: _tab_stop(next(stops, 0), self._filled(blank)), relative),
        )

    def _filled(self, blank: re.Match[str]) -> str:
        known = 0 < int(blank[2][:9]) <= len(self._blanks)
        return self._slot.analysis.editor.spell(self._blanks[int(blank[2]) - 1]) if known else blank[0]


def _tab_stop(number: int, spelled: str) -> str:
    """Quotes, and the `@` of a short code, stay when the user types over it."""
    quote = spelled[0] if spelled[0] in "\"'" else ""
    opening = quote + "@" if spelled.startswith("@", 1) and quote else quote
    inside = _escape(spelled[len(opening) : len(spelled) - len(quote)]).replace("}", "\\}")
    return f"{opening}${{{number}:{inside}}}{quote}" if inside else f"{opening}${{{number}}}{quote}"


def _escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$")
