"""Rename, and the refactorings."""

import re
from collections.abc import Iterator, Sequence
from uuid import UUID

from spade_lsp.analysis import ids
from spade_lsp.analysis.diagnostics import Fix
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.params import written_params
from spade_lsp.analysis.placeholders import respell, uses_of_param
from spade_lsp.analysis.rewriting import occurrences, pin, rename, unpinned
from spade_lsp.analysis.wording import code
from spade_lsp.ide.subjects import IdSubject, ParamSubject, subject_at
from spade_lsp.syntax.nodes import ScalarNode, Span
from spade_lsp.syntax.source import Edit


class CannotRename(Exception):
    """Its text is the whole message."""


def renamable(analysis: Analysis, offset: int) -> tuple[Span, str] | None:
    """The id at the cursor, without its quotes, or the parameter."""
    subject = subject_at(analysis, offset)
    if isinstance(subject, ParamSubject):
        return subject
    if not isinstance(subject, IdSubject):
        return None
    node = subject.node
    quoted = isinstance(node, ScalarNode) and node.style in ('"', "'")
    return Span(node.start + quoted, node.end - quoted), subject.word.text


def rename_at(analysis: Analysis, offset: int, wanted: str) -> list[Edit]:
    subject = subject_at(analysis, offset)
    if isinstance(subject, ParamSubject):
        return _rename_param(analysis, subject.name, wanted.strip())
    if not isinstance(subject, IdSubject):
        raise CannotRename("Only the id of a block, a parameter or a column can be renamed.")
    name = _as_id(wanted)
    if not ids.is_valid(name):
        raise CannotRename(f"{code(name)} is not an id: after `@` come a letter or `_`, then letters, digits and `_`.")
    if (other := analysis.find(name)) and other.key != subject.key:
        line = analysis.document.source.line_of(other.head.start) + 1
        raise CannotRename(f"The block on line {line} already has the id {code(name)}.")
    if not other and analysis.key_of(name) != subject.key:
        _refuse_capture(analysis, name, [each.item for _, each in analysis.mentions.get(analysis.key_of(name), ())])
        if _has_unread_mentions(analysis, analysis.key_of(name), name):
            raise CannotRename(f"A YAML error hides a use of {code(name)}. Mend it first.")
    if _is_duplicate(analysis, subject):
        return [analysis.editor.replace(subject.node, name)]
    if _has_unread_mentions(analysis, subject.key, subject.word.text):
        raise CannotRename("A YAML error hides some uses of this id. Mend it first.")
    return rename(analysis, subject.key, name)


def renamed_code(analysis: Analysis, offset: int, wanted: str) -> tuple[str, str] | None:
    """The old and the new short code of the block that `rename_at` renames, for its entry in the lockfile."""
    subject, name = subject_at(analysis, offset), _as_id(wanted)
    if not isinstance(subject, IdSubject) or _is_duplicate(analysis, subject):
        return None
    block = analysis.by_key.get(subject.key)
    is_moved = block and block.label != name and ids.is_short_code(block.label) and ids.is_short_code(name)
    return (block.label, name) if block and is_moved else None


def make_explicit(analysis: Analysis, start: int, end: int) -> Iterator[Fix]:
    """For the references in the range that are wired without `as`."""
    source = analysis.document.source
    start, end = source.line_start(start), source.line_end(end)
    edits: list[Edit] = []
    count = 0
    for block in analysis.blocks_between(start, end):
        chosen = [each for each in unpinned(block) if each[0].item.touches(start, end)]
        if chosen and not block.wiring.uncertain_inputs and not block.mapping.is_truncated:
            edits += pin(analysis, block, chosen)
            count += len({reference for reference, _, _ in chosen})
    if edits:
        title = "Make these references explicit" if count > 1 else "Make this reference explicit"
        yield Fix(title, list(dict.fromkeys(edits)))


def uuid_blocks(analysis: Analysis) -> list[Block]:
    return [block for block in analysis.by_key.values() if ids.uuid_key(block.label)]


def use_short_codes(analysis: Analysis) -> tuple[Fix, dict[str, str]] | None:
    """The edits, and the bindings that keep each block's UUID. None where that cannot be done without loss."""
    blocks = uuid_blocks(analysis)
    if not blocks or analysis.document.faults or analysis.lockfile.problems or _shares_ids(analysis, blocks):
        return None
    bound = {key: name for name, key in analysis.lockfile.bindings.items()}
    taken = analysis.taken_ids.union(map(str.lower, analysis.lockfile.bindings))
    edits: list[Edit] = []
    bindings: dict[str, str] = {}
    latest: dict[str, int] = {}
    for block in blocks:
        stem = ids.code_for_type(block.type_name, ())
        name = bound.get(block.key, stem)
        while block.key not in bound and name.lower() in taken:
            latest[stem] = latest.get(stem, 1) + 1
            name = f"{stem}_{latest[stem]}"
        taken.add(name.lower())
        bindings[name] = str(UUID(block.key))
        edits += rename(analysis, block.key, name)
    return Fix("Replace UUIDs with short codes, and keep them in the lockfile", edits), bindings


def _as_id(wanted: str) -> str:
    name = wanted.strip().strip("\"'")
    return name if name.startswith("@") or ids.is_valid(name) else f"@{name}"


def _is_duplicate(analysis: Analysis, subject: IdSubject) -> bool:
    return subject.reference is None and analysis.by_key[subject.key] is not subject.block


def _refuse_capture(analysis: Analysis, name: str, dangling: Sequence[Span]) -> None:
    """Uses of a name that nothing defines would come to mean what is renamed, and their error would vanish."""
    if dangling:
        line = analysis.document.source.line_of(dangling[0].start) + 1
        raise CannotRename(f"Line {line} already uses {code(name)}, which is not defined. Mend that first.")


def _rename_param(analysis: Analysis, old: str, new: str) -> list[Edit]:
    params = written_params(analysis.document)
    if not re.fullmatch(r"[\w-]+", new):
        raise CannotRename(f"{code(new)} is no name for a parameter: use letters, digits, `_` and `-`.")
    if new != old and new in params:
        raise CannotRename(f"There is already a parameter {code(new)}.")
    if new != old:
        _refuse_capture(analysis, new, [use.node for _, use in uses_of_param(new, analysis)])
    if analysis.document.faults or old not in params:
        raise CannotRename("A YAML error may hide some uses of this parameter. Mend it first.")
    return [analysis.editor.replace(params[old].key, new), *respell(uses_of_param(old, analysis), new, analysis)]


def _shares_ids(analysis: Analysis, blocks: list[Block]) -> bool:
    """A UUID may come from anywhere by alias, but a short code may not."""
    if not analysis.document.anchors:
        return False
    nodes = (node for block in blocks for node in occurrences(analysis, block.key))
    return any(not analysis.blocks_between(node.start, node.start) for node in nodes)


def _has_unread_mentions(analysis: Analysis, key: str, text: str) -> bool:
    read = occurrences(analysis, key)
    pattern = re.compile(rf"(?<![\w@]){re.escape(text)}(?![\w-])")
    return any(
        len(pattern.findall(segment.text)) > sum(node.origin is segment for node in read)
        for segment in analysis.document.unread
    )
