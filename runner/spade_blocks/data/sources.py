"""data.read, data.read_collection, data.list and data.stat, and the files at the `uri` of table.read."""

import os
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from tempfile import mkdtemp

from spade_blocks.args.paths import LocalPath, PathArg, require_file_system
from spade_blocks.conventions.litter import asks_for_litter, is_litter
from spade_blocks.findings import ArgLocation, BlockError, Finding, errors_at
from spade_blocks.storage import resolve, resolve_in_file_system
from spade_blocks.storage.local_names import local_name, local_paths
from spade_blocks.storage.resource import FileSystemResource, Resource, ResourceInfo
from spade_blocks.wording import listed, quoted
from spade_blocks.working_folder import WorkingFolder


def read(folder: WorkingFolder, uri: PathArg) -> None:
    with errors_at(uri.text.location):
        resource = resolve(uri, folder.base)
        if isinstance(resource, FileSystemResource):
            resource.stat_file()
        _download(resource, folder.output("file") / _file_name(resource))
    folder.warn(*check_read(uri))


def check_read(uri: PathArg) -> list[Finding]:
    name = re.split(r"[/\\]", uri.path if isinstance(uri, LocalPath) else uri.rest.partition("?")[0])[-1]
    message = f"{name} was read without its .dbf, .shx and .prj; zip them together, or save it as a GeoPackage"
    return [Finding("separated-sidecars", message, uri.text.location)] if name.lower().endswith(".shp") else []


def read_collection(folder: WorkingFolder, uri: PathArg, max_items: Decimal) -> None:
    with errors_at(uri.text.location):
        files, warnings = choose_files(folder.base, uri, max_items)
        folder.warn(*warnings)
        targets = local_paths((file.resource.name for file in files), folder.output("files"))
        for file, target in zip(files, targets, strict=True):
            _download(file.resource, target)


def choose_files(base: Path, uri: PathArg, max_items: Decimal) -> tuple[list[ResourceInfo], list[Finding]]:
    """Those of data.read_collection, and its warnings."""
    pattern, files, other_case = _matching_files(uri, base)
    if 0 < max_items < len(files):
        message = f"{len(files)} files match {pattern}, but `max_items` is {max_items}; raise it, or set 0 for no limit"
        raise BlockError("too-many-files", message, ArgLocation("max_items"))
    warnings = []
    if other_case:
        message = (
            f"left out {listed(file.resource.name for file in other_case)}, since {quoted(pattern.name)} minds case"
        )
        warnings.append(Finding("skipped-files", message, uri.text.location))
    if broken := _broken_links(pattern):
        message = f"left out {listed(broken)}, since each is a link to nothing"
        warnings.append(Finding("skipped-files", message, uri.text.location))
    if not files:
        message = f"no file matches {pattern}, so the collection is empty"
        warnings.append(Finding("missing-file", message, uri.text.location))
    return files, warnings


def check_pattern(uri: PathArg) -> None:
    require_file_system(uri)
    if "**" in uri.text:
        message = "`**` is not supported, since a collection comes from one folder; use `*` in the last segment"
        raise BlockError("invalid-arg", message, uri.text.location)


def check_listing(uri: PathArg) -> None:
    require_file_system(uri)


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


def sources_of_table(base: Path, uri: PathArg | None) -> list[ResourceInfo]:
    """The one file at `uri`, or all the files under that folder."""
    if uri is None:
        return []
    resource = resolve(uri, base)
    with resource.explaining_errors("read"):
        info = resource.stat()
        if info.is_folder and isinstance(resource, FileSystemResource):
            return _by_key(_walk(resource, "", recursive=True))
    return [info]


def fetch_table(base: Path, uri: PathArg, scratch: Path) -> Path:
    """The file or folder at `uri`: itself if it is on this machine, and otherwise a copy in `scratch`."""
    with errors_at(uri.text.location):
        resource = resolve(uri, base)
        is_folder = False
        if isinstance(resource, FileSystemResource):
            with resource.explaining_errors("read"):
                is_folder = resource.stat().is_folder
        if isinstance(uri, LocalPath):
            return base / os.path.expanduser(uri.path)
        copy = Path(mkdtemp(dir=scratch))
        if not is_folder:
            return _download(resource, copy / _file_name(resource))
        (copy := copy / local_name(resource.name.strip(".") or "data")).mkdir()
        files = sources_of_table(base, uri)
        targets = local_paths((file.resource.key.removeprefix(resource.key).lstrip("/") for file in files), copy)
        for file, target in zip(files, targets, strict=True):
            if ".." in target.relative_to(copy).parts:
                raise BlockError("storage-error", f"cannot read {file.resource}: its key leads out of {resource}")
            target.parent.mkdir(parents=True, exist_ok=True)
            _download(file.resource, target)
        return copy


def _file_name(resource: Resource) -> str:
    return "data.bin" if resource.names_folder or resource.name in ("", ".", "..") else local_name(resource.name)


def _download(resource: Resource, target: Path) -> Path:
    with resource.explaining_errors("read"):
        return resource.download(target)


def _matching_files(uri: PathArg, base: Path) -> tuple[FileSystemResource, list[ResourceInfo], list[ResourceInfo]]:
    """The files that match, and those that would if case did not matter."""
    check_pattern(uri)
    resource = resolve_in_file_system(uri, base)
    with resource.explaining_errors("list"):
        if resource.names_folder or "*" not in resource.name:
            return resource, _files_under(resource, recursive=False), []
        siblings = _by_key(_walk(resource.parent, "", recursive=False, keeps_litter=asks_for_litter(resource.name)))
    pattern = _regex(resource.name)
    files, other_case = list[ResourceInfo](), list[ResourceInfo]()
    for file in siblings:
        if re.fullmatch(pattern, file.resource.name, re.IGNORECASE):
            (files if re.fullmatch(pattern, file.resource.name) else other_case).append(file)
    return resource, files, other_case


def _regex(pattern: str) -> str:
    return "(?s)" + ".*".join(map(re.escape, pattern.split("*")))


def _broken_links(pattern: FileSystemResource) -> list[str]:
    """Those that a `*` would take if they led to a file."""
    with pattern.explaining_errors("list"):
        names = pattern.parent.broken_links() if "*" in pattern.name and not pattern.names_folder else []
    return [name for name in names if re.fullmatch(_regex(pattern.name), name) and not is_litter(name)]


def _files_under(resource: FileSystemResource, *, recursive: bool) -> list[ResourceInfo]:
    """The files of a folder or, if there is no such folder, those whose names begin with the last segment."""
    is_folder = resource.names_folder or ((entry := resource.find()) is not None and entry.is_folder)
    folder, prefix = (resource, "") if is_folder else (resource.parent, resource.name)
    return _by_key(_walk(folder, prefix, recursive=recursive, keeps_litter=asks_for_litter(prefix)))


def _walk(
    folder: FileSystemResource, prefix: str, *, recursive: bool, keeps_litter: bool = False
) -> Iterator[ResourceInfo]:
    try:
        entries = folder.entries(prefix)
    except (FileNotFoundError, NotADirectoryError):
        return
    for entry in entries:
        if is_litter(entry.resource.name) and not keeps_litter:
            continue
        if not entry.is_folder:
            yield entry
        elif recursive:
            yield from _walk(folder.child(entry.resource.name), "", recursive=True)


def _by_key(files: Iterator[ResourceInfo]) -> list[ResourceInfo]:
    return sorted(files, key=lambda file: file.resource.key)


def _metadata(file: ResourceInfo) -> dict[str, object]:
    modified = file.modified.isoformat() if file.modified else None
    return {"key": file.resource.key, "size": file.size, "last_modified": modified, "etag": file.etag}
