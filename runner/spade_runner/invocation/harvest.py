"""Turns what a block left into a result that stands on its own."""

import functools
import os
import shutil
import stat
from collections.abc import Callable

from spade_runner import files
from spade_runner.errors import RunError
from spade_runner.jobs import FOLDER, File, Item, Job

_KEPT = {"inputs", "outputs", "logs", "params.yaml", "invocation.yaml", "reduction.yaml"}
_BACKDATE_NS = 2 * 10**9


def harvest(job: Job, folder: str) -> tuple[dict[str, list[File]], dict[str, list[Item]]]:
    """The files of each output, and the items of each expansion."""
    recipe = job.recipe
    for name in recipe.outputs:
        if not os.path.isdir(f"{folder}/outputs/{name}"):
            raise RunError(f"the block ended without writing the folder outputs/{name}/")
    sealer = _Sealer(folder)
    expansions = [name for name, kind in recipe.outputs.items() if kind == "expansion" and recipe.is_map]
    # Items come first: sealing an output replaces its links, and with them the evidence of where an item leads.
    staged = {file.path: file for listing in job.inputs.values() for file in listing} if expansions else {}
    items = {name: _items(folder, name, staged, sealer) for name in expansions}
    if len({len(each) for each in items.values()}) > 1:
        raise RunError(f"the expansions {' and '.join(items)} must have the same number of items")
    outputs = {name: sealer.seal_folder(f"{folder}/outputs/{name}") for name in recipe.outputs}
    for name, kind in recipe.outputs.items():
        if kind in ("file", "json") and all(file.digest == FOLDER for file in outputs[name]):
            raise RunError(f"the block ended without writing a file in outputs/{name}/")
    # A map's items may lie anywhere in its folder.
    if not recipe.is_map and not os.path.islink(f"{folder}/outputs"):
        for scratch in set(os.listdir(folder)) - _KEPT:
            files.remove(f"{folder}/{scratch}")
    return outputs, items


class _Sealer:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._sealed: dict[str, File] = {}

    def seal_folder(self, top: str) -> list[File]:
        if os.path.islink(top):
            self._replace_with_copy(top)
        listing = []
        names = sorted(os.listdir(top), reverse=True)
        while names:
            name = names.pop()
            path = f"{top}/{name}"
            if not os.path.isdir(path):
                listing.append(self.seal_file(path, name))
                continue
            if os.path.islink(path):
                self._replace_with_copy(path)
            if children := sorted(os.listdir(path), reverse=True):
                names += [f"{name}/{child}" for child in children]
            else:
                listing.append(File(name, path, FOLDER, 0, 0))
        return listing

    def seal_file(self, path: str, name: str) -> File:
        if path in self._sealed:
            return self._sealed[path]._replace(name=name)
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode) or status.st_nlink > 1:
            self._replace_with_copy(path)
            status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            raise RunError(f"{self._shown(path)} is neither a file nor a folder")
        # File times are coarse. With this, even an immediate edit leaves a different one.
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - _BACKDATE_NS))
        self._sealed[path] = File(name, path, files.file_digest(path), status.st_size, os.stat(path).st_mtime_ns)
        return self._sealed[path]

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


def _items(folder: str, output: str, staged: dict[str, File], sealer: _Sealer) -> list[Item]:
    from spade_runner.invocation.expansion import read_expansion  # Only maps pay for a YAML parser.

    real_folder = functools.cache(os.path.realpath)

    def resolve(path: str, written: str) -> str:
        real = _real_path(path, real_folder)
        if real not in staged and not files.is_within(real, folder):
            raise RunError(f"the item {written!r} leads outside the working folder and its inputs")
        return real

    def file_at(path: str, name: str, written: str) -> File:
        real = resolve(path, written)
        if not os.path.isfile(real):
            raise RunError(f"the item {written!r} holds {name!r}, which is not a file")
        return staged[real]._replace(name=name) if real in staged else sealer.seal_file(real, name)

    items = []
    for written, key in read_expansion(folder, output):
        candidates = (os.path.join(base, written) for base in (folder, f"{folder}/outputs/{output}"))
        path = next(filter(os.path.exists, candidates), None)
        if path is None:
            raise RunError(f"the item {written!r} is neither in the working folder nor in outputs/{output}/")
        if not os.path.isdir(path):
            items.append(Item(key, [file_at(path, os.path.basename(path), written)], False))
            continue
        top, listing = resolve(path, written), []
        for parent, children, names in os.walk(top, followlinks=True):
            real = resolve(parent, written)
            if real != parent and files.is_within(os.path.realpath(os.path.dirname(parent)), real):
                raise RunError(f"the item {written!r} holds a link that leads in a circle")
            inside = "" if parent == top else f"{os.path.relpath(parent, top)}/"
            listing += [file_at(f"{parent}/{name}", inside + name, written) for name in names]
            if inside and not children and not names:
                listing.append(File(inside[:-1], real, FOLDER, 0, 0))
        items.append(Item(key, sorted(listing), True))
    return items


def _real_path(path: str, real_folder: Callable[[str], str]) -> str:
    """As `os.path.realpath`, without examining the same few folders again for each item."""
    parent, name = os.path.split(path)
    if name in ("", ".", "..") or os.path.islink(path):
        return os.path.realpath(path)
    return os.path.join(real_folder(parent), name)
