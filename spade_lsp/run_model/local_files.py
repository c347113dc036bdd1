"""The data files and the code of blocks as they are now. It runs none of that code, and uses no network."""

import functools
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from spade_blocks.args.placeholders import uses_item
from spade_lsp.snapshot.stamps import FileStamp, any_changed, file_stamp
from spade_platform.paths import is_on_another_server, normal
from spade_runner.coordination.source_digests import digests_by_stamp
from spade_runner.errors import RunError
from spade_runner.plan import PlannedBlock
from spade_runner.preparation import code, offline_keys, sources
from spade_runner.preparation.arguments import declared_destinations, with_absolute_paths
from spade_runner.preparation.commands import BlockCollection
from spade_runner.preparation.recipes import local_stamps, read_args, read_paths
from spade_runner.state import layout
from spade_runner.system import files

_MOST_WATCHED = 5000
_MOST_FOLDERS = 200

_known_code: dict[tuple[Path, str], tuple[dict[str, FileStamp], code.Code]] = {}


class LocalFiles:
    """Around one pipeline, for one look. `stamps` tells when to look again."""

    def __init__(self, base: Path, name: str, digests_path: Path) -> None:
        self.base = base
        self.stamps: dict[str, FileStamp] = {}
        self._not_code, self._digests_path = code.not_code(base, name), digests_path
        self._code: dict[tuple[str, Path, str | None], code.Code | None] = {}

    def watch(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path not in self.stamps and len(self.stamps) < _MOST_WATCHED:
                self.stamps[path] = file_stamp(path)

    def code_of(self, block: PlannedBlock) -> code.Code | None:
        """None for a bundled block, and for code that cannot be read."""
        if (key := (block.name, block.manifest, block.entrypoint)) not in self._code:
            self._code[key] = None
            with suppress(OSError, RunError):
                if collection := offline_keys.own_collection(*key):
                    self._code[key] = self._read_code(collection)
        return self._code[key]

    def sources_of(self, block: PlannedBlock, args: dict[str, Any], is_bundled: bool) -> dict[str, str] | None:
        """The stamp of each local file that it would read. None where only a run could list them."""
        if is_bundled and not read_args(block, args):
            return {}
        if uses_item(read_args(block, args)) or (is_bundled and offline_keys.names_url(args)):
            return None
        if sources.names_another_server(args, self.base):
            return None
        declared, others = read_paths(block, args, self.base)
        paths = declared if is_bundled else declared + others
        if not paths or uses_item(paths):
            return None if paths else {}
        self.watch(folder for path in paths for folder in _places_for_new_files(path))
        if is_bundled:
            found = sources.bundled_sources(block.name, args, self.base)
        else:
            found = sources.named_sources(paths, [], self.base)
        return local_stamps(found.files)

    def absent_destinations(self, block: PlannedBlock, args: dict[str, Any]) -> list[str]:
        """The local files that it declares as written, but for those that an item names."""
        if not declared_destinations(block, args) or sources.names_another_server(args, self.base):
            return []
        written = declared_destinations(block, with_absolute_paths(args, block.declarations, self.base))
        paths = [normal(each) for each in sources.named_paths({"": written}) if not uses_item(each)]
        self.watch(paths)
        return [path for path in paths if not os.path.exists(path)]

    def changed_sources(self, then: Mapping[str, str], now: Mapping[str, str] | None) -> dict[str, str]:
        """How each changed. Without `now`, only the files of `then` count."""
        paths = sorted(path for path in {*then, *(now or ())} if not is_on_another_server(path, self.base))
        self.watch([*map(os.path.dirname, paths), *paths])
        changes = {}
        for path in paths:
            if path not in then:
                changes[path] = "is new"
            elif (stamp := _stamp(path)) is None:
                changes[path] = "is gone"
            elif str(stamp) != then[path] and not self._is_only_touched(path, stamp, then[path]):
                changes[path] = "changed"
        return changes

    def _is_only_touched(self, path: str, now: tuple[int, ...], then: str) -> bool:
        """The block would run again, but give the same, and all that follows it would be cached."""
        has_same_size = then.startswith(f"({now[0]}, ")
        known = self._digests.get((then, os.path.basename(path))) if has_same_size else None
        return known is not None and known == _content(path, now)

    @functools.cached_property
    def _digests(self) -> dict[tuple[str, str], str]:
        return digests_by_stamp(self._digests_path)

    def _read_code(self, collection: BlockCollection) -> code.Code:
        """Hashing a collection is slow, so it is done again only once a file of it has changed."""
        key = collection.folder, self._not_code[-1]
        if key not in _known_code or any_changed(_known_code[key][0]):
            paths = code.code_paths(collection, self._not_code)
            folders = {str(collection.folder), *map(os.path.dirname, paths)}
            stamps = {path: file_stamp(path) for path in (*folders, *paths)}
            _known_code[key] = stamps, code.read_code(collection, self._not_code)
        stamps, found = _known_code[key]
        self.stamps |= dict(list(stamps.items())[:_MOST_WATCHED])
        return found


def _stamp(path: str) -> tuple[int, ...] | None:
    return files.stamp(path, os.stat(path)) if os.path.isfile(path) else None


@functools.lru_cache(_MOST_WATCHED)
def _content(path: str, _stamp: tuple[int, ...]) -> str | None:
    try:
        return files.file_digest(path)
    except OSError:
        return None


def _places_for_new_files(path: str) -> list[str]:
    """A folder with those inside it, or else the nearest thing on the path that exists."""
    if os.path.isdir(path):
        folders = (folder for folder, _, _ in islice(os.walk(path), _MOST_FOLDERS))
        return [folder for folder in folders if layout.ROOT not in Path(folder).parts]
    path = sources.before_wildcards(path)
    while not os.path.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return [path]
