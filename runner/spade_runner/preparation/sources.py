"""The files and URLs that a block's args name, each with a version."""

import functools
import glob
import os
import re
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from spade_blocks.args.paths import LocalPath, is_url, parse_path
from spade_blocks.args.placeholders import texts_in
from spade_blocks.args.text import ArgText
from spade_blocks.conventions.sidecars import sidecar_ending
from spade_blocks.findings import BlockError
from spade_platform.disk import changed_ns, names_in
from spade_platform.paths import is_absolute, is_on_another_server, is_within, of_file_uri, real, slashed
from spade_runner import bundled
from spade_runner.state.dependencies import Fingerprint
from spade_runner.state.layout import PROVENANCE, RESULTS_STATE, ROOT
from spade_runner.system import files

_MOST_FILES = 200_000
_MOST_NAMED = 5_000
_TICK_SECONDS = 0.06
_REMOTE = re.compile(r"(?i)(https?|s3|gs|gcs|az|azblob)://")
_WILDCARD = re.compile(r"[*?\[{]")


class SourceFile(NamedTuple):
    name: str
    """An absolute path, which for a folder ends in a slash, or a URL without its credentials."""
    version: str
    size: int | None
    """None for a folder, for what is absent, and where a server does not say."""
    stamp: tuple[int, ...] = ()
    """Of a local file."""


class Sources(NamedTuple):
    files: list[SourceFile]
    why_uncached: str | None = None
    absent_paths: tuple[str, ...] = ()
    umask: int = 0

    @property
    def fingerprint(self) -> Fingerprint:
        versions: dict[str, str] = {}
        for file in self.files:  # Two URLs that differ only in their queries have one name.
            versions[file.name] = versions.get(file.name, "") + file.version
        if len(versions) > _MOST_NAMED:
            versions = {"a source": files.digest_of(versions)}
        return Fingerprint.of({name: f"{version} {self.umask}" for name, version in versions.items()})


def named_paths(args: dict[str, Any]) -> list[str]:
    """The absolute paths among the values. A lone `/` is a separator."""
    texts = map(_as_path, texts_in(args))
    return sorted({text for text in texts if is_absolute(text) and text.strip("/.") and _can_be_path(text)})


def names_another_server(args: dict[str, Any], base: Path) -> bool:
    """For an editor, which must not look at such a path."""
    return any(is_on_another_server(_as_path(text), base) for text in texts_in(args))


def named_urls(args: dict[str, Any]) -> list[str]:
    return sorted({text for text in texts_in(args) if _REMOTE.match(text)})


def bundled_sources(name: str, args: dict[str, Any], base: Path) -> Sources:
    found = bundled.source_versions(name, args, base)
    if found and any(version is None and uri.startswith("file:") for uri, version, _ in found):
        time.sleep(_TICK_SECONDS)
        found = bundled.source_versions(name, args, base)
    if found is None:
        return Sources([], "it writes outside its working folder")
    links_on, umask_of = files.link_finder(), _umask_finder(base)
    listing, umask, why_uncached = [], 0, None
    for uri, version, size in found:
        path = of_file_uri(uri) if uri.startswith("file:") else None
        if version is None:
            why_uncached = _why_unversioned(path or uri)
        if path is None:
            listing += [SourceFile(uri, version or "", size)] if uri else []
        elif os.path.exists(path):
            umask |= umask_of(path, status := os.stat(path))
            listing.append(SourceFile(path, f"{version} {links_on(path)}", size, files.stamp(path, status)))
    return Sources(listing, why_uncached, umask=umask)


def named_sources(paths: list[str], urls: list[str], base: Path) -> Sources:
    """Files go by their times and not their content, so a block that writes to one always runs."""
    links_on, umask_of = files.link_finder(), _umask_finder(base)
    listing, umask, newest = [], 0, 0
    for top in with_sidecars([each for path in paths for each in _matches(path)]):
        if (tree := walk_source(top)) is None:
            return Sources([], f"`{top}` holds more than {_MOST_FILES:,} files, which are too many to watch")
        for path, status in tree:
            if status is None:
                listing.append(SourceFile(path, "", None))
                continue
            version, newest = f"{files.stamp(path, status)} {links_on(path)}", max(newest, changed_ns(path, status))
            if stat.S_ISREG(status.st_mode):
                listing.append(SourceFile(path, version, status.st_size, files.stamp(path, status)))
                umask |= umask_of(path, status)
            else:
                listing.append(SourceFile(f"{path.rstrip('/')}/", version, None))
    why_uncached = None
    for uri, url_version, size in map(bundled.url_version, urls):
        why_uncached = why_uncached if url_version else _why_unversioned(uri)
        listing.append(SourceFile(uri, url_version or "", size))
    # Times advance in ticks. Once this one is over, no edit can leave them as they are.
    time.sleep(min(max(newest / 1e9 + _TICK_SECONDS / 3 - time.time(), 0), _TICK_SECONDS))
    return Sources(listing, why_uncached, tuple(path for path in paths if not os.path.lexists(path)), umask)


def with_sidecars(paths: list[str]) -> list[str]:
    """Whatever opens `roads.shp` reads `roads.dbf` too."""
    return [each for path in paths for each in (path, *(_sidecars_of(Path(path)) if os.path.isfile(path) else ()))]


def _sidecars_of(file: Path) -> list[str]:
    """In any case of letters, since the disk or the program that reads them may ignore it."""
    main = Path(file.name.lower())
    alike = (name for name in names_in(str(file.parent)) if name.lower().startswith(main.stem))
    return sorted(slashed(file.with_name(name)) for name in alike if sidecar_ending(Path(name.lower()), main))


def walk_source(top: str) -> list[tuple[str, os.stat_result | None]] | None:
    """All in a folder, or in the one where a pattern starts. None if that is too much."""
    found: list[tuple[str, os.stat_result | None]] = []
    seen = set()
    pending = [os.path.dirname(before_wildcards(top)) if _is_pattern(top) else top]
    while pending:
        path = pending.pop()
        try:
            status = os.stat(path)
            # Some network drives number no file.
            if stat.S_ISDIR(status.st_mode) and (identity := (status.st_dev, status.st_ino or real(path))) not in seen:
                seen.add(identity)
                names = set(os.listdir(path))
                ours = {ROOT, RESULTS_STATE, PROVENANCE} if RESULTS_STATE in names else {ROOT}
                pending += sorted(f"{path}/{name}" for name in names - ours)
                if RESULTS_STATE in names:
                    continue  # Each run writes its record here, and so changes the folder's time.
            found.append((path, status))
        except OSError:
            found.append((path, None))
        if len(found) + len(pending) > _MOST_FILES:
            return None
    return found


def before_wildcards(path: str) -> str:
    return _WILDCARD.split(path)[0]


def _matches(path: str) -> list[str]:
    """A pattern that matches nothing may be in another syntax, so it stays, and its whole folder is watched."""
    if not _is_pattern(path):
        return [path]
    return sorted(map(slashed, glob.glob(re.sub(r"\{[^/]*\}", "*", path), recursive=True))) or [path]


def _umask_finder(base: Path) -> Callable[[str, os.stat_result], int]:
    @functools.cache
    def of_folder(folder: str) -> int:
        """The folders around the pipeline guard its copies as well."""
        if is_within(str(base), os.path.realpath(folder)) or not os.path.isdir(folder):
            return 0
        entering_as_reading = os.stat(folder).st_mode << 2
        return files.umask_for(entering_as_reading) | of_folder(os.path.dirname(folder))

    return lambda path, status: files.umask_for(status.st_mode) | of_folder(os.path.dirname(os.path.normpath(path)))


def _why_unversioned(source: str) -> str:
    if not source:
        return "its source is empty, or cannot be reached"
    if is_absolute(source):
        return f"`{source}` changed a moment ago, or is dated in the future"
    return f"the server does not say whether `{source}` has changed"


def _is_pattern(path: str) -> bool:
    """Such as `/data/*.tif` or `/data/[ab].tif`, but not a regular expression between slashes."""
    start = before_wildcards(path)
    return start != path and start.count("/") > 1 and not os.path.exists(path)


def _as_path(text: str) -> str:
    if text.startswith("file:///"):
        return of_file_uri(text)
    if is_url(text):
        with suppress(BlockError):
            if isinstance(parsed := parse_path(ArgText.written("", text)), LocalPath):
                text = parsed.path
    path = os.path.expanduser(text) if slashed(text).startswith("~/") else text
    return slashed(path) if is_absolute(path) else path


def _can_be_path(text: str) -> bool:
    return not re.search("[\0\n\ud800-\udfff]", text) and len(text) < 4096
