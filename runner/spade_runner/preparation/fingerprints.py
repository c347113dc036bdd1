"""Digests of what a result depends on besides its inputs: the block's code, and the sources that its args name."""

import functools
import glob
import os
import re
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from spade_blocks.args.placeholders import texts_in
from spade_blocks.conventions.sidecars import sidecar_ending
from spade_runner import __version__, bundled
from spade_runner.preparation.commands import BlockCollection
from spade_runner.system import files

_NOT_CODE = {"__pycache__", "node_modules", "target", "renv", "venv"}
# What editors, file managers, shells and runs leave in a folder.
_TEMPORARY_FILE = re.compile(r"\.(#.*|_.*|.*\.sw[a-p]|DS_Store|RData|Rhistory|coverage|nfs.*|spade.*)|.*\.lock\.yaml.*")
_LARGEST_READ = 2**22
_MOST_FILES = 200_000
_REMOTE = re.compile(r"(?i)(https?|s3|gs|gcs|az|azblob)://")


class SourceDigest(NamedTuple):
    digest: str | None
    """None if the block must always run."""
    absent_paths: list[str]


def code_digest(collection: BlockCollection, not_code: list[str]) -> str:
    """Covers the whole collection, since any file in it may be imported or read. Manifests count block by block."""
    folder = collection.folder
    paths = code_files(collection, not_code)
    packages = sorted(path.name for path in folder.glob(".venv/lib/*/site-packages/*.dist-info"))
    interpreter = sys.version if collection.kind == "python" and not collection.has_environment else None
    return files.digest_of([(os.path.relpath(path, folder), _content(path)) for path in paths], packages, interpreter)


def code_files(collection: BlockCollection, not_code: list[str]) -> list[str]:
    folder = collection.folder
    skipped = {*not_code, *(str(path) for ending in ("yaml", "yml") for path in folder.glob(f"blocks/*.{ending}"))}
    return [*_code_files(str(folder), skipped), *([str(collection.executable)] if collection.executable else [])]


@functools.cache
def bundled_digest() -> str:
    # Not their ctime, which changes whenever uv links the same files into another environment.
    libraries = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, bundled.library_files())]
    return files.digest_of(__version__, libraries, [_content(path) for path in _code_files(str(bundled.FOLDER), set())])


def named_paths(args: dict[str, Any]) -> list[str]:
    """The absolute paths among the values. A lone `/` is a separator."""
    texts = map(_as_path, texts_in(args))
    return sorted({text for text in texts if text.startswith("/") and text.strip("/.") and _can_be_path(text)})


def named_urls(args: dict[str, Any]) -> list[str]:
    return sorted({text for text in texts_in(args) if _REMOTE.match(text)})


def bundled_sources(name: str, args: dict[str, Any], base: Path) -> SourceDigest:
    return SourceDigest(bundled.source_fingerprint(name, args, base), [])


def named_sources(paths: list[str], urls: list[str]) -> SourceDigest:
    parts = [_tree_digest(each) for path in paths for each in (path, *_sidecars(path))]
    parts += map(bundled.url_fingerprint, urls)
    absent = [path for path in paths if not os.path.lexists(path)]
    return SourceDigest(None if None in parts else files.digest_of(parts), absent)


def _code_files(top: str, skipped: set[str]) -> Iterator[str]:
    seen = set()
    for folder, children, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted(
            child
            for child in children
            if not (child.startswith(".") or child.endswith(".egg-info") or f"{folder}/{child}" in skipped)
            and not (child == "__pycache__" or (folder == top and child in _NOT_CODE))
        )
        for name in sorted(names):
            path = f"{folder}/{name}"
            if not (_TEMPORARY_FILE.fullmatch(name) or path in skipped) and os.path.isfile(path):
                yield path


def _content(path: str) -> object:
    status = os.stat(path)
    return _stamp(status) if status.st_size > _LARGEST_READ or not os.access(path, os.R_OK) else files.file_digest(path)


def _tree_digest(top: str) -> str | None:
    """By times and not by content. They never return to an earlier value, so a block that writes here always runs."""
    stamps: list[object] = []
    seen = set()
    pending = [os.path.dirname(re.split(r"[*?]", top)[0]) if _is_pattern(top) else top]
    while pending:
        path = pending.pop()
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
                seen.add((status.st_dev, status.st_ino))
                pending += sorted(f"{path}/{name}" for name in os.listdir(path) if name != ".spade")
            stamps.append((path, _stamp(status)))
        except OSError:
            stamps.append(path)
        if len(stamps) + len(pending) > _MOST_FILES:
            return None
    return files.digest_of(stamps)


def _sidecars(path: str) -> list[str]:
    """Whatever opens `roads.shp` reads `roads.dbf` too."""
    main = Path(path)
    siblings = main.parent.glob(f"{glob.escape(main.stem)}.*") if os.path.isfile(path) else []
    return sorted(str(file) for file in siblings if sidecar_ending(file, main))


def _is_pattern(path: str) -> bool:
    """Such as `/data/*.tif`, but not a regular expression between slashes."""
    return bool(re.match(r"/[^*?/]+/.*[*?]", path)) and not os.path.exists(path)


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _as_path(text: str) -> str:
    if text.startswith("file:///"):
        return unquote(urlsplit(text).path)
    return os.path.expanduser(text) if text.startswith("~/") else text


def _can_be_path(text: str) -> bool:
    return not re.search("[\0\n\ud800-\udfff]", text) and len(text) < 4096
