"""Copies a block's results into the user's folder, where nothing of the user's may be lost.

An index records what we put there. Only those files, and only while unedited, are ever replaced or removed.
"""

import itertools
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path, PurePath

from spade_platform import disk
from spade_runner.jobs import EMPTY_FOLDER, StoredFile
from spade_runner.state.layout import RESULTS_STATE
from spade_runner.system import files

PublishedFiles = dict[str, list[tuple[str, int, int]]]
"""For each name, the digest, size and time of every version of ours that may be there."""


def publish(destination: Path, results: list[StoredFile]) -> list[Path]:
    """Hold the results folder's lock. Returns where the user's files went, if any were in the way."""
    private = destination.parent / RESULTS_STATE
    index_path = private / f"{destination.name}.json"
    wanted: PublishedFiles = {file.name: [(file.digest, file.size, file.mtime_ns)] for file in results}
    earlier = _read_index(index_path)
    # Written first, so that a run killed midway leaves no file that the next one takes for the user's.
    either = {name: sorted({*earlier.get(name, []), *wanted.get(name, [])}) for name in earlier | wanted}
    if either != earlier:
        files.write_atomically(str(index_path), json.dumps(either))
    for name in sorted(earlier.keys() - wanted.keys(), reverse=True):
        _remove_published(destination, name, earlier[name])
    kept = []
    for file in results:
        target = destination / file.name
        found = _digest_at(target, either[file.name])
        if found == file.digest:
            if found != EMPTY_FOLDER and (mode := target.stat().st_mode) & (umask := _umask_of(file)):
                target.chmod(mode & ~umask)
            continue
        is_ours = found != EMPTY_FOLDER and any(found == digest for digest, _, _ in either[file.name])
        if os.path.lexists(target) and not is_ours:
            kept.append(_move_aside(destination, file.name))
        _copy_into_place(file, target, private / "partial")
    if either != wanted:
        files.write_atomically(str(index_path), json.dumps(wanted))
    return kept


def withdraw(destination: Path) -> None:
    """Removes what runs put there, and the folder if that leaves it empty."""
    publish(destination, [])
    (destination.parent / RESULTS_STATE / f"{destination.name}.json").unlink(missing_ok=True)
    with suppress(OSError):
        destination.rmdir()


def published_names(out: Path) -> list[str]:
    return sorted(index.stem for index in (out / RESULTS_STATE).glob("*.json"))


def _umask_of(file: StoredFile) -> int:
    return files.umask_for(os.stat(file.path).st_mode)


def _read_index(path: Path) -> PublishedFiles:
    try:
        index = json.loads(path.read_bytes())
        return {
            name: [(str(digest), int(size), int(mtime)) for digest, size, mtime in versions]
            for name, versions in index.items()
            if not PurePath(name).anchor and ".." not in PurePath(name).parts
        }
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _digest_at(path: Path, versions: list[tuple[str, int, int]]) -> str | None:
    if path.is_dir():
        return EMPTY_FOLDER
    if path.is_symlink() or not path.is_file():
        return None
    status = path.stat()
    matches = {digest for digest, *stamp in versions if stamp == [status.st_size, status.st_mtime_ns]}
    return matches.pop() if len(matches) == 1 else files.file_digest(str(path))


def _remove_published(destination: Path, name: str, versions: list[tuple[str, int, int]]) -> None:
    path = destination / name
    found = _digest_at(path, versions)
    if found and any(found == digest for digest, _, _ in versions):
        disk.unlink(path)
    # rmdir refuses a folder that still holds anything.
    with suppress(OSError):
        for folder in [Path(name), *Path(name).parents][0 if found == EMPTY_FOLDER else 1 : -1]:
            (destination / folder).rmdir()


def _move_aside(destination: Path, name: str) -> Path:
    folders = (destination.with_name(f"{destination.name}.kept-{number}") for number in itertools.count(1))
    aside = next(folder / name for folder in folders if not os.path.lexists(folder / name))
    aside.parent.mkdir(parents=True, exist_ok=True)
    return (destination / name).rename(aside)


def _copy_into_place(file: StoredFile, target: Path, partial: Path) -> None:
    if file.digest == EMPTY_FOLDER:
        files.remove(str(target))
        target.mkdir(parents=True)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        partial.unlink(missing_ok=True)
        partial.touch(0o666 & ~_umask_of(file))
        shutil.copyfile(file.path, partial)
        if disk.is_executable(file.path):
            partial.chmod(partial.stat().st_mode | 0o111 & ~_umask_of(file))
        os.utime(partial, ns=(file.mtime_ns, file.mtime_ns))
        disk.replace(partial, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        partial.unlink(missing_ok=True)
