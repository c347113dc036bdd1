"""Ids: how they are spelled, that each names one block, and that each reference finds it."""

import re
from collections.abc import Iterator
from functools import partial

from spade_blocks.wording import nearest
from spade_lsp.analysis import ids
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis, Block, Word
from spade_lsp.analysis.reading import literal_ids, word_at
from spade_lsp.analysis.rewriting import change_to, rename
from spade_lsp.analysis.rules.syntax import keys_missing_a_dash
from spade_lsp.analysis.wording import code, suggestion
from spade_lsp.syntax.nodes import MappingNode, Node, SequenceNode, Span, fields_of

INVALID_ID = Rule(
    "invalid-id",
    "error",
    "An id is a UUID, or a short code: `@`, a letter or `_`, then letters, digits and `_`. The pipeline's own `id` can "
    "only be a UUID. A short code must be written out under `blocks`, and not come from elsewhere by alias or merge. "
    "Fix: rename it and its references.",
)
DUPLICATE_ID = Rule("duplicate-id", "error", "Two blocks have one id. Fix: a fresh name.")
LOOKALIKE_ID = Rule(
    "lookalike-id",
    "warning",
    "Two short codes differ only in case. A reference easily takes the wrong one, and on macOS and Windows their "
    "results share a folder. Fix: rename the later one and its references.",
)
UNKNOWN_REFERENCE = Rule("unknown-reference", "error", "No block has the id that is referred to. Fix: the nearest id.")
INVALID_LOCKFILE = Rule(
    "invalid-lockfile",
    "error",
    "The lockfile beside the pipeline does not parse, or binds a short code to what is not a UUID. Mend it, or delete "
    "it: the next run writes a new one.",
)

_ID_IN_TEXT = re.compile(r"""\bid["']?[ \t]*:\s*["']?([^\s"',}]+)""")
_BLANK_IDS = ("", "@")
_MOST_FOR_A_BLANK = 3
_MOST_SUGGESTIONS = 20


def check_spelling(block: Block) -> Iterator[Diagnostic]:
    if block.id and not ids.is_valid(block.id.text):
        yield INVALID_ID.at(block.id.node, _why_invalid(block.id.text), partial(_rename_to_valid_id, block))


def check(analysis: Analysis, repeated: list[Block], unresolved: list[Block]) -> Iterator[Diagnostic]:
    yield from _check_lockfile(analysis)
    own = word_at(fields_of(analysis.document.root), "id")
    if own and own.text and ids.uuid_key(own.text) is None:
        yield INVALID_ID.at(own.node, "the pipeline's own `id` must be a UUID; leave it out, and Spade makes one")
    for block in repeated:
        yield _duplicate(block, analysis.by_key[block.key])
    yield from _check_case(analysis)
    if unresolved:
        yield from _check_references(analysis, unresolved)
    yield from _check_aliased_codes(analysis)


def ids_in_unread_text(analysis: Analysis) -> set[str]:
    """The keys of blocks that a syntax fault kept from being read."""
    document = analysis.document
    unread = [segment.text for segment in document.unread] + [
        document.source.line_text(key.start) for key in keys_missing_a_dash(document)
    ]
    written = (text for each in unread for text in _ID_IN_TEXT.findall(each))
    return set(map(analysis.key_of, written)) - analysis.by_key.keys()


def _why_invalid(text: str) -> str:
    if text in _BLANK_IDS:
        return "this id is still blank; write a short code, such as `@plots`"
    if text.startswith("@"):
        return f"{code(text)} is not a short code: after `@` come a letter or `_`, then letters, digits and `_`"
    if re.fullmatch(r"[0-9a-fA-F]{8}[0-9a-fA-F-]*", text):
        return f"{code(text)} is not a whole UUID, which has 32 digits in groups of 8-4-4-4-12"
    return f"{code(text)} is neither a short code, which starts with `@`, nor a UUID"


def _rename_to_valid_id(block: Block, analysis: Analysis) -> Iterator[Fix]:
    # A reference that already has the right spelling is meant for this block.
    name = ids.fresh_code(block.label, {other.label.lower() for other in analysis.blocks})
    yield Fix(f"Rename to {code(name)}, with its references", rename(analysis, block.key, name))


def _check_lockfile(analysis: Analysis) -> Iterator[Diagnostic]:
    lockfile = analysis.lockfile
    if not lockfile.problems:
        return
    coded = (word.node for block in analysis.blocks for word in block.words if word.text.startswith("@"))
    related = [Related(problem.span, problem.message, lockfile.source) for problem in lockfile.problems[:10]]
    message = f"the lockfile cannot be used: {lockfile.problems[0].message}; mend it or delete it"
    yield INVALID_LOCKFILE.at(next(coded, Span(0, 0)), message, related=related)


def _duplicate(block: Block, first: Block) -> Diagnostic:
    if not block.id:
        message = "an earlier block has no `id` either, so Spade gives both the same one"
    elif block.label != first.label:
        message = f"{code(block.label)} is the same UUID as {code(first.label or ids.NIL)}, the id of an earlier block"
    else:
        message = f"an earlier block already has the id {code(block.label)}"
    return DUPLICATE_ID.at(block.head, message, partial(_fresh_name, block), [Related(first.head, "first used here")])


def _fresh_name(block: Block, analysis: Analysis) -> Iterator[Fix]:
    if block.entry is block.mapping:
        hint = block.label if block.label.startswith("@") else block.type_name.rpartition(".")[2]
        name = ids.fresh_code(hint, analysis.taken_ids)
        yield Fix(f"Change this block's id to {code(name)}", analysis.editor.set_fields(block.mapping, {"id": name}))


def _check_case(analysis: Analysis) -> Iterator[Diagnostic]:
    firsts: dict[str, Block] = {}
    for block in analysis.by_key.values():
        first = firsts.setdefault(block.label.lower(), block)
        if first is not block and ids.is_short_code(block.label):
            message = f"{code(block.label)} differs only in case from {code(first.label)}, the id of an earlier block"
            related = [Related(first.head, "the earlier block")]
            yield LOOKALIKE_ID.at(block.head, message, partial(_rename_apart, block), related)


def _rename_apart(block: Block, analysis: Analysis) -> Iterator[Fix]:
    name = ids.fresh_code(block.label.lower(), analysis.taken_ids)
    yield Fix(f"Rename to {code(name)}, with its references", rename(analysis, block.key, name))


def _check_references(analysis: Analysis, blocks: list[Block]) -> Iterator[Diagnostic]:
    known = analysis.by_key.keys() | ids_in_unread_text(analysis)
    dangling = [(block, each.target) for block in blocks for each in block.references if each.key not in known]
    for count, (block, word) in enumerate(dangling):
        # Where an id only lacks its `@`, the fault is the id's.
        if block.mapping.is_truncated or (word.text.startswith("@") and word.text[1:] in known):
            continue
        # Each suggestion looks at every id, which for every reference of a long file would be quadratic.
        advice = (
            suggestion(_nearest_ids(block, word, analysis))
            if count < _MOST_SUGGESTIONS and word.text not in _BLANK_IDS
            else ""
        )
        fixer = partial(_redirect, block, word)
        if ids.is_valid(word.text):
            yield UNKNOWN_REFERENCE.at(word.node, f"no block has the id {code(word.text)}{advice}", fixer)
        else:
            yield INVALID_ID.at(word.node, _why_invalid(word.text) + advice, fixer)


def _nearest_ids(block: Block, word: Word, analysis: Analysis) -> list[str]:
    return nearest(word.text, [other.id.text for other in analysis.blocks if other.id and other is not block])


def _redirect(block: Block, word: Word, analysis: Analysis) -> Iterator[Fix]:
    usable = dict.fromkeys(other.label for other in analysis.usable_sources(block.key, block.entry.start))
    names = list(usable)[:_MOST_FOR_A_BLANK] if word.text in _BLANK_IDS else _nearest_ids(block, word, analysis)
    yield from change_to(word.node, [name for name in names if name in usable and ids.is_valid(name)])(analysis)


def _check_aliased_codes(analysis: Analysis) -> Iterator[Diagnostic]:
    root = analysis.document.root
    pair = fields_of(root).get("blocks")
    if pair is None or not isinstance(root, MappingNode):
        return
    literal: set[Node] = set()
    if isinstance(pair.value, SequenceNode) and pair in root.pairs:
        aliased = [word for block in analysis.blocks for word in block.aliased_codes]
        literal = {node for entry in pair.value.items for node in literal_ids(entry)} if aliased else literal
    else:
        aliased = [word for block in analysis.blocks for word in block.words if ids.is_short_code(word.text)]
    for word in aliased:
        if word.node.resolved not in literal:
            message = f"Spade reads the short code {code(word.text)} only where it is written out under `blocks`"
            yield INVALID_ID.at(word.node, message + ", and not through an alias or a merge")
