"""What a user can set in the editor. docs/server.md describes each."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, ValidationError
from pydantic_core import ErrorDetails

from spade_blocks.conventions.file_kinds import FileKind
from spade_lsp.workspace.run_options import parse_size, parse_timeout, parse_variable
from spade_lsp.workspace.walking import patterns_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def _texts(given: object) -> tuple[str, ...]:
    if given == {}:  # An empty list from Lua.
        return ()
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise ValueError("It must be a list of strings")
    return tuple(given)


def _variables(given: object) -> tuple[tuple[str, str | None], ...]:
    return tuple(map(parse_variable, _texts(given)))


def _time_limits(given: object) -> tuple[tuple[str | None, float], ...]:
    limits = given if isinstance(given, list) else [] if given in ("", {}) else [given]
    return tuple(parse_timeout(str(each)) for each in limits)


def _size(given: object) -> int | None:
    return None if given == "" else parse_size(str(given))


Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class PerRunSettings(_Model):
    """Those that one run can also be given."""

    # The debug log prints the settings, and a variable may hold a secret.
    env: Annotated[tuple[tuple[str, str | None], ...], BeforeValidator(_variables)] = Field(default=(), repr=False)
    keep_going: bool = Field(default=False, alias="keepGoing")
    allow_partial: bool = Field(default=False, alias="allowPartial")
    retries: NonNegativeInt = 0
    timeout: Annotated[tuple[tuple[str | None, float], ...], BeforeValidator(_time_limits)] = ()


class RunSettings(PerRunSettings):
    jobs: NonNegativeInt = 0
    cache: bool = True
    cache_size: Annotated[int | None, BeforeValidator(_size)] = Field(default=None, alias="cacheSize")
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
    if isinstance(run := wanted.get("run"), dict):
        wanted["run"] = run = {name: value for name, value in run.items() if value is not None}
    try:
        return Settings.model_validate(wanted) if wanted else Settings.model_construct(), []
    except ValidationError as error:
        faults = {detail["loc"][: 2 if detail["loc"][0] == "run" else 1]: detail for detail in error.errors()}
    if isinstance(run, dict):
        wanted["run"] = {name: value for name, value in run.items() if ("run", name) not in faults}
    valid = {name: value for name, value in wanted.items() if (name,) not in faults}
    return Settings.model_validate(valid), list(map(_describe_problem, faults.values()))


def why_invalid(detail: ErrorDetails) -> str:
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if detail["type"] == "model_type":
        return "It must be a mapping"
    return detail["msg"].replace("frozenset", "list").replace("tuple", "list")


def _describe_problem(detail: ErrorDetails) -> str:
    return f"The setting spade.{'.'.join(map(str, detail['loc']))} is ignored. {why_invalid(detail)}."
