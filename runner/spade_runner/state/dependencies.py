"""What a block's results depend on besides its inputs, part by part, so that a change can be named."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, Self

from spade_runner.system import files

DependencyKind = Literal["arg", "source", "code", "package", "program", "variable", "block"]

_MOST_NAMED = 3
_SUBJECTS: dict[DependencyKind, str] = {
    "arg": "`{}`",
    "source": "`{}`",
    "code": "the code in `{}`",
    "package": "the package `{}`",
    "program": "the program `{}`",
    "variable": "the variable `{}`",
    "block": "{}",
}


class Fingerprint(NamedTuple):
    digest: str
    versions: Mapping[str, str]
    """For each name, text that changes whenever the thing does. It reveals no value."""

    @classmethod
    def of(cls, versions: Mapping[str, str]) -> Self:
        return cls(files.digest_of(versions), versions)


Dependencies = dict[DependencyKind, Fingerprint]


def dependencies_digest(dependencies: Dependencies) -> str:
    return files.digest_of({kind: fingerprint.digest for kind, fingerprint in dependencies.items()})


def describe_changes(old: Dependencies, new: Dependencies, base: str) -> list[str]:
    """Such as "`d/2024.csv` changed". Sources under `base` are named from there."""
    if "block" in old and old["block"].versions.get("its type") != new["block"].versions.get("its type"):
        return ["its type changed"]
    changes = []
    for kind, subject in _SUBJECTS.items():
        if kind in old and kind in new and old[kind].digest != new[kind].digest:
            found = list(_differences(old[kind].versions, new[kind].versions, kind))
            for name, verb in found[:_MOST_NAMED]:
                changes.append(f"{subject.format(name.removeprefix(base + '/') or name)} {verb}")
            if len(found) > _MOST_NAMED:
                changes[-1] += f" (and {len(found) - _MOST_NAMED:,} more)"
            if not found:
                changes.append(f"the order of its {kind}s changed")
    return changes


def _differences(old: Mapping[str, str], new: Mapping[str, str], kind: DependencyKind) -> Iterator[tuple[str, str]]:
    names = [name for name in {**new, **old} if old.get(name) != new.get(name)]
    # A folder's time changes with each file that comes or goes, and the file says more.
    for name in [name for name in names if not name.endswith("/")] or names:
        if kind in ("arg", "variable", "block") or (name in old and name in new):
            yield name, "changed"
        else:
            yield name, "is new" if name in new else "is gone"
