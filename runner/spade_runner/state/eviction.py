"""Keeps the results that are not in use within a size. It holds no lock that a run needs to start."""

import json
import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spade_platform import disk
from spade_platform.paths import slashed
from spade_runner.state import layout, objects
from spade_runner.state.cache import remove_dead_links
from spade_runner.state.latest import remove_dead_notes
from spade_runner.state.pins import read_pins
from spade_runner.state.record import read_making
from spade_runner.state.store import disk_use, store_folder
from spade_runner.system import files
from spade_runner.system.locks import locked, locked_if_free

_WITHDRAWN = f"{layout.RECORD}.withdrawn"


class FolderUsage(NamedTuple):
    seconds: float
    """What it took to make."""
    own_bytes: int
    shared: list[tuple[int, int]]
    """The inode and the bytes of each file that other folders may hold too."""

    @property
    def all_bytes(self) -> int:
        return self.own_bytes + sum(size for _, size in self.shared)


def evict(pipeline_folder: Path, most_bytes: int, is_cancelled: Callable[[], bool]) -> None:
    """Also removes what no run can reuse, such as earlier failures. It does nothing while another process is at it."""
    store = store_folder(pipeline_folder)
    with locked_if_free(store / layout.EVICTION_LOCK) as is_free:
        if is_free:
            _Eviction(store, pipeline_folder, is_cancelled).run(most_bytes)


def remove_unused(pipeline_folder: Path) -> int:
    """Returns the bytes freed."""
    if not (store := store_folder(pipeline_folder)).is_dir():
        return 0
    with locked(store / layout.EVICTION_LOCK):
        before = disk_use(store)
        _Eviction(store, pipeline_folder, lambda: False).run(0)
        return max(before - disk_use(store), 0)


class _Eviction:
    """Folders are named from the store, as `/runs/<pipeline>/<run>/<invocation>`."""

    def __init__(self, store: Path, pipeline_folder: Path, is_cancelled: Callable[[], bool]) -> None:
        self._store, self._pipeline_folder, self._is_cancelled = slashed(store), pipeline_folder, is_cancelled

    def run(self, most_bytes: int) -> None:
        pins = read_pins(Path(self._store), self._pipeline_folder)
        folders = (f"{slashed(run)}/{name}" for run in pins.earlier_runs for name in os.listdir(run) if name[0] != ".")
        unused = [name for folder in folders if (name := folder.removeprefix(self._store)) not in pins.folders]
        known = self._read_usage()
        usage = {name: each for name in unused if (each := known.get(name) or self._measure(name))}
        if self._is_cancelled():
            return
        kept = self._worth_keeping(usage, most_bytes)
        if kept.keys() != known.keys():
            with suppress(OSError):  # On a full disk, removing matters all the more.
                files.write_atomically(f"{self._store}/{layout.USAGE}", json.dumps(kept))
        if dropped := [name for name in unused if name not in kept]:
            self._remove(dropped)
        for run in pins.earlier_runs:
            self._tidy(run)

    def _read_usage(self) -> dict[str, FolderUsage]:
        try:
            stored = json.loads(Path(self._store, layout.USAGE).read_bytes())
            return {name: FolderUsage(*each) for name, each in stored.items()}
        except (OSError, ValueError, TypeError, AttributeError):
            return {}

    def _measure(self, name: str) -> FolderUsage | None:
        """None for what no run can reuse."""
        folder = self._store + name
        making = None if self._is_cancelled() or os.path.islink(folder) else read_making(folder)
        if not (making and making.is_reusable):
            return None
        own, shared = 0, []
        for status in files.walk_statuses(folder):
            if objects.may_be_shared(status):
                shared.append((status.st_ino, disk.bytes_taken(status)))
            else:
                own += disk.bytes_taken(status)
        return FolderUsage(making.seconds, max(own, 1), shared)

    def _worth_keeping(self, usage: dict[str, FolderUsage], most_bytes: int) -> dict[str, FolderUsage]:
        """Those that save the most time for their size. A file costs nothing if a folder that stays holds it too."""
        if sum(each.all_bytes for each in usage.values()) <= most_bytes:
            return usage
        unused_links = Counter(inode for each in usage.values() for inode, _ in each.shared)
        paid = {inode for inode, links in objects.link_counts(self._store).items() if links > unused_links[inode]}

        def cost(each: FolderUsage) -> int:
            return each.own_bytes + sum({inode: size for inode, size in each.shared if inode not in paid}.values())

        kept = {}
        for name in sorted(usage, key=lambda name: (usage[name].seconds / cost(usage[name]), name), reverse=True):
            if (size := cost(usage[name])) <= most_bytes:
                most_bytes -= size
                paid.update(inode for inode, _ in usage[name].shared)
                kept[name] = usage[name]
        return kept

    def _remove(self, names: list[str]) -> None:
        """A run pins a folder and then reads its record, so it either misses the record or is seen here."""
        withdrawn = [name for name in names if self._rename_record(name, layout.RECORD, _WITHDRAWN)]
        pinned = read_pins(Path(self._store), self._pipeline_folder).folders
        for name in pinned.intersection(withdrawn):
            self._rename_record(name, _WITHDRAWN, layout.RECORD)
        for name in names:
            if self._is_cancelled():
                return
            if name not in pinned:
                with suppress(OSError):  # A lost cluster worker may still be writing here.
                    files.remove(self._store + name)
        objects.remove_unlinked(self._store)
        files.remove(f"{self._store}/{layout.LEGACY_PREVIEWS}")
        if withdrawn:
            remove_dead_links(self._store)
            remove_dead_notes(self._store)

    def _rename_record(self, name: str, old: str, new: str) -> bool:
        folder = self._store + name
        with suppress(OSError):
            if not os.path.islink(folder):
                disk.replace(f"{folder}/{old}", f"{folder}/{new}")
                return True
        return False

    def _tidy(self, run: Path) -> None:
        """An earlier run needs only its working folders, and the marks that confirm them."""
        with suppress(OSError):
            names = os.listdir(run)
            if all(name[0] == "." for name in names):
                files.remove(str(run))
                return
            for name in names:
                if name[0] == "." and not name.startswith(layout.CONFIRMED):
                    files.remove(str(run / name))
