"""Reads where a Python environment keeps its packages, without starting it."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from spade_platform import paths, programs
from spade_platform.disk import names_in

# setuptools writes the first kind of finder, and hatch and pdm the second.
_FINDER = re.compile(r"(__editable__|_editable_impl_).*\.py")
_QUOTED_PATH = re.compile(r"""'(?:/|[A-Za-z]:)(?:[^'\\\n]|\\.)*'|"(?:/|[A-Za-z]:)(?:[^"\\\n]|\\.)*\"""")


def site_folders(prefix: str) -> list[str]:
    """Each once, though conda links `python3.1` to `python3.12`."""
    return sorted(set(map(paths.real, programs.package_folders(prefix))))


def distributions(site: str) -> list[str]:
    return [name for name in names_in(site) if name.endswith(".dist-info")]


def editable_projects(site: str) -> list[str]:
    """The top folder of each project that is installed in editable mode."""
    projects = []
    for name in distributions(site):
        with suppress(ValueError, LookupError, TypeError):
            record = json.loads(_read(f"{site}/{name}/direct_url.json") or "{}")
            if record["dir_info"]["editable"]:
                projects.append(paths.of_file_uri(str(record["url"])))
    return list(filter(os.path.isdir, projects))


def outside_sources(site: str) -> list[str]:
    """The folders and modules elsewhere that `.pth` files and the finders of editable installs make importable."""
    found: list[str] = []
    for name in names_in(site):
        if name.endswith(".pth"):
            lines = (line.rstrip() for line in _read(f"{site}/{name}").splitlines())
            found += (os.path.join(site, line) for line in lines if line and not line.startswith(("#", "import ")))
        elif _FINDER.fullmatch(name):
            found += _mapped_paths(_read(f"{site}/{name}"))
    local = (path for path in map(paths.normal, found) if not paths.is_on_another_server(path, site))
    return [path for path in local if os.path.exists(path) and not paths.is_within(path, site)]


def _mapped_paths(finder: str) -> Iterator[str]:
    import ast  # Each worker imports this module, and almost none needs that one.

    for line in re.findall(r"(?m)^(?:MAPPING|NAMESPACES|F\.map_module)\b.*", finder):
        for literal in _QUOTED_PATH.findall(line):
            with suppress(ValueError, SyntaxError):
                path = paths.slashed(ast.literal_eval(literal)).removesuffix("/__init__.py")
                yield path if os.path.exists(path) else f"{path}.py"


def _read(path: str) -> str:
    try:
        with open(path, "rb") as stream:
            return os.fsdecode(stream.read())
    except OSError:
        return ""
