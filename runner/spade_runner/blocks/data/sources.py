"""data.read, data.read_collection, data.list and data.stat, and how to tell that what they read has changed."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from spade_runner.blocks.arguments import Arguments
from spade_runner.blocks.call import Call
from spade_runner.blocks.errors import BlockError, listed, quoted, warn
from spade_runner.blocks.storage import locate, locate_in_tree
from spade_runner.blocks.storage.place import Entry, Place, TreePlace


def read(call: Call) -> None:
    place = locate(call.args.text("uri"), call.base)
    if isinstance(place, TreePlace):
        _file_at(place)
    name = "data.bin" if place.names_folder or place.name in ("", ".", "..") else place.name
    with place.attempt("read"):
        place.download(call.output("file") / name)
    if name.lower().endswith(".shp"):
        warn(f"{name} was read without its .dbf, .shx and .prj; zip them together, or save it as a GeoPackage")


def read_collection(call: Call) -> None:
    limit = call.args.number("max_items", 0)
    place, files, near_misses = _matching_files(call.args, call.base)
    if 0 < limit < len(files):
        raise BlockError(
            f"{len(files)} files match {place}, but `max_items` is {limit}; raise it, or set 0 for no limit"
        )
    if near_misses:
        warn(f"left out {listed(file.place.name for file in near_misses)}, since {quoted(place.name)} minds case")
    if not files:
        warn(f"no file matches {place}, so the collection is empty")
    folder = call.output("files")
    for file in files:
        with file.place.attempt("read"):
            file.place.download(folder / file.place.name)


def list_files(call: Call) -> None:
    call.write_json("listing", [_facts(file) for file in _listed_files(call.args, call.base)])


def stat(call: Call) -> None:
    file = _file_at(locate(call.args.text("uri"), call.base))
    call.write_json("metadata", {**_facts(file), "content_type": file.content_type})


def fingerprint(name: str, args: Arguments, base: Path) -> str | None:
    if name == "data.read_collection":
        _, files, near_misses = _matching_files(args, base)
        files += near_misses
    elif name == "data.list":
        files = _listed_files(args, base)
    else:
        files = [_file_at(locate(args.text("uri"), base))]
    # With no files the block runs again, and so repeats its warning.
    if not files or any(file.version is None for file in files):
        return None
    state = [(file.place.uri, file.version, file.content_type) for file in files]
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()


def _file_at(place: Place) -> Entry:
    with place.attempt("read"):
        entry = place.stat()
    if entry.is_folder:
        raise BlockError(f"{place} is a folder; name a file in it, or use data.read_collection or data.list")
    return entry


def _matching_files(args: Arguments, base: Path) -> tuple[Place, list[Entry], list[Entry]]:
    """The files that match, and those that would if case did not matter."""
    if "**" in (uri := args.text("uri")):
        raise BlockError("`**` is not supported, since a collection comes from one folder; use `*` in the last segment")
    place = locate_in_tree(uri, base)
    with place.attempt("list"):
        if place.names_folder or "*" not in place.name:
            return place, _files_under(place, recursive=False), []
        siblings = _by_key(_walk(place.parent, "", recursive=False))
    pattern = "(?s)" + ".*".join(map(re.escape, place.name.split("*")))
    files, near_misses = list[Entry](), list[Entry]()
    for file in siblings:
        if re.fullmatch(pattern, file.place.name, re.IGNORECASE):
            (files if re.fullmatch(pattern, file.place.name) else near_misses).append(file)
    return place, files, near_misses


def _listed_files(args: Arguments, base: Path) -> list[Entry]:
    place = locate_in_tree(args.text("uri"), base)
    with place.attempt("list"):
        return _files_under(place, recursive=args.flag("recursive", False))


def _files_under(place: TreePlace, *, recursive: bool) -> list[Entry]:
    """The files of a folder or, if there is no such folder, those whose names begin with the last segment."""
    is_folder = place.names_folder or ((entry := place.find()) is not None and entry.is_folder)
    folder, prefix = (place, "") if is_folder else (place.parent, place.name)
    return _by_key(_walk(folder, prefix, recursive=recursive))


def _walk(folder: TreePlace, prefix: str, *, recursive: bool) -> Iterator[Entry]:
    try:
        entries = folder.entries(prefix)
    except (FileNotFoundError, NotADirectoryError):
        return
    for entry in entries:
        if not entry.is_folder:
            yield entry
        elif recursive:
            yield from _walk(folder.child(entry.place.name), "", recursive=True)


def _by_key(files: Iterator[Entry]) -> list[Entry]:
    return sorted(files, key=lambda file: file.place.key)


def _facts(file: Entry) -> dict[str, object]:
    modified = file.modified.isoformat() if file.modified else None
    return {"key": file.place.key, "size": file.size, "last_modified": modified, "etag": file.etag}
