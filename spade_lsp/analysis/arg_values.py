"""An arg as its block gets it, and the way back from a place in that value to the file."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from spade_blocks.findings import ArgFix, ArgLocation
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.syntax.nodes import MappingNode, ScalarNode, Span, to_data, value_at, walk
from spade_lsp.syntax.scalar_text import ScalarText
from spade_lsp.syntax.scalars import decimal_value, typed_value
from spade_lsp.syntax.source import Edit, Source


def arg_value(block: Block, name: str) -> Any:
    """Declared text arrives as typed, and a declared number by its decimal reading, where Spade would alter both."""
    node, port = block.args[name].value.resolved, block.manifest.parameters.get(name) if block.manifest else None
    if port and isinstance(node, ScalarNode) and not node.is_null:
        if port.type == "string":
            return node.text
        if port.type == "number" and node.is_typed and (number := decimal_value(node.text)) is not None:
            return number
    return _plain(to_data(node))


def arg_text(block: Block, name: str, source: Source) -> ScalarText | None:
    node = value_at(block.args, name)
    return scalar_text(block, node, source) if isinstance(node, ScalarNode) else None


def scalar_text(block: Block, node: ScalarNode, source: Source) -> ScalarText:
    """Of an arg's value, or of a part of it."""
    args = value_at(block.fields, "args")
    return ScalarText(node, source, isinstance(args, MappingNode) and args.flow)


def arg_span(block: Block, location: ArgLocation | None, source: Source, word: str | None = None) -> Span:
    """As exactly as the location allows. In a YAML list, which has no spans, the item `word` is looked for."""
    if location is None or (pair := block.args.get(location.arg)) is None:
        return block.head
    if location.span and pair.value is pair.value.resolved and (text := arg_text(block, location.arg, source)):
        span = text.span(*location.span)
        return span if span.start < span.end else pair.value
    items = (node for node in walk(pair.value) if isinstance(node, ScalarNode) and node.text == word)
    return next(items, pair.value if pair.value.start < pair.value.end else pair.key)


def arg_edits(block: Block, fixes: Iterable[ArgFix], source: Source) -> list[Edit]:
    """Empty unless all of them can be made."""
    changes: dict[str, list[Edit]] = defaultdict(list)
    for _, (arg, span), text in fixes:
        if span is None or _cuts_a_placeholder(block, arg, *span):
            return []
        changes[arg].append(Edit(*span, text))
    texts = {arg: scalar for arg in changes if (scalar := arg_text(block, arg, source))}
    return [edit for arg in changes for edit in texts[arg].edits(changes[arg])] if len(texts) == len(changes) else []


def set_arg(block: Block, name: str, text: str, analysis: Analysis) -> list[Edit]:
    """Gives the arg this value, whether or not it has one. A JSON list keeps its entries."""
    port = block.manifest.parameters.get(name) if block.manifest else None
    if port is None or any(use.arg == name for use in block.placeholders):
        return []
    if name in block.args and not isinstance(block.args[name].value, ScalarNode):
        return []
    written = arg_value(block, name) if name in block.args else None
    if port.syntax in ("json-list", "json-records") and isinstance(written, str) and "]" in written:
        kept = written[: written.rindex("]")].rstrip()
        more = ("" if kept.endswith("[") else ", ") + text[1:-1]
        return arg_edits(block, [ArgFix("", ArgLocation(name, (len(kept), len(kept))), more)], analysis.document.source)
    value = text if port.type == "string" else typed_value(text)
    return analysis.editor.extend(block.mapping, "args", {name: value})


def _cuts_a_placeholder(block: Block, arg: str, start: int, end: int) -> bool:
    """Its value is at fault then, and that is written elsewhere. A part of the value has an empty span at its start."""
    found = (use.placeholder for use in block.placeholders if use.arg == arg)
    return any(start < each.end and (each.start < end or each.start == start) for each in found)


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, str) else value
