"""Two manifests with one id."""

import re
from collections.abc import Iterator

from spade_lsp.analysis.diagnostics import Diagnostic, Related, Rule
from spade_lsp.analysis.rewriting import change_to
from spade_lsp.analysis.wording import code, listing
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.syntax.nodes import fields_of, scalar_at

DUPLICATE_MANIFEST = Rule(
    "duplicate-manifest",
    "warning",
    "Another manifest has this `id`, in the same collection or in the one beside it that the id names. A pipeline "
    "gets only one of them. Fix: name the block after its file and its collection.",
)

_MOST_RELATED = 10


def check_namesakes(block_type: BlockType) -> Iterator[Diagnostic]:
    written, others = scalar_at(fields_of(block_type.document.root), "id"), block_type.namesakes
    if not (written and written.text and others):
        return
    own, *paths = (each.file for each in (block_type, *others))
    names = [path.name if path.parent == own.parent else "/".join(path.parts[-3:]) for path in paths]
    message = f"{code(written.text)} is also the id of {listing(names)}, and a pipeline gets only one of them"
    related = [Related(each.locate("id"), "the same id", each.source) for each in others[:_MOST_RELATED]]
    is_copied_in = any(path.parent != own.parent for path in paths)
    fresh = f"{own.parent.parent.name if is_copied_in else written.text.partition('.')[0]}.{own.stem}"
    is_usable = fresh != written.text and re.fullmatch(r"[\w-]+\.[\w-]+", fresh)
    yield DUPLICATE_MANIFEST.at(written, message, change_to(written, [fresh]) if is_usable else None, related)
