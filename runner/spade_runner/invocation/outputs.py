"""Turns what a block wrote into a result that depends on no file outside the store."""

import functools
import os
import shutil
import stat
from collections.abc import Callable, Iterator

from spade_runner.errors import RunError
from spade_runner.jobs import EMPTY_FOLDER, Job, MapItem, StoredFile
from spade_runner.system import files

_KEPT = {"inputs", "outputs", "logs", "params.yaml", "invocation.yaml", "reduction.yaml"}
_BACKDATE_NS = 2 * 10**9
_FEWEST_FOR_THREADS = 8


def collect_outputs(job: Job, folder: str) -> tuple[dict[str, list[StoredFile]], dict[str, list[MapItem]]]:
    """The files of each output, and the items of each expansion."""
    template = job.template
    for name in template.outputs:
        if not os.path.isdir(f"{folder}/outputs/{name}"):
            raise RunError(f"the block ended without writing the folder outputs/{name}/")
    collector = _OutputCollector(folder)
    expansions = [name for name, kind in template.outputs.items() if kind == "expansion" and template.is_map]
    # Items come first: collecting an output replaces its links, and with them the evidence of where an item leads.
    staged = {file.path: file for listing in job.inputs.values() for file in listing} if expansions else {}
    items = {name: _items(folder, name, staged, collector) for name in expansions}
    if len({len(each) for each in items.values()}) > 1:
        raise RunError(f"the expansions {' and '.join(items)} must have the same number of items")
    outputs = {name: collector.collect_folder(f"{folder}/outputs/{name}") for name in template.outputs}
    for name, kind in template.outputs.items():
        if kind in ("file", "json") and all(file.digest == EMPTY_FOLDER for file in outputs[name]):
            raise RunError(f"the block ended without writing a file in outputs/{name}/")
    # A map's items may lie anywhere in its folder.
    if not template.is_map and not os.path.islink(f"{folder}/outputs"):
        for scratch in set(os.listdir(folder)) - _KEPT:
            files.remove(f"{folder}/{scratch}")
    return outputs, items


class _OutputCollector:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._collected: dict[str, StoredFile] = {}

    def collect_folder(self, top: str) -> list[StoredFile]:
        if os.path.islink(top):
            self._replace_with_copy(top)
        listing = list(self._walk(top))
        if len(listing) < _FEWEST_FOR_THREADS:
            return list(map(self._collect_entry, listing))
        from concurrent.futures import ThreadPoolExecutor  # Slow to import, and most outputs are one file.

        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return list(threads.map(self._collect_entry, listing))

    def _collect_entry(self, entry: tuple[str, str, bool]) -> StoredFile:
        path, name, is_folder = entry
        return StoredFile(name, path, EMPTY_FOLDER, 0, 0) if is_folder else self.collect_file(path, name)

    def _walk(self, top: str) -> Iterator[tuple[str, str, bool]]:
        """The path and the name of each file and each empty folder, and whether it is a folder."""
        names = sorted(os.listdir(top), reverse=True)
        while names:
            name = names.pop()
            path = f"{top}/{name}"
            if not os.path.isdir(path):
                yield path, name, False
                continue
            if os.path.islink(path):
                self._replace_with_copy(path)
            if children := sorted(os.listdir(path), reverse=True):
                names += [f"{name}/{child}" for child in children]
            else:
                yield path, name, True

    def collect_file(self, path: str, name: str) -> StoredFile:
        if path in self._collected:
            return self._collected[path]._replace(name=name)
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode) or status.st_nlink > 1:
            self._replace_with_copy(path)
            status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            raise RunError(f"{self._shown(path)} is neither a file nor a folder")
        # File times are coarse. With this, even an immediate edit leaves a different one.
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - _BACKDATE_NS))
        self._collected[path] = StoredFile(
            name, path, files.file_digest(path), status.st_size, os.stat(path).st_mtime_ns
        )
        return self._collected[path]

    def _replace_with_copy(self, path: str) -> None:
        """What a link leads to can change or vanish."""
        source = os.path.realpath(path)
        partial = f"{path}.partial-copy"
        if os.path.isfile(source):
            shutil.copy(source, partial)
        elif os.path.isdir(source) and not files.is_within(path, source):
            shutil.copytree(source, partial, copy_function=shutil.copy)
        else:
            raise RunError(f"{self._shown(path)} is a link that leads nowhere, or in a circle")
        os.unlink(path)
        os.rename(partial, path)

    def _shown(self, path: str) -> str:
        return os.path.relpath(path, self._folder)


def _items(folder: str, output: str, staged: dict[str, StoredFile], collector: _OutputCollector) -> list[MapItem]:
    # Only maps need the YAML parser, which is slow to import.
    from spade_runner.state.expansion import read_expansion

    real_folder = functools.cache(os.path.realpath)

    def resolve(path: str, written: str) -> str:
        real = _real_path(path, real_folder)
        if real not in staged and not files.is_within(real, folder):
            raise RunError(f"the item {written!r} leads outside the working folder and its inputs")
        return real

    def file_at(path: str, name: str, written: str) -> StoredFile:
        real = resolve(path, written)
        if not os.path.isfile(real):
            raise RunError(f"the item {written!r} holds {name!r}, which is not a file")
        return staged[real]._replace(name=name) if real in staged else collector.collect_file(real, name)

    items = []
    for written, key, values in read_expansion(folder, output):
        candidates = (os.path.join(base, written) for base in (folder, f"{folder}/outputs/{output}"))
        path = next(filter(os.path.exists, candidates), None)
        if path is None:
            raise RunError(f"the item {written!r} is neither in the working folder nor in outputs/{output}/")
        if not os.path.isdir(path):
            items.append(MapItem(key, [file_at(path, os.path.basename(path), written)], False, values))
            continue
        top, listing = resolve(path, written), []
        for parent, children, names in os.walk(top, followlinks=True):
            real = resolve(parent, written)
            if real != parent and files.is_within(os.path.realpath(os.path.dirname(parent)), real):
                raise RunError(f"the item {written!r} holds a link that leads in a circle")
            inside = "" if parent == top else f"{os.path.relpath(parent, top)}/"
            listing += [file_at(f"{parent}/{name}", inside + name, written) for name in names]
            if inside and not children and not names:
                listing.append(StoredFile(inside[:-1], real, EMPTY_FOLDER, 0, 0))
        items.append(MapItem(key, sorted(listing), True, values))
    return items


def _real_path(path: str, real_folder: Callable[[str], str]) -> str:
    """As `os.path.realpath`, without examining the same few folders again for each item."""
    parent, name = os.path.split(path)
    if name in ("", ".", "..") or os.path.islink(path):
        return os.path.realpath(path)
    return os.path.join(real_folder(parent), name)
