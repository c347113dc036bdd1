"""Lists the packages that a collection's blocks can load. It runs none of their code."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from spade_platform import paths
from spade_platform.disk import names_in
from spade_runner.invocation import conda, renv, site_packages
from spade_runner.preparation.commands import BlockCollection
from spade_runner.system import files


class Packages(NamedTuple):
    names: list[str]
    """Sorted, and each with its version."""
    editable_paths: list[str]
    """The source folders and modules of editable dependencies, which change while their versions stay."""


def installed_packages(collection: BlockCollection) -> Packages:
    folder = paths.slashed(collection.folder)
    prefix = f"{folder}/.venv"
    sites = site_packages.site_folders(prefix)
    names = [name for site in sites for name in site_packages.distributions(site)]
    names += [*_conda_packages(prefix), *_r_packages(folder)]
    editable = {part for site in sites for path in _editable_sources(site) for part in _outside(path, folder)}
    outermost = (path for path in editable if not any(paths.is_within(path, other) for other in editable - {path}))
    return Packages(sorted(names), sorted(outermost))


def _conda_packages(prefix: str) -> Iterator[str]:
    if conda.is_prefix(prefix):
        yield from (name for name in names_in(f"{prefix}/conda-meta") if name.endswith(".json"))
        for path in conda.activation_files(prefix):
            yield f"{paths.relative(path, prefix)} {files.file_digest(path)}"


def _r_packages(collection: str) -> Iterator[str]:
    for library in renv.libraries(collection):
        for name in names_in(library):
            with suppress(OSError), open(f"{library}/{name}/DESCRIPTION", "rb") as description:
                # A package from a repository can change and keep its version.
                versions = re.findall(rb"(?m)^(?:Version|RemoteSha):\s*(\S+)", description.read())
                yield f"{library.removeprefix(f'{collection}/')}/{name} {os.fsdecode(b' '.join(versions))}"


def _editable_sources(site: str) -> list[str]:
    """A whole project counts only if nothing says which part of it is imported."""
    sources = list(map(paths.real, site_packages.outside_sources(site)))
    projects = map(paths.real, site_packages.editable_projects(site))
    return sources + [project for project in projects if not any(paths.is_within(path, project) for path in sources)]


def _outside(path: str, collection: str) -> list[str]:
    """The parts of `path` that are not the collection's own code."""
    if paths.is_within(path, collection):
        return [path] if "/." in path.removeprefix(collection) else []
    if not paths.is_within(collection, path):
        return [path]
    # A project around the collection is likely to hold pipelines and their results too.
    children = (f"{path}/{name}" for name in names_in(path) if name.removesuffix(".py").isidentifier())
    return [part for child in children if _is_importable(child) for part in _outside(child, collection)]


def _is_importable(path: str) -> bool:
    """A module, a package, or a namespace of packages."""
    inside = (f"{path}/{name}" for name in names_in(path))
    return path.endswith(".py") or any(each.endswith(".py") or os.path.exists(f"{each}/__init__.py") for each in inside)
