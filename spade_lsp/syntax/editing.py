"""Minimal text edits to a document, in its own indentation, quotes and line ends. Nothing is ever dumped again."""

import json
import re
from collections.abc import Mapping
from functools import cached_property

from spade_lsp.syntax.document import Document
from spade_lsp.syntax.escapes import escape
from spade_lsp.syntax.nodes import AliasNode, Data, MappingNode, Node, Pair, ScalarNode, SequenceNode, children, walk
from spade_lsp.syntax.preserving import EditGuard
from spade_lsp.syntax.quoting import single_quoted
from spade_lsp.syntax.scalars import typed_value
from spade_lsp.syntax.source import Edit, skip

_PLAIN = re.compile(r"(?:[\w/]|\.+/)(?:[\w ./-]*[\w./-])?")
_GAP = re.compile(r"(?:\s|#.*)*")
_BLANKS = re.compile(r"[ \t]*")
_BLANK_LINES = re.compile(r"(?:(?:\r\n?+|\n)[^\S\r\n]*+(?=[\r\n]))*+")
_BLANK_LINES_TO_THE_END = re.compile(rf"\s*+\Z|{_BLANK_LINES.pattern}")
# YAML starts a line after these, and editors do not.
_UNSEEN_LINE_BREAK = re.compile("[\x85\u2028\u2029]")
_BLOCK_HEADER = re.compile(r"[|>][-+\d]*")


class YamlEditor:
    def __init__(self, document: Document) -> None:
        self._source = document.source
        self._text = document.source.text
        self._root = document.root
        self.guard = EditGuard(document)

    @cached_property
    def quote(self) -> str:
        """The quote that the file puts around its first short code."""
        first = re.search(r"""(["'])@""", self._text)
        return first[1] if first else '"'

    @cached_property
    def step(self) -> int:
        """How far the file indents a mapping under its key."""
        return self._nested_indentation(MappingNode) or self._nested_indentation(SequenceNode) or 2

    @cached_property
    def dash_step(self) -> int:
        """How far the file indents a dash under its key."""
        found = self._nested_indentation(SequenceNode)
        return self.step if found is None else found

    def render(self, value: Data, quote: str = "") -> str:
        """A value on one line; text gets `quote`, or the file's own if it needs one."""
        if isinstance(value, dict):
            return "{" + ", ".join(self._flow_pairs(value)) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.render, value)) + "]"
        if not isinstance(value, str):
            return json.dumps(value)
        if not quote and not self._is_json and _PLAIN.fullmatch(value) and type(typed_value(value)) is str:
            return value
        if (quote or self.quote) == "'" and value.isprintable():
            return single_quoted(value)
        return f'"{escape(value)}"'

    def block_lines(self, fields: Mapping[str, Data]) -> list[str]:
        """A mapping in block style, at no indentation."""
        lines = []
        for key, value in fields.items():
            nested = self._nested_lines(value)
            lines += [f"{self.render(key)}:", *nested] if nested else [f"{self.render(key)}: {self.render(value)}"]
        return lines

    def replace(self, node: Node, value: Data) -> Edit:
        """Text keeps the quotes of the scalar that it replaces."""
        quote = node.style if isinstance(node, ScalarNode) and node.style in ('"', "'") else ""
        gap = " " if node.start == node.end and self._text[node.start - 1] != " " else ""
        return Edit(node.start, node.end, gap + self.render(value, quote))

    def replace_value(self, pair: Pair, value: Data) -> Edit:
        if not self._has_colon(pair):
            return Edit(pair.key.end, pair.key.end, f": {self.render(value)}")
        if isinstance(pair.value, MappingNode | SequenceNode) and not pair.value.flow:
            return Edit(pair.key.end, pair.value.end, f": {self.render(value)}")
        return self.replace(pair.value, value)

    def set_fields(self, mapping: MappingNode, fields: Mapping[str, Data]) -> list[Edit]:
        """Replaces the values of keys that are written in the mapping, and appends the others."""
        written = _own_pairs(mapping)
        edits = [self.replace_value(written[key], value) for key, value in fields.items() if key in written]
        if added := {key: value for key, value in fields.items() if key not in written}:
            edits.append(self._append_fields(mapping, added))
        return edits

    def insert_fields(self, mapping: MappingNode, fields: Mapping[str, Data], after: str | None = None) -> Edit:
        """After the key `after` if that is written in the mapping, and else at its start."""
        if previous := _own_pairs(mapping).get(after or ""):
            return self._insert_after(mapping, previous, fields)
        if mapping.flow:
            text = ", ".join(self._flow_pairs(fields)) + (", " if mapping.pairs else "")
            if self._lacks_braces(mapping):
                return Edit(mapping.start, mapping.end, f"{{{text}{self._text[mapping.start : mapping.end]}}}")
            return Edit(mapping.start + 1, mapping.start + 1, text)
        indent = self._source.newline + " " * self._source.column(mapping.start)
        return Edit(mapping.start, mapping.start, "".join(line + indent for line in self.block_lines(fields)))

    def extend(self, mapping: MappingNode, key: str, more: list[Data] | dict[str, Data]) -> list[Edit]:
        """Adds to the list or mapping under `key`, creating it if need be. Empty if something else is there."""
        pair = _own_pairs(mapping).get(key)
        if pair is None:
            return [] if key in mapping.fields() else [self._append_fields(mapping, {key: more})]
        value = pair.value
        if isinstance(value, AliasNode) and isinstance(value.resolved, MappingNode) and isinstance(more, dict):
            merged = f"{{<<: *{value.name}, {', '.join(self._flow_pairs(more))}}}"
            return [Edit(value.start, value.end, merged)]
        if isinstance(value, MappingNode) and value.pairs and isinstance(more, dict):
            return self.set_fields(value, more)
        if isinstance(value, SequenceNode) and value.items and isinstance(more, list):
            return [self.append_items(value, more)]
        if (
            value.prefix_length
            or children(value)
            or not (value.is_null or isinstance(value, MappingNode | SequenceNode))
        ):
            return []
        if mapping.flow or isinstance(value, SequenceNode):
            return [self.replace_value(pair, more)]
        lines = self._after_line(value.end, self._source.column(mapping.start), self._nested_lines(more))
        return [Edit(pair.key.end, value.end, ":"), lines]

    def append_items(self, sequence: SequenceNode, items: list[Data], after: Node | None = None) -> Edit:
        last = after or sequence.items[-1]
        if sequence.flow:
            return Edit(last.end, last.end, "".join(f", {self.render(item)}" for item in items))
        return self._after_line(last.end, self._source.column(sequence.start), self._item_lines(items))

    def wrap_in_mapping(self, sequence: SequenceNode, item: Node, key: str, more: dict[str, Data]) -> list[Edit]:
        """Turns a list item into the value of `key`, in a mapping that goes on with `more`."""
        start = item.start - item.prefix_length
        if sequence.flow:
            rest = "".join(f", {pair}" for pair in self._flow_pairs(more))
            return [Edit(start, start, f"{{{self.render(key)}: "), Edit(item.end, item.end, rest + "}")]
        lines = self._after_line(item.end, self._source.column(start), self.block_lines(more))
        return [Edit(start, start, f"{key}: "), lines]

    def wrap_in_list(self, node: Node) -> list[Edit]:
        start, source = node.start - node.prefix_length, self._source
        if isinstance(node, MappingNode) and not node.flow:
            if node.prefix_length or _UNSEEN_LINE_BREAK.search(self._text, start, node.end):
                return []
            later = source.line_starts[source.line_of(start) + 1 : source.line_of(node.end) + 1]
            return [Edit(start, start, "- "), *(Edit(at, at, "  ") for at in later if source.line_text(at))]
        if isinstance(node, ScalarNode) and node.style not in ('"', "'"):
            return [Edit(start, start, "["), Edit(node.start, node.end, f"{self.render(node.text)}]")]
        return [Edit(start, start, "["), Edit(node.end, node.end, "]")]

    def remove_item(self, sequence: SequenceNode, item: Node) -> list[Edit]:
        """Comments beside the item stay."""
        index = sequence.items.index(item)
        if sequence.flow:
            return self._remove_flow_item(sequence, index)
        dash = skip(_GAP, self._text, sequence.items[index - 1].end) if index else sequence.start
        end = self._source.line_end(item.end)
        indent = self._source.newline + " " * self._source.column(dash)
        previous_end = self._source.line_end(self._source.line_start(dash) - 1)
        return [Edit(previous_end, end, "".join(indent + comment for comment in self.guard.comments(dash, end)))]

    def _remove_flow_item(self, sequence: SequenceNode, index: int) -> list[Edit]:
        item = sequence.items[index]
        start = item.start - item.prefix_length
        after = skip(_GAP, self._text, item.end)
        if self._text.startswith(",", after):
            return [Edit(start, item.end, ""), Edit(after, skip(_BLANKS, self._text, after + 1), "")]
        if index == 0:
            return [Edit(start, item.end, "")]
        comma = skip(_GAP, self._text, sequence.items[index - 1].end)
        if "#" in self._text[comma:start]:
            return [Edit(comma, comma + 1, ""), Edit(start, item.end, "")]
        return [Edit(comma, item.end, "")]

    def _append_fields(self, mapping: MappingNode, fields: Mapping[str, Data]) -> Edit:
        if not mapping.pairs:
            return self.insert_fields(mapping, fields)
        return self._insert_after(mapping, mapping.pairs[-1], fields)

    def _insert_after(self, mapping: MappingNode, pair: Pair, fields: Mapping[str, Data]) -> Edit:
        if not mapping.flow:
            return self._after_line(pair.value.end, self._source.column(mapping.start), self.block_lines(fields))
        end = pair.value.end if self._has_colon(pair) else pair.key.end
        gap = " " if self._text[end - 1] == ":" else ""
        text = gap + "".join(f", {written}" for written in self._flow_pairs(fields))
        if self._lacks_braces(mapping):
            return Edit(mapping.start, end, f"{{{self._text[mapping.start : end]}{text}}}")
        return Edit(end, end, text)

    def _lacks_braces(self, mapping: MappingNode) -> bool:
        """As in `[block: a]`, where a second pair would be a second item."""
        return self._text[mapping.start] != "{"

    def _after_line(self, offset: int, column: int, lines: list[str]) -> Edit:
        end = self._source.line_end(offset)
        added = "".join(self._source.newline + " " * column + line for line in lines)
        scalar = self.guard.block_scalar_ending(offset)
        return self._after_block_scalar(scalar, added) if scalar else Edit(end, end, added)

    def _after_block_scalar(self, scalar: ScalarNode, added: str) -> Edit:
        """The blank lines and the line end after a `|` or `>` scalar can be part of its text."""
        header_end, end = skip(_BLOCK_HEADER, self._text, scalar.start), self._source.line_end(scalar.end)
        header = self._text[scalar.start : header_end]
        if scalar.text and not scalar.text.endswith("\n") and "-" not in header:
            # It ends a file that lacks its last line end. `-` keeps the new one out of the text.
            return Edit(scalar.start, len(self._text), f"{header.replace('+', '')}-{self._text[header_end:]}{added}")
        if ("+" in header and scalar.text) or scalar.text.removesuffix("\n").rpartition("\n")[2].isspace():
            end = skip(_BLANK_LINES if scalar.text.endswith("\n") else _BLANK_LINES_TO_THE_END, self._text, end)
        return Edit(end, end, added)

    def _nested_lines(self, value: Data) -> list[str]:
        if isinstance(value, dict):
            return [" " * self.step + line for line in self.block_lines(value)]
        if isinstance(value, list):
            return [" " * self.dash_step + line for line in self._item_lines(value)]
        return []

    def _item_lines(self, items: list[Data]) -> list[str]:
        lines = []
        for item in items:
            first, *rest = self.block_lines(item) if item and isinstance(item, dict) else [self.render(item)]
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
        return lines

    def _flow_pairs(self, fields: Mapping[str, Data]) -> list[str]:
        return [f"{self.render(key)}: {self.render(value)}" for key, value in fields.items()]

    def _has_colon(self, pair: Pair) -> bool:
        """In flow style a key may stand alone."""
        return self._text.startswith(":", skip(_GAP, self._text, pair.key.end))

    @cached_property
    def _is_json(self) -> bool:
        return isinstance(self._root, MappingNode) and self._root.flow and bool(re.match(r'\W?\s*{\s*"', self._text))

    def _nested_indentation(self, kind: type[MappingNode | SequenceNode]) -> int | None:
        column = self._source.column
        for node in walk(self._root) if self._root else ():
            if isinstance(node, MappingNode) and not node.flow:
                for _, value in node.pairs:
                    if isinstance(value, kind) and not value.flow:
                        return column(value.start) - column(node.start)
        return None


def _own_pairs(mapping: MappingNode) -> dict[str, Pair]:
    return {pair.key.text: pair for pair in mapping.pairs if isinstance(pair.key, ScalarNode)}
