"""Reads what a collection's project file says: `pyproject.toml`, `Cargo.toml`, `go.mod` or `package.json`."""

import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

from spade_runner.errors import RunError


class PythonNeeds(NamedTuple):
    dependencies: bool
    groups: bool
    """Whether it has a group that `uv sync` installs unasked, as it does `dev`."""
    python: str
    """Its `requires-python`, or empty."""

    @property
    def packages(self) -> bool:
        return self.dependencies or self.groups

    def accepts(self, version: str) -> bool:
        if not self.python:
            return True
        from packaging.specifiers import InvalidSpecifier, SpecifierSet  # Too slow for the server's start.

        try:
            return SpecifierSet(self.python).contains(version, prereleases=True)
        except InvalidSpecifier:
            raise RunError(f'`requires-python` must be a range such as ">=3.11", and is "{self.python}"') from None


def project_names(folder: Path) -> list[str]:
    names = [
        _table(folder / file, table).get("name")
        for file, table in (("Cargo.toml", "package"), ("pyproject.toml", "project"))
    ]
    for file, pattern in (("go.mod", r"(?m)^module\s+(\S+)"), ("package.json", r'"name"\s*:\s*"([^"]+)"')):
        if (folder / file).is_file() and (found := re.search(pattern, (folder / file).read_text("utf-8", "replace"))):
            names.append(found[1].rpartition("/")[2])
    return [str(name) for name in names if name]


def python_name(folder: Path) -> str:
    return str(_table(folder / "pyproject.toml", "project").get("name", folder.name))


def python_needs(folder: Path) -> PythonNeeds:
    path = folder / "pyproject.toml"
    project, groups, uv = _table(path, "project"), _table(path, "dependency-groups"), _table(path, "tool", "uv")
    dynamic, default = project.get("dynamic"), uv.get("default-groups", ["dev"])
    groups = groups | {"dev": groups.get("dev") or uv.get("dev-dependencies")}
    return PythonNeeds(
        dependencies=bool(project.get("dependencies")) or (isinstance(dynamic, list) and "dependencies" in dynamic),
        groups=any(members for name, members in groups.items() if not isinstance(default, list) or name in default),
        python=str(project.get("requires-python", "")),
    )


def _table(path: Path, *keys: str) -> dict[str, Any]:
    try:
        table = _parsed(path.read_text("utf-8")) if path.is_file() else {}
    except ValueError as error:
        raise RunError(f"{path} is not valid TOML: {error}") from None
    for key in keys:
        table = table.get(key, {})
        if not isinstance(table, dict):
            raise RunError(f"`{key}` in {path} must be a table")
    return table


@functools.lru_cache(maxsize=16)
def _parsed(text: str) -> dict[str, Any]:
    import tomllib  # The server imports this module as it starts, and seldom needs that one.

    return tomllib.loads(text)
