"""Turns what a block wrote into a result that depends on no file outside the store."""

import functools
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress

from spade_platform import disk, links, paths
from spade_runner import limits
from spade_runner.errors import RunError
from spade_runner.invocation import staging
from spade_runner.jobs import EMPTY_FOLDER, Job, JobTemplate, MapItem, StoredFile
from spade_runner.state.objects import deduplicate
from spade_runner.system import files

_KEPT = {"inputs", "outputs", "logs", "params.yaml", "invocation.yaml", "reduction.yaml"}
_BACKDATE_NS = 2 * 10**9
_FEWEST_FOR_THREADS = 8


def collect_outputs(job: Job, folder: str) -> tuple[dict[str, list[StoredFile]], dict[str, list[MapItem]]]:
    """The files of each output, and the items of each expansion."""
    template = job.template
    check_outputs(template, folder)
    collector = _OutputCollector(job, folder)
    expansions = [name for name, kind in template.outputs.items() if kind == "expansion" and template.is_map]
    # Items come first: collecting an output replaces its links, and with them the evidence of where an item leads.
    staged = staging.by_real_path(job, folder) if expansions else {}
    items = {name: _items(folder, name, staged, collector) for name in expansions}
    if len({len(each) for each in items.values()}) > 1:
        raise RunError(f"the expansions {' and '.join(items)} must have the same number of items")
    outputs = {name: collector.collect_folder(f"{folder}/outputs/{name}") for name in template.outputs}
    for name, kind in template.outputs.items():
        if kind in ("file", "json") and all(file.digest == EMPTY_FOLDER for file in outputs[name]):
            raise RunError(f"the block ended without writing a file in outputs/{name}/")
    # A map's items may lie anywhere in its folder.
    if not template.is_map and not links.is_link(f"{folder}/outputs"):
        for scratch in set(os.listdir(folder)) - _KEPT:
            with suppress(PermissionError):  # A virus scanner may have it open.
                files.remove(f"{folder}/{scratch}")
    return outputs, items


def check_outputs(template: JobTemplate, folder: str) -> None:
    for name in template.outputs:
        if not os.path.isdir(f"{folder}/outputs/{name}"):
            raise RunError(f"the block ended without writing the folder outputs/{name}/")


class _OutputCollector:
    def __init__(self, job: Job, folder: str) -> None:
        self._job, self._folder = job, folder
        self._collected: dict[str, StoredFile] = {}

    def collect_folder(self, top: str) -> list[StoredFile]:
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
        pending: list[tuple[str, tuple[str, ...]]] = [("", ())]
        while pending:
            name, followed = pending.pop()
            path = f"{top}/{name}" if name else top
            if name and not os.path.isdir(path):
                yield path, name, False
                continue
            if name.count("/") >= limits.OUTPUT_DEPTH:
                raise _too_deep(self._shown(top))
            if links.is_link(path):
                followed = (*followed, self._replace_with_folder(path, followed))
            if children := sorted(os.listdir(path), reverse=True):
                pending += [(f"{name}/{child}" if name else child, followed) for child in children]
            elif name:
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
        if status.st_mode & self._job.umask:
            os.chmod(path, status.st_mode & ~self._job.umask)
            status = os.lstat(path)
        # File times are coarse. With this, even an immediate edit leaves a different one.
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - _BACKDATE_NS))
        digest = files.file_digest(path)
        deduplicate(path, digest, status, self._job.store)
        self._collected[path] = StoredFile(name, path, digest, status.st_size, os.stat(path).st_mtime_ns)
        return self._collected[path]

    def _replace_with_copy(self, path: str) -> None:
        """What a link leads to can change or vanish."""
        if not os.path.isfile(path):
            raise RunError(f"{self._shown(path)} is a link that leads nowhere, or in a circle")
        shutil.copy(path, partial := f"{path}.partial-copy")
        disk.replace(partial, path)

    def _replace_with_folder(self, link: str, followed: tuple[str, ...]) -> str:
        """It holds a link to each entry, to be replaced in turn. Returns where the link led."""
        source = paths.real(link)
        if source in followed or paths.is_within(link, source):
            raise RunError(f"{self._shown(link)} is a link that leads in a circle")
        os.unlink(link)
        os.mkdir(link)
        for name in os.listdir(source):
            links.link(f"{source}/{name}", f"{link}/{name}")
        return source

    def _shown(self, path: str) -> str:
        return paths.relative(path, self._folder)


def _items(folder: str, output: str, staged: dict[str, StoredFile], collector: _OutputCollector) -> list[MapItem]:
    # Only maps need the YAML parser, which is slow to import.
    from spade_runner.state.expansion import read_expansion

    real_folder = functools.cache(paths.real)

    def resolve(path: str, written: str) -> str:
        real = _real_path(path, real_folder)
        if real not in staged and not paths.is_within(real, folder):
            raise RunError(f"the item {written!r} leads outside the working folder and its inputs")
        return real

    def file_at(path: str, name: str, written: str) -> StoredFile:
        real = resolve(path, written)
        if not os.path.isfile(real):
            raise RunError(f"the item {written!r} holds {name!r}, which is not a file")
        return staged[real]._replace(name=name) if real in staged else collector.collect_file(real, name)

    items = []
    for written, key, values in read_expansion(folder, output):
        candidates = (paths.slashed(os.path.join(base, written)) for base in (folder, f"{folder}/outputs/{output}"))
        path = next(filter(os.path.exists, candidates), None)
        if path is None:
            raise RunError(f"the item {written!r} is neither in the working folder nor in outputs/{output}/")
        if not os.path.isdir(path):
            items.append(MapItem(key, [file_at(path, os.path.basename(path), written)], False, values))
            continue
        top, listing = resolve(path, written), []
        for parent, children, names in os.walk(top, followlinks=True):
            parent = paths.slashed(parent)
            real = resolve(parent, written)
            if real != parent and paths.is_within(paths.real(os.path.dirname(parent)), real):
                raise RunError(f"the item {written!r} holds a link that leads in a circle")
            inside = "" if parent == top else f"{paths.relative(parent, top)}/"
            if inside.count("/") > limits.OUTPUT_DEPTH:
                raise _too_deep(f"the item {written!r}")
            listing += [file_at(f"{parent}/{name}", inside + name, written) for name in names]
            if inside and not children and not names:
                listing.append(StoredFile(inside[:-1], real, EMPTY_FOLDER, 0, 0))
        items.append(MapItem(key, sorted(listing), True, values))
    return items


def _too_deep(subject: str) -> RunError:
    return RunError(f"{subject} has folders nested deeper than the limit of {limits.OUTPUT_DEPTH} levels")


def _real_path(path: str, real_folder: Callable[[str], str]) -> str:
    """As `os.path.realpath`, without examining the same few folders again for each item."""
    parent, name = os.path.split(path)
    if name in ("", ".", "..") or links.is_link(path):
        return paths.real(path)
    return paths.slashed(os.path.join(real_folder(parent), name))
