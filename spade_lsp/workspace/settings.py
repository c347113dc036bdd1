"""What a user can set in the editor. docs/server.md describes each."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError
from pydantic_core import ErrorDetails

from spade_lsp.workspace.file_kinds import FileKind
from spade_lsp.workspace.walking import patterns_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RunSettings(_Model):
    jobs: NonNegativeInt = 0
    cache: bool = True
    sandbox: bool = True
    scheduler: str = ""


class Settings(_Model):
    blocks: tuple[str, ...] = ()
    ignore: frozenset[str] = frozenset()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    data: bool = True
    debug: bool = False
    run: RunSettings = RunSettings.model_construct()

    def forced_kind(self, path: Path, roots: list[Path]) -> FileKind | None:
        """What `include` and `exclude` make of a file, whatever its content."""
        if not (self.include or self.exclude):
            return None
        names = [path.relative_to(root) for root in roots if path.is_relative_to(root)] or [path]
        included, excluded = (any(map(patterns.match_file, names)) for patterns in self._patterns)
        return "other" if excluded else "pipeline" if included else None

    @cached_property
    def _patterns(self) -> tuple["GitIgnoreSpec", "GitIgnoreSpec"]:
        return patterns_of(list(self.include)), patterns_of(list(self.exclude))


def read_settings(given: dict[str, Any]) -> tuple[Settings, list[str]]:
    """The settings, and a message for each that is invalid and so keeps its default."""
    # Lua cannot tell an empty list from an empty mapping.
    wanted = {
        name: value for name, value in given.items() if name in Settings.model_fields and (value or value is False)
    }
    try:
        return Settings.model_validate(wanted) if wanted else Settings.model_construct(), []
    except ValidationError as error:
        faults = {detail["loc"][0]: detail for detail in error.errors()}
        return Settings.model_validate({name: wanted[name] for name in wanted.keys() - faults.keys()}), list(
            map(_describe_problem, faults.values())
        )


def _describe_problem(detail: ErrorDetails) -> str:
    reason = detail["msg"].replace("frozenset", "list").replace("tuple", "list")
    return f"The setting spade.{'.'.join(map(str, detail['loc']))} is ignored. {reason}."
