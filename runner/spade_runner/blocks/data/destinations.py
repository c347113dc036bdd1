"""data.write and data.write_collection."""

import hashlib
import re
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cached_property
from io import BufferedIOBase
from pathlib import Path, PurePosixPath

from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, listed, warn
from spade_runner.blocks.storage import locate_in_tree
from spade_runner.blocks.storage.place import TreePlace
from spade_runner.sidecars import sidecar_ending

_NUMBERED = re.compile(r"[0-9]{3,}(?![0-9])")


def write(call: Call) -> None:
    uri = call.args.text("uri")
    place, main = locate_in_tree(uri, call.base), call.file("file")
    if place.names_folder:
        raise BlockError(f"{place}/ is a folder; end `uri` with a file name, such as {main.name}")
    copy = _Copy(main, place)
    # A shapefile is useless without its sidecars. They go first, so that it never appears alone.
    sidecars = [
        _Copy(file, place.parent.child(_sidecar_name(place.name, main, ending)))
        for file in call.files("file")
        if (ending := sidecar_ending(file, main))
    ]
    _save(call, place.parent, [*sidecars, copy])
    call.write_json("receipt", copy.receipt(re.sub(r"(?<=://)[^/]*@", "", uri, count=1)))


def write_collection(call: Call) -> None:
    folder = locate_in_tree(call.args.text("uri"), call.base)
    copies = [_Copy(file, folder.child(file.name)) for file in call.files("files")]
    _save(call, folder, copies)
    _warn_of_leftovers(folder, {copy.source.name for copy in copies})
    call.write_json("receipts", [copy.receipt(copy.destination.uri) for copy in copies])


@dataclass(frozen=True)
class _Copy:
    source: Path
    destination: TreePlace

    @cached_property
    def size(self) -> int:
        return self.source.stat().st_size

    @cached_property
    def sha256(self) -> str:
        return _sha256(self.source.open("rb"))

    def receipt(self, uri: str) -> dict[str, object]:
        return {"uri": uri, "bytes": self.size, "sha256": self.sha256}

    def is_needed(self, overwrite: bool) -> bool:
        """A destination that already holds these bytes is no clash, so that a pipeline can be run again."""
        with self.destination.attempt("write"):
            try:
                existing = self.destination.find()
            except PermissionError:
                if overwrite:
                    return True  # A bucket may allow writing and nothing else.
                raise
            if existing and existing.is_folder:
                raise BlockError(f"cannot write {self.destination}: a folder has that name")
            if existing is None or overwrite:
                return True
            if existing.size == self.size and _sha256(self.destination.open()) == self.sha256:
                return False
        raise BlockError(f"{self.destination} exists with other content; set `overwrite: true`, or change `uri`")


def _save(call: Call, folder: TreePlace, copies: list[_Copy]) -> None:
    overwrite = call.args.flag("overwrite", False)
    # Every clash is found before anything is written.
    needed = [copy for copy in copies if copy.is_needed(overwrite)]
    with folder.attempt("write to"):
        folder.prepare()
    for copy in needed:
        with copy.destination.attempt("write"):
            try:
                copy.destination.upload(copy.source, overwrite=overwrite)
            except FileExistsError:
                # Another writer came in between, which is fine if it wrote the same.
                if copy.is_needed(overwrite):
                    raise


def _warn_of_leftovers(folder: TreePlace, written: set[str]) -> None:
    """The last files of an earlier, longer fan-out would pass for part of this one."""
    if not all(map(_NUMBERED.match, written)):
        return
    with suppress(OSError):  # A bucket may allow writing and nothing else.
        present = {entry.place.name for entry in folder.entries() if not entry.is_folder}
        if leftovers := sorted(filter(_NUMBERED.match, present - written)):
            warn(f"{folder} also holds {listed(leftovers)}, which this run did not write; delete any that are outdated")


def _sidecar_name(destination: str, main: Path, ending: str) -> str:
    if main.suffix and ending.startswith(f"{main.suffix}."):
        return destination + ending.removeprefix(main.suffix)
    return PurePosixPath(destination).stem + ending


def _sha256(opened: AbstractContextManager[BufferedIOBase]) -> str:
    with opened as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
