"""Files on disk, on the web and in object stores, behind one interface, for the blocks of `data`."""

from pathlib import Path

from spade_blocks.args.paths import LocalPath, PathArg, require_file_system
from spade_blocks.storage.local import LocalResource
from spade_blocks.storage.resource import FileSystemResource, Resource


def resolve(path: PathArg, base: Path) -> Resource:
    """A relative path starts at `base`."""
    if isinstance(path, LocalPath):
        return LocalResource.at(path.path, base)
    # aiohttp and fsspec take a while to import, and most pipelines are local.
    if path.is_on_the_web:
        from spade_blocks.storage.web import WebResource

        return WebResource.at(f"{path.scheme}://{path.host}{path.rest}")
    from spade_blocks.storage.remote import RemoteResource

    return RemoteResource.at(path.scheme, path.host, path.rest)


def resolve_in_file_system(path: PathArg, base: Path) -> FileSystemResource:
    """For a block that lists or writes."""
    require_file_system(path)
    resource = resolve(path, base)
    assert isinstance(resource, FileSystemResource)
    return resource
