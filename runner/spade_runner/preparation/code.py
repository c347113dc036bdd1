"""Which files are a block's code, and their fingerprints."""

import functools
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from spade_blocks.conventions import file_kinds
from spade_platform import paths
from spade_runner import __version__, bundled
from spade_runner.preparation.commands import BlockCollection
from spade_runner.preparation.packages import Packages, installed_packages
from spade_runner.state.dependencies import Fingerprint
from spade_runner.state.layout import PROVENANCE, RESULTS_STATE
from spade_runner.state.publishing import published_names
from spade_runner.system import files

# Folders that tools fill, each with a file that shows it to be theirs.
_MADE_BY_TOOLS = {"node_modules": "node_modules", "target": "Cargo.toml", "renv": "renv", "venv": "venv/pyvenv.cfg"}
# What editors, file managers, shells and runs leave in a folder.
_TEMPORARY_FILE = re.compile(r"\.(#.*|_.*|.*\.sw[a-p]|DS_Store|RData|Rhistory|coverage|nfs.*|spade.*)|.*\.lock\.yaml.*")
_FOR_PEOPLE = re.compile(
    r"(?i:readme|licen[cs]e|changelog|contributing)(\.(md|rst|txt|Rmd|qmd))?|(NEWS|NOTICE|CITATION)(\.(md|cff))?"
    r"|\.git(ignore|attributes)|.*\.lock\.yml|.*~"
)
_LARGEST_READ = 2**22


class Code(NamedTuple):
    files: Fingerprint
    """Of the whole collection, since any file in it may be imported or read, and of its editable dependencies."""
    packages: Fingerprint
    stamps: dict[str, tuple[int, ...]]
    """For each file's path."""

    @property
    def digest(self) -> str:
        return files.digest_of(self.files.digest, self.packages.digest)


def read_code(collection: BlockCollection, not_code: list[str]) -> Code:
    packages = installed_packages(collection)
    # Stamps come first, so that an edit while we read is noticed later.
    found, links_on = _code_paths(collection, packages, not_code), files.link_finder()
    stamps = {path: (*_stamp(path, os.stat(path)), *links_on(path)) for path in found}
    versions = {paths.relative(path, collection.folder): str(content_of(path)) for path in stamps}
    python = {"Python": sys.version} if uses_our_python(collection) else {}
    return Code(Fingerprint.of(versions), Fingerprint.of(_by_name(packages.names) | python), stamps)


def code_paths(collection: BlockCollection, not_code: list[str]) -> list[str]:
    return _code_paths(collection, installed_packages(collection), not_code)


@functools.cache
def bundled_digest() -> str:
    # Not their ctime, which changes whenever uv links the same files into another environment.
    libraries = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, bundled.library_files())]
    own = files_under(paths.slashed(bundled.FOLDER), set())
    return files.digest_of(__version__, libraries, list(map(content_of, own)))


def not_code(home: Path, pipeline: str) -> list[str]:
    """A pipeline may live inside a collection. Editing or running it does not change the blocks."""
    pipeline_files = [home / f"{pipeline}{kind}.{ending}" for kind in ("", ".spade") for ending in ("yaml", "yml")]
    return [paths.slashed(path) for path in (home / "results", *pipeline_files)]


def uses_our_python(collection: BlockCollection) -> bool:
    return collection.kind == "python" and not collection.has_environment


def files_under(top: str, skipped: set[str]) -> Iterator[str]:
    seen = set()
    for folder, children, names in os.walk(top, followlinks=True):
        folder = paths.slashed(folder)
        if (real := os.path.realpath(folder)) in seen:
            children.clear()
            continue
        seen.add(real)
        if RESULTS_STATE in children:
            skipped = skipped | {f"{folder}/{name}" for name in (PROVENANCE, *published_names(Path(folder)))}
        children[:] = sorted(
            child
            for child in children
            if not (child.startswith(".") or child.endswith(".egg-info") or f"{folder}/{child}" in skipped)
            and child != "__pycache__"
        )
        for name in sorted(names):
            path = f"{folder}/{name}"
            if not (_TEMPORARY_FILE.fullmatch(name) or path in skipped) and os.path.isfile(path):
                yield path


def content_of(path: str) -> object:
    status = os.stat(path)
    is_read = status.st_size <= _LARGEST_READ and os.access(path, os.R_OK)
    return files.file_digest(path) if is_read else _stamp(path, status)


def _code_paths(collection: BlockCollection, packages: Packages, skipped: list[str]) -> list[str]:
    tops = [paths.slashed(collection.folder), *packages.editable_paths]
    made = (f"{top}/{name}" for top in tops for name, sign in _MADE_BY_TOOLS.items() if os.path.exists(f"{top}/{sign}"))
    left_out = {*skipped, *made}
    found = (path for top in tops for path in ([top] if os.path.isfile(top) else files_under(top, left_out)))
    return list(dict.fromkeys([*filter(_is_code, found), *map(paths.slashed, filter(None, [collection.executable]))]))


def _is_code(path: str) -> bool:
    """Manifests count block by block, and pipelines and notes for people not at all."""
    name = os.path.basename(path)
    if not file_kinds.is_yaml(name) or not os.access(path, os.R_OK):
        return not _FOR_PEOPLE.fullmatch(name)
    with open(path, encoding="utf-8", errors="replace") as stream:
        text = stream.read(file_kinds.SNIFFED_LENGTH)
    file = PurePath(path)
    return not (_FOR_PEOPLE.fullmatch(name) or _is_manifest(file, text) or file_kinds.kind_of(file, text) == "pipeline")


def _is_manifest(path: PurePath, text: str) -> bool:
    """Stricter than an editor, since a table of lookups beside the manifests may have an `id` and a `version` too."""
    has_ports = all(re.search(rf"""(?m)^ {{0,2}}["']?{key}["']? *:""", text) for key in ("inputs", "outputs"))
    is_begun = not text or re.fullmatch(rf"id: *\S+\.{re.escape(path.stem)}\s*", text) is not None
    return path.parent.name == "blocks" and (has_ports or is_begun)


def _stamp(path: str, status: os.stat_result) -> tuple[int, ...]:
    """An installed file's ctime changes whenever uv or conda links it into another environment."""
    return (status.st_size, status.st_mtime_ns) if "/site-packages/" in path else files.stamp(path, status)


def _by_name(packages: list[str]) -> dict[str, str]:
    """`numpy` for `numpy-2.1.0.dist-info`, so that an upgrade is one change."""
    versions: dict[str, str] = {}
    for package in packages:
        name = re.split(r"-\d| ", package)[0]
        versions[name] = f"{versions.get(name, '')} {package}".lstrip()
    return versions
