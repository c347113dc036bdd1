"""What a block was given to read, and so must still see where the sandbox has a private folder."""

import functools
import os
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spade_runner.invocation import site_packages

PRIVATE_FOLDERS = ("/tmp", "/dev/shm")

_INSIDE_PRIVATE = tuple(f"{folder}/" for folder in PRIVATE_FOLDERS)
_NOT_SEARCHED = {os.path.expanduser("~"), "/", "/bin", "/sbin", "/usr", "/usr/bin", "/usr/sbin", *PRIVATE_FOLDERS}
"""For links. These have many, and following one in a home folder may wait for a network share."""
_MOST_LINKS = 40
_MOST_FOLDERS = 2000


class HiddenPaths(NamedTuple):
    paths: list[str]
    """Real paths, of which none is inside another."""
    links: dict[str, str]
    """The links outside `paths` that lead to them, each with its text."""


@functools.cache
def hidden_libraries(
    program: str, collection: str, prefix: str | None, folders: tuple[str, ...], values: tuple[str, ...]
) -> HiddenPaths:
    """`values` are those of the block's variables. Any of them may be a path, or a list of paths."""
    given = {entry for value in values for entry in (value, *value.split(os.pathsep)) if entry.startswith("/")}
    given |= {sys.prefix, sys.base_prefix, *_python_paths(prefix)}
    if program == sys.executable:
        given |= {*_python_paths(sys.prefix), *filter(os.path.isabs, sys.path)}
    linked = [link for folder in given - _NOT_SEARCHED for link in _links_in(folder)]
    given |= {program, collection, *folders, *linked, *_links_under(collection)}
    links: dict[str, str] = {}
    real = {_resolve(path, links) for path in given}
    return _hidden({*real, *map(_installation, real)}, links)


def hidden_links(paths: Iterable[str]) -> dict[str, str]:
    links: dict[str, str] = {}
    for path in paths:
        _resolve(path, links)
    return _hidden((), links).links


def _hidden(paths: Iterable[str], links: dict[str, str]) -> HiddenPaths:
    outermost: list[str] = []
    for path in sorted(f"{path}/" for path in paths if path.startswith(_INSIDE_PRIVATE) and os.path.exists(path)):
        if not (outermost and path.startswith(outermost[-1])):
            outermost.append(path)
    shown = tuple(outermost)
    links = {
        link: text for link, text in links.items() if link.startswith(_INSIDE_PRIVATE) and not link.startswith(shown)
    }
    return HiddenPaths([path[:-1] for path in outermost], links)


def _python_paths(prefix: str | None) -> Iterator[str]:
    if prefix is None:
        return
    yield prefix
    for site in site_packages.site_folders(prefix):
        yield from (site, *site_packages.outside_sources(site), *site_packages.editable_projects(site))
        for name in site_packages.distributions(site):
            # uv can install a package as a link for each file, into its cache.
            if os.path.islink(metadata := f"{site}/{name}/METADATA"):
                yield os.path.dirname(os.path.dirname(os.path.realpath(metadata)))


def _installation(path: str) -> str:
    """A program in `bin/` finds its libraries and data beside that folder."""
    for folder in (path, os.path.dirname(path)):
        if folder.endswith("/bin") and os.path.dirname(folder) not in PRIVATE_FOLDERS:
            return os.path.dirname(folder)
    return path


def _links_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.path for entry in entries if entry.is_symlink()]
    except OSError:
        return []


def _links_under(collection: str) -> Iterator[str]:
    for count, (folder, children, _) in enumerate(os.walk(collection)):
        if count == _MOST_FOLDERS:
            return
        yield from _links_in(folder)
        children[:] = (name for name in children if name[0] != "." and name not in ("node_modules", "renv", "target"))


def _resolve(path: str, links: dict[str, str]) -> str:
    """Like `realpath`, but it notes each link on the way."""
    real, parts, followed = "/", path.split("/")[::-1], 0
    while parts:
        step = os.path.normpath(os.path.join(real, parts.pop()))
        if followed < _MOST_LINKS and os.path.islink(step):
            followed += 1
            text = links[step] = os.readlink(step)
            parts += text.split("/")[::-1]
            real = "/" if text.startswith("/") else real
        else:
            real = step
    return real
