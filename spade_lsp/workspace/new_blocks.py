"""Decides which files a new block type needs, and where they go. It writes none of them."""

import os
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from spade_lsp.catalog.catalog import Catalog
from spade_lsp.ide.starter_block import SCRIPTS, Language, manifest_text, project_text
from spade_lsp.workspace.discovery import manifests_in
from spade_platform.names import why_refused
from spade_runner.errors import RunError
from spade_runner.preparation.commands import BlockCollection, entry_files, find_collection, is_unbuilt

# Each half names a file, a module and a project, and needs no quotes in YAML or TOML.
_WORD = r"[A-Za-z](?:[A-Za-z0-9_-]{0,60}[A-Za-z0-9])?"
_NAME = re.compile(rf"({_WORD})\.({_WORD})")
_LANGUAGE_OF_KIND: dict[str, Language] = {"python": "Python", "r": "R"}


class NewBlock(NamedTuple):
    language: Language
    files: dict[Path, str]
    script: Path


def new_blocks(name: str, folder: Path, catalog: Catalog) -> list[NewBlock]:
    """One for each language that its collection allows. `folder` is the pipeline's."""
    parts = _NAME.fullmatch(name)
    if parts is None or any(map(why_refused, parts.groups())):
        return []
    prefix, entry = parts.groups()
    siblings = [each for each in catalog.types if each.name.startswith(f"{prefix}.")]
    if any(each.provenance == "bundled" for each in siblings):
        return []
    own = (Path(each.file).parent.parent for each in siblings if each.provenance != "installed")
    try:
        found = list(_in_each_language(name, entry, find_collection(next(own, folder / prefix))))
    except (RunError, OSError, ValueError):
        return []
    return [each for each in found if all(map(_is_free, each.files))]


def _in_each_language(name: str, entry: str, collection: BlockCollection) -> Iterator[NewBlock]:
    folder = collection.folder
    if language := _LANGUAGE_OF_KIND.get(collection.kind):
        yield _new_block(name, entry, collection, language, {})
    elif collection.kind == "manifests" and not manifests_in(folder) and not is_unbuilt(folder):
        project = {folder / "pyproject.toml": project_text(folder.name)}
        yield _new_block(name, entry, BlockCollection(folder, "python", folder.name), "Python", project)
        yield _new_block(name, entry, BlockCollection(folder, "r"), "R", {})


def _new_block(
    name: str, entry: str, collection: BlockCollection, language: Language, more: dict[Path, str]
) -> NewBlock:
    folder = collection.folder
    places = [folder / each for each in entry_files(collection, entry) if not each.endswith("__main__.py")]
    script = next((each for each in places if os.path.lexists(each.parent)), places[0])
    if not script.is_relative_to(folder) or ".." in script.parts:
        raise ValueError("a project's name may lead anywhere")
    # `python -m site.summary` would look in Python's own `site`.
    is_hidden = language == "Python" and not (script.parent / "__init__.py").exists() and find_spec(script.parent.name)
    manifest = manifest_text(name, script.relative_to(folder).as_posix() if is_hidden else None)
    return NewBlock(
        language, {**more, script: SCRIPTS[language], folder / "blocks" / f"{entry}.yaml": manifest}, script
    )


def _is_free(path: Path) -> bool:
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    return nearest != path and nearest.is_dir()
