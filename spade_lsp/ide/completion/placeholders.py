"""Completes `${item.NAME}` and `${params.NAME}`."""

import re

from spade_blocks.args.placeholders import as_text
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.placeholders import item_names
from spade_lsp.analysis.wording import visible
from spade_lsp.ide.completion.items import Completion
from spade_lsp.ide.completion.tokens import token_at
from spade_lsp.syntax.source import skip

_BEGUN = re.compile(r"(?<!\$)\$\{(\w*(?:\.[\w .-]*)?)\Z")
_REST = re.compile(r"[\w .-]*\}|[\w.]*")
# Any other name would need the escapes of YAML, JSON and SQL around it.
_PLAIN_NAME = re.compile(r"[\w .-]+")


def complete_placeholder(analysis: Analysis, offset: int) -> list[Completion] | None:
    """None unless the cursor follows a `${` in a block's args."""
    source = analysis.document.source
    begun = _BEGUN.search(source.text, max(source.line_start(offset), offset - 200), offset)
    block = next(reversed(analysis.blocks_between(0, offset)), None) if begun else None
    args = block.fields.get("args") if block else None
    if not (begun and block and args and args.key.end < offset and token_at(source, offset)):
        return None
    details = {}
    if map_block := _innermost_map(block):
        names = [*(item_names(map_block, analysis) or ()), "key"]
        details = {f"item.{name}": f"of each item of {visible(map_block.label)}" for name in names}
    details |= {f"params.{name}": visible(as_text(value)) for name, value in (analysis.params or {}).items()}
    end = skip(_REST, source.text, offset)
    return [
        Completion(label, "id", begun.start(1), end, f"{label}}}", detail)
        for label, detail in details.items()
        if _PLAIN_NAME.fullmatch(label)
    ]


def _innermost_map(block: Block) -> Block | None:
    """Its own context is unknown while its text does not parse."""
    contexts = (each.source.downstream_context or () for each in block.references if each.source)
    context = max(contexts, key=len, default=())
    return next(reversed(context[:-1] if block.kind == "reduce" else context), None)
