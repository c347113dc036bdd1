"""Finds the cursor inside the text of an arg, and writes a completion there with the quoting that each layer needs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from spade_blocks.args.declarations import ArgDeclaration
from spade_blocks.args.placeholders import masked
from spade_blocks.args.text import ArgText
from spade_blocks.findings import ArgFix
from spade_lsp.analysis.arg_values import arg_text
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.catalog.manifest import Input
from spade_lsp.ide.columns.resolution import has_facts_of_inputs
from spade_lsp.ide.completion.items import Completion, CompletionKind, escaped_for_snippet
from spade_lsp.ide.completion.slots import MARK, surroundings, wired_block
from spade_lsp.ide.subjects import node_at
from spade_lsp.syntax.document import parse
from spade_lsp.syntax.nodes import ScalarNode, fields_of, items_of, value_at
from spade_lsp.syntax.scalar_text import ScalarText
from spade_lsp.syntax.source import Edit, Source

STOP = "cursorstophere"
"""In what is inserted, where the cursor is to end up. Several are blanks to tab through."""

_COMPLETED = ("column", "columns", "sql", "json-records")
_NAMING_PARTS_OF_A_FILE = {("table.read", "sheet"), ("table.read", "member"), ("table.read", "types")}
# What may be missing from the end of a half-typed line.
_CLOSERS = ("", "'", '"', "}", "'}", '"}', "}}", "'}}", '"}}')
_LEADING_QUOTES = re.compile(r"""["'`\\]*""")


@dataclass
class ArgCursor:
    analysis: Analysis
    block: Block
    name: str
    declaration: ArgDeclaration
    text: ArgText
    """The arg's value, with `MARK` at the cursor."""
    offset: int
    _scalar: ScalarText
    _marked_at: int
    """Where the mark is in the text that was parsed."""

    @property
    def is_ready(self) -> bool:
        """Whether the data worker has seen all that the completions come from."""
        if (self.block.type_name, self.name) not in _NAMING_PARTS_OF_A_FILE:
            return has_facts_of_inputs(self.analysis, self.block)
        block = self.analysis.find(self.block.label)
        return block is None or self.analysis.facts_of(block) is not None

    @property
    def choices(self) -> Mapping[str, str]:
        """What the arg can name in its block's file, each with a detail."""
        facts = self.analysis.snapshot.blocks.get(self.block.label)
        return facts.choices.get(self.name, {}) if facts else {}

    def item(
        self, label: str, kind: CompletionKind, change: ArgFix, detail: str = "", documentation: str = ""
    ) -> Completion:
        """`change` must replace the mark."""
        start, end = change.location.span or (0, 0)
        edits = self._scalar.edits([Edit(start, end, change.text if STOP in change.text else change.text + STOP)], STOP)
        main = next(edit for edit in edits if edit.start <= self._marked_at < edit.end)
        first, last, text = self._in_file(main)
        quotes = _LEADING_QUOTES.match(self.analysis.document.source.text, first, self.offset)
        snippet = None if text.endswith(STOP) else _snippet(text)
        others = tuple(self._in_file(edit) for edit in edits if edit is not main)
        filter_text = (quotes[0] if quotes else "") + label
        return Completion(
            label, kind, first, last, text.replace(STOP, ""), detail, documentation, snippet, filter_text, others
        )

    def _in_file(self, edit: Edit) -> Edit:
        start, end = (at - self._marked_at + self.offset - (at > self._marked_at) for at in edit[:2])
        return Edit(start, end, edit.text)


def _is_completed(block: Block, name: str, port: Input) -> bool:
    return port.syntax in _COMPLETED or (block.type_name, name) in _NAMING_PARTS_OF_A_FILE


def _snippet(text: str) -> str:
    first, *rest = escaped_for_snippet(text).split(STOP)
    if len(rest) == 1:
        return f"{first}$0{rest[0]}"
    return first + "".join(f"${{{number}}}{part}" for number, part in enumerate(rest, 1))


def find_arg_cursor(analysis: Analysis, offset: int) -> ArgCursor | None:
    """None unless the cursor is in an arg that names columns, or a part of a file."""
    if analysis.declares or not analysis.document.segments:
        return None
    before, after = surroundings(analysis.document, offset, offset)
    if "args" not in before:
        return None
    line_end = analysis.document.source.line_end(offset) - offset
    attempts = (Source(f"{before}{MARK}{after[:line_end]}{closer}{after[line_end:]}") for closer in _CLOSERS)
    for patched in (parse(source, analysis.document.anchors) for source in attempts):
        if patched.root is None or patched.unread:
            continue
        match node_at(patched.root, len(before) + 1):
            case (("blocks", int(index), "args", str(name)), ScalarNode(text=text), False) if MARK in text:
                block = wired_block(items_of(value_at(fields_of(patched.root), "blocks"))[index], analysis)
                port = block.manifest.parameters.get(name) if block and block.manifest else None
                if (
                    block
                    and port
                    and _is_completed(block, name, port)
                    and (scalar := arg_text(block, name, patched.source))
                ):
                    marked = ArgText.written(name, masked(text) if MARK in masked(text) else text)
                    return ArgCursor(analysis, block, name, port.declaration, marked, offset, scalar, len(before))
        break
    return None
