"""data.write and data.write_collection."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property
from io import BufferedIOBase
from pathlib import Path, PurePosixPath

from spade_blocks.args.paths import LocalPath, PathArg, require_file_system
from spade_blocks.conventions.sidecars import sidecar_ending
from spade_blocks.findings import ArgLocation, BlockError, Finding, errors_at
from spade_blocks.storage import resolve_in_file_system
from spade_blocks.storage.resource import FileSystemResource
from spade_blocks.wording import listed
from spade_blocks.working_folder import WorkingFolder

_NUMBERED = re.compile(r"[0-9]{3,}(?![0-9])")


def write(folder: WorkingFolder, uri: PathArg, overwrite: bool) -> None:
    main = folder.file("file")
    endings = {file: ending for file in folder.files("file") if (ending := sidecar_ending(file, main))}
    save_file(folder, main, endings, uri, overwrite)


def save_file(
    folder: WorkingFolder, main: Path, endings: dict[Path, str], uri: PathArg, overwrite: bool, outdated: str = ""
) -> str:
    """Writes the receipt, and returns the file's SHA-256.

    `endings` are those of its sidecars. A destination whose SHA-256 is `outdated` is replaced without `overwrite`.
    """
    with errors_at(uri.text.location):
        check_file_destination(uri)
        destination = resolve_in_file_system(uri, folder.base)
        if destination.names_folder:
            raise _folder_for_file(uri)
        copy = _Copy(main, destination)
        # A shapefile is useless without its sidecars. They go first, so that it never appears alone.
        sidecars = [
            _Copy(file, destination.parent.child(_sidecar_name(destination.name, main, ending)))
            for file, ending in endings.items()
        ]
        is_outdated = outdated not in ("", copy.sha256) and _holds(destination, outdated)
        _save(destination.parent, [*sidecars, copy], overwrite or is_outdated)
    folder.write_json("receipt", copy.receipt(re.sub(r"(?<=://)[^/]*@", "", uri.text, count=1)))
    return copy.sha256


def _holds(destination: FileSystemResource, sha256: str) -> bool:
    with destination.explaining_errors("write"):
        existing = destination.find()
        return existing is not None and not existing.is_folder and _sha256(destination.open()) == sha256


def check_file_destination(uri: PathArg) -> None:
    require_file_system(uri)
    if uri.text.endswith(("/", "\\") if isinstance(uri, LocalPath) else "/"):
        raise _folder_for_file(uri)


def _folder_for_file(uri: PathArg) -> BlockError:
    message = f"{uri.text} is a folder; end `uri` with a file name, such as result.csv"
    return BlockError("invalid-arg", message, uri.text.location)


def check_folder_destination(uri: PathArg) -> None:
    require_file_system(uri)


def write_collection(folder: WorkingFolder, uri: PathArg, overwrite: bool) -> None:
    files = folder.files("files")
    with errors_at(uri.text.location):
        destination = resolve_in_file_system(uri, folder.base)
        copies = [_Copy(file, destination.child(file.name)) for file in files]
        _save(destination, copies, overwrite)
    folder.warn(*leftover_warnings(destination, {file.name for file in files}, uri.text.location))
    folder.write_json("receipts", [copy.receipt(copy.destination.uri) for copy in copies])


@dataclass(frozen=True)
class _Copy:
    source: Path
    destination: FileSystemResource

    @cached_property
    def size(self) -> int:
        return self.source.stat().st_size

    @cached_property
    def sha256(self) -> str:
        return _sha256(self.source.open("rb"))

    def receipt(self, uri: str) -> dict[str, object]:
        return {"uri": uri, "bytes": self.size, "sha256": self.sha256}

    def is_needed(self, overwrite: bool) -> bool:
        """A destination that already holds these bytes is no conflict, so that a pipeline can be run again."""
        with self.destination.explaining_errors("write"):
            try:
                existing = self.destination.find()
            except PermissionError:
                if overwrite:
                    return True  # A bucket may allow writing and nothing else.
                raise
            if existing and existing.is_folder:
                raise BlockError("destination-exists", f"cannot write {self.destination}: a folder has that name")
            if existing is None or overwrite:
                return True
            if existing.size == self.size and _sha256(self.destination.open()) == self.sha256:
                return False
        message = f"{self.destination} exists with other content; set `overwrite: true`, or change `uri`"
        raise BlockError("destination-exists", message)


def _save(folder: FileSystemResource, copies: list[_Copy], overwrite: bool) -> None:
    # Every conflict is found before anything is written.
    needed = [copy for copy in copies if copy.is_needed(overwrite)]
    with folder.explaining_errors("write to"):
        folder.prepare()
    for copy in needed:
        with copy.destination.explaining_errors("write"):
            try:
                copy.destination.upload(copy.source, overwrite=overwrite)
            except FileExistsError:
                # Another writer came in between, which is fine if it wrote the same.
                if copy.is_needed(overwrite):
                    raise


def leftover_warnings(folder: FileSystemResource, written: set[str], location: ArgLocation) -> Iterator[Finding]:
    """The last files of an earlier, longer fan-out would pass for part of this one."""
    if not all(map(_NUMBERED.match, written)):
        return
    with suppress(OSError):  # A bucket may allow writing and nothing else.
        present = {entry.resource.name for entry in folder.entries() if not entry.is_folder}
        if leftovers := sorted(filter(_NUMBERED.match, present - written)):
            remedy = "delete any that are outdated"
            message = f"{folder} also holds {listed(leftovers)}, which this run did not write; {remedy}"
            yield Finding("leftover-files", message, location)


def _sidecar_name(destination: str, main: Path, ending: str) -> str:
    if main.suffix and ending.startswith(f"{main.suffix}."):
        return destination + ending.removeprefix(main.suffix)
    return PurePosixPath(destination).stem + ending


def _sha256(opened: AbstractContextManager[BufferedIOBase]) -> str:
    with opened as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
