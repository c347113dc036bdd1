"""What the steps of one evaluation share."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, get_args

from spade_blocks.args.declarations import ArgDeclaration, ArgSyntax, WriteSyntax
from spade_blocks.args.paths import LocalPath, parse_path
from spade_blocks.args.placeholders import find_placeholders, uses_item
from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError
from spade_blocks.registry import BLOCKS
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.placeholders import filled_in
from spade_lsp.data_worker.values import StepResult
from spade_lsp.snapshot.request import DataRequest, Step
from spade_lsp.snapshot.stamps import FileStamp, file_stamp
from spade_platform.paths import is_on_another_server


class Destination(NamedTuple):
    block: str
    path: Path
    is_declared: bool
    """If not, it is any text in the args of a user's block, which may or may not write there."""


@dataclass
class Scope:
    request: DataRequest
    budgets: Budgets
    results: dict[str, StepResult] = field(default_factory=dict)
    size: int = 0
    stamps: dict[str, FileStamp] = field(default_factory=dict)
    """Each file is looked at once, before it is read."""
    offline_keys: dict[str, str | None] = field(default_factory=dict)

    @cached_property
    def steps(self) -> dict[str, Step]:
        return {step.block: step for step in self.request.steps}

    def with_params(self, step: Step) -> Step | None:
        """None if they cannot be filled in, which the checker reports. The item's placeholders stay."""
        try:
            return filled_in(step, self.request.params)
        except BlockError:
            return None

    @property
    def is_full(self) -> bool:
        return self.size > self.budgets.pipeline_bytes

    def watch(self, result: StepResult, *paths: Path | str) -> None:
        result.stamps |= {path: self.stamp(path) for path in map(str, paths)}

    def stamp(self, path: str) -> FileStamp:
        if path not in self.stamps:
            self.stamps[path] = file_stamp(path)
        return self.stamps[path]

    def local_path(self, value: object) -> Path | None:
        """None for a URL, another server's share, a path that needs an item, and a relative one without a folder."""
        try:
            parsed = parse_path(ArgText.written("", value)) if isinstance(value, str) and value.strip() else None
        except BlockError:
            return None
        if not isinstance(parsed, LocalPath) or "\0" in parsed.path or uses_item(parsed.path):
            return None
        path = Path(self.request.folder or "", os.path.expanduser(parsed.path))
        return path if path.is_absolute() and not is_on_another_server(path, self.request.folder or "") else None

    def writers_of(self, path: Path) -> list[Destination]:
        """Those that may write that file, a file in that folder, or a file that matches that pattern."""
        path = Path(os.path.normpath(path))
        return [
            each
            for each in self._destinations
            if (path.is_relative_to(each.path) if each.is_declared else path == each.path)
            or (path in each.path.parents if each.is_declared else path == each.path.parent)
            or (
                each.is_declared
                and "*" in str(each.path)
                and any(at.match(str(each.path)) for at in (path, path.parent))
            )
            or (each.path.parent == path.parent and "*" in path.name and each.path.match(path.name))
        ]

    def depends_on(self, block: str, other: str) -> bool:
        pending, seen = [block], {block}
        while pending:
            step = self.steps.get(pending.pop())
            sources = set(step.depends_on if step else ()) - seen
            seen |= sources
            pending += sources
        return other in seen

    @cached_property
    def _destinations(self) -> list[Destination]:
        return [
            Destination(step.block, Path(os.path.normpath(path)), syntax is not None)
            for step in filter(None, map(self.with_params, self.request.steps))
            for name, value in step.args.items()
            if _may_write(step, syntax := step.declarations.get(name, ArgDeclaration()).syntax)
            and (path := self.local_path(_as_pattern(value) if syntax and isinstance(value, str) else value))
        ]


def _may_write(step: Step, syntax: ArgSyntax | None) -> bool:
    return syntax in get_args(WriteSyntax) if syntax else step.name not in BLOCKS


def _as_pattern(path: str) -> str:
    """`out/*.csv` for `out/${item.key}.csv`."""
    for each in reversed(find_placeholders(path)):
        path = f"{path[: each.start].removesuffix('*')}*{path[each.end :].removeprefix('*')}"
    return path
