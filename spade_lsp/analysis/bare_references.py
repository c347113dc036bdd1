"""`as` or `output` after a bare id, which only a mapping with `block` can have."""

import re
from collections.abc import Iterator
from itertools import islice

from spade_lsp.analysis.diagnostics import Fix
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.wording import code
from spade_lsp.syntax.nodes import Data, Node, SequenceNode, Span, fields_of, scalar_at, value_at
from spade_lsp.syntax.segment import Segment
from spade_lsp.syntax.source import Edit

_PAIR = re.compile(r"""(?:\s|#.*+)++(?P<key>as|output):[ \t]++["']?(?P<value>[\w.-]++)["']?""")
_BARE_WITH_PAIRS = re.compile(
    r"""(?m)(?:(?P<dash>^ *+- ++)|[\[,]\s*+)(?P<written>["']?(?P<id>@[\w-]++|[0-9a-fA-F-]{32,36})["']?)"""
    rf"(?P<pairs>(?:{_PAIR.pattern}){{1,2}})"
)
_MOST_REFERENCES = 50


def keys_after_bare_ids(segment: Segment) -> list[tuple[Span, Span]]:
    """For text that does not parse: each such reference, and its first key."""
    found = ((each, _pairs(each)[0]) for each in _matches(segment))
    return [(Span(*each.span(), segment), Span(*pair.span("key"), segment)) for each, pair in found]


def mend_unread(segment: Segment, analysis: Analysis) -> Iterator[Fix]:
    """All those of an entry at once, since the parser stops at the first."""
    source, editor, edits = analysis.document.source, analysis.editor, []
    for found in _matches(segment):
        start = segment.offset + found.start("written")
        block = next(iter(analysis.blocks_between(segment.offset, start)[-1:]), None)
        given = {pair["key"]: pair["value"] for pair in _pairs(found)}
        fields = {"block": found["id"], **_with_output(found["id"], given, block, analysis)}
        margin = source.newline + " " * source.column(start)
        text = margin.join(editor.block_lines(fields)) if found["dash"] else editor.render(fields)
        edits.append(Edit(start, segment.offset + found.end(), text))
    yield Fix("Write the references with `block`" if len(edits) > 1 else "Write the reference with `block`", edits)


def join_to_previous(block: Block, item: Node, analysis: Analysis) -> Iterator[Fix]:
    """For an item of `inputs` that has only `as` or `output`, as in `["@a", as: left]`."""
    listed, fields = value_at(block.fields, "inputs"), fields_of(item)
    given = {key: word.text for key in ("output", "as") if (word := scalar_at(fields, key))}
    if not (isinstance(listed, SequenceNode) and given and given.keys() == fields.keys()):
        return
    before = listed.items[: listed.items.index(item)][-1:]
    for reference in (each for each in block.references if each.is_bare and each.item in before):
        more = _with_output(reference.target.text, given, block, analysis)
        edits = analysis.editor.wrap_in_mapping(listed, reference.item, "block", more)
        edits += [Edit(reference.item.end, item.end, "")] if listed.flow else analysis.editor.remove_item(listed, item)
        yield Fix(f"Join it to the reference to {code(reference.target.text)}", edits)


def _matches(segment: Segment) -> Iterator[re.Match[str]]:
    return islice(_BARE_WITH_PAIRS.finditer(segment.text), _MOST_REFERENCES)


def _pairs(found: re.Match[str]) -> list[re.Match[str]]:
    return list(_PAIR.finditer(found.string, *found.span("pairs")))


def _with_output(target: str, given: dict[str, str], block: Block | None, analysis: Analysis) -> dict[str, Data]:
    """A mapping needs an `output`. If several would do, `unknown-output` offers each of them next."""
    source = analysis.find(target)
    outputs = source.manifest.outputs if source and source.manifest else {}
    port = block.manifest.inputs.get(given.get("as", "")) if block and block.manifest else None
    fits = [name for name, output in outputs.items() if port and output.feeds(port)] or list(outputs)
    return {"output": fits[0], **given} if len(fits) == 1 else {**given}
