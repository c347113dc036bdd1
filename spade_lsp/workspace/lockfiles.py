"""Finds, reads and extends the lockfile beside a pipeline."""

import hashlib
import tempfile
from bisect import bisect
from collections.abc import Mapping
from pathlib import Path

from spade_lsp.analysis.lockfile import Lockfile, read_lockfile
from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.reading import word_at
from spade_lsp.catalog.block_type import Problem
from spade_lsp.syntax import nodes
from spade_lsp.syntax.document import parse
from spade_lsp.syntax.editing import YamlEditor
from spade_lsp.syntax.source import Source, apply_edits
from spade_lsp.workspace.disk import NotText, read_source, replace_text, stamp, why_unreadable
from spade_runner.errors import RunError


class LockfileError(Exception):
    """Its text is the whole message."""


def lockfile_path(pipeline: Path) -> Path:
    return pipeline.with_name(f"{pipeline.stem}.lock.yaml")


def load_lockfile(pipeline: Path) -> Lockfile:
    path = lockfile_path(pipeline)
    try:
        return read_lockfile(read_source(path)) if stamp(path) else Lockfile()
    except (OSError, NotText) as error:
        return Lockfile(Source("", str(path)), problems=[Problem(nodes.Span(0, 0), why_unreadable(error))])


def bind(pipeline: Path, wanted: Mapping[str, str], analysis: Analysis) -> dict[str, str]:
    """Adds the short codes that are not bound yet, and returns all bindings."""
    from spade_runner.system.locks import locked  # Slow to import, and only a run needs it.

    path = lockfile_path(pipeline)
    # Outside the project, so that no lock file is left in it.
    lock_path = Path(tempfile.gettempdir(), f"spade-lsp-{hashlib.sha256(bytes(path)).hexdigest()[:32]}.lock")
    try:
        with locked(lock_path, mode=0o666):
            lockfile = load_lockfile(pipeline)
            if lockfile.problems:
                raise LockfileError(f"{path} cannot be used: {lockfile.problems[0].message}")
            if new := {code: wanted[code] for code in sorted(wanted) if code not in lockfile.bindings}:
                replace_text(path, _extended(lockfile.source or Source(""), new, _header(analysis)))
                lockfile = load_lockfile(pipeline)
    except RunError as error:
        raise LockfileError(str(error)) from None
    except OSError as error:
        raise LockfileError(f"cannot write {path}: {why_unreadable(error)}") from None
    return lockfile.bindings


def _header(analysis: Analysis) -> dict[str, str]:
    fields = nodes.fields_of(analysis.document.root)
    words = {"pipeline": word_at(fields, "name"), "version": word_at(fields, "version")}
    return {key: word.text for key, word in words.items() if word}


def _extended(source: Source, new: dict[str, str], header: Mapping[str, str]) -> str:
    document = parse(source)
    editor, root = YamlEditor(document), document.root
    fields: dict[str, nodes.Data] = dict(new)
    listed = nodes.value_at(nodes.fields_of(root), "bindings")
    if isinstance(listed, nodes.MappingNode) and listed.pairs:
        known = sorted(listed.fields())
        places = {code: bisect(known, code) for code in new}
        edits = [
            editor.insert_fields(listed, {code: new[code]}, known[at - 1] if at else None)
            for code, at in places.items()
        ]
        return apply_edits(source.text, edits)
    if isinstance(root, nodes.MappingNode):
        return apply_edits(source.text, editor.extend(root, "bindings", fields))
    comments = [line for line in source.text.splitlines() if line.lstrip().startswith("#")]
    return "\n".join([*comments, *editor.block_lines({**header, "bindings": fields}), ""])
