"""data.read, data.read_collection, data.list and data.stat."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from spade_blocks.args.paths import PathArg
from spade_blocks.findings import ArgLocation, BlockError, Finding, errors_at
from spade_blocks.storage import resolve, resolve_in_file_system
from spade_blocks.storage.resource import FileSystemResource, Resource, ResourceInfo
from spade_blocks.wording import listed, quoted
from spade_blocks.working_folder import WorkingFolder


def read(folder: WorkingFolder, uri: PathArg) -> None:
    with errors_at(uri.text.location):
        resource = resolve(uri, folder.base)
        if isinstance(resource, FileSystemResource):
            resource.stat_file()
        name = "data.bin" if resource.names_folder or resource.name in ("", ".", "..") else resource.name
        with resource.explaining_errors("read"):
            resource.download(folder.output("file") / name)
    if name.lower().endswith(".shp"):
        message = f"{name} was read without its .dbf, .shx and .prj; zip them together, or save it as a GeoPackage"
        folder.warn(Finding("separated-sidecars", message, uri.text.location))


def read_collection(folder: WorkingFolder, uri: PathArg, max_items: Decimal) -> None:
    with errors_at(location := uri.text.location):
        pattern, files, other_case = _matching_files(uri, folder.base)
        if 0 < max_items < len(files):
            message = (
                f"{len(files)} files match {pattern}, but `max_items` is {max_items}; raise it, or set 0 for no limit"
            )
            raise BlockError("too-many-files", message, ArgLocation("max_items"))
        if other_case:
            names = listed(file.resource.name for file in other_case)
            folder.warn(
                Finding("skipped-files", f"left out {names}, since {quoted(pattern.name)} minds case", location)
            )
        if not files:
            folder.warn(Finding("missing-file", f"no file matches {pattern}, so the collection is empty", location))
        output = folder.output("files")
        for file in files:
            with file.resource.explaining_errors("read"):
                file.resource.download(output / file.resource.name)


def list_files(folder: WorkingFolder, uri: PathArg, recursive: bool) -> None:
    with errors_at(uri.text.location):
        files = sources_of_list(folder.base, uri, recursive)
    folder.write_json("listing", [_metadata(file) for file in files])


def stat(folder: WorkingFolder, uri: PathArg) -> None:
    with errors_at(uri.text.location):
        file = resolve(uri, folder.base).stat_file()
    folder.write_json("metadata", {**_metadata(file), "content_type": file.content_type})


def sources_of_collection(base: Path, uri: PathArg) -> list[ResourceInfo]:
    """With the files that it warns of, since its warning is part of its result."""
    _, files, other_case = _matching_files(uri, base)
    return files + other_case


def sources_of_list(base: Path, uri: PathArg, recursive: bool) -> list[ResourceInfo]:
    resource = resolve_in_file_system(uri, base)
    with resource.explaining_errors("list"):
        return _files_under(resource, recursive=recursive)


def _matching_files(uri: PathArg, base: Path) -> tuple[Resource, list[ResourceInfo], list[ResourceInfo]]:
    """The files that match, and those that would if case did not matter."""
    if "**" in uri.text:
        message = "`**` is not supported, since a collection comes from one folder; use `*` in the last segment"
        raise BlockError("invalid-arg", message)
    resource = resolve_in_file_system(uri, base)
    with resource.explaining_errors("list"):
        if resource.names_folder or "*" not in resource.name:
            return resource, _files_under(resource, recursive=False), []
        siblings = _by_key(_walk(resource.parent, "", recursive=False))
    pattern = "(?s)" + ".*".join(map(re.escape, resource.name.split("*")))
    files, other_case = list[ResourceInfo](), list[ResourceInfo]()
    for file in siblings:
        if re.fullmatch(pattern, file.resource.name, re.IGNORECASE):
            (files if re.fullmatch(pattern, file.resource.name) else other_case).append(file)
    return resource, files, other_case


def _files_under(resource: FileSystemResource, *, recursive: bool) -> list[ResourceInfo]:
    """The files of a folder or, if there is no such folder, those whose names begin with the last segment."""
    is_folder = resource.names_folder or ((entry := resource.find()) is not None and entry.is_folder)
    folder, prefix = (resource, "") if is_folder else (resource.parent, resource.name)
    return _by_key(_walk(folder, prefix, recursive=recursive))


def _walk(folder: FileSystemResource, prefix: str, *, recursive: bool) -> Iterator[ResourceInfo]:
    try:
        entries = folder.entries(prefix)
    except (FileNotFoundError, NotADirectoryError):
        return
    for entry in entries:
        if not entry.is_folder:
            yield entry
        elif recursive:
            yield from _walk(folder.child(entry.resource.name), "", recursive=True)


def _by_key(files: Iterator[ResourceInfo]) -> list[ResourceInfo]:
    return sorted(files, key=lambda file: file.resource.key)


def _metadata(file: ResourceInfo) -> dict[str, object]:
    modified = file.modified.isoformat() if file.modified else None
    return {"key": file.resource.key, "size": file.size, "last_modified": modified, "etag": file.etag}
