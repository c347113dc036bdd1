"""What the steps of one evaluation share."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, get_args

from spade_blocks.args.declarations import WriteSyntax
from spade_blocks.args.paths import LocalPath, parse_path
from spade_blocks.args.text import ArgText
from spade_blocks.findings import BlockError
from spade_blocks.registry import BLOCKS
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.values import StepResult
from spade_lsp.snapshot.request import DataRequest, Step
from spade_lsp.snapshot.stamps import FileStamp, file_stamp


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
        """None for a URL, a share on the network, and a relative path in a pipeline that has no folder."""
        try:
            parsed = parse_path(ArgText.written("", value)) if isinstance(value, str) and value.strip() else None
        except BlockError:
            return None
        if not isinstance(parsed, LocalPath) or "\0" in parsed.path or "${" in parsed.path:
            return None
        path = Path(self.request.folder or "", os.path.expanduser(parsed.path))
        return path if path.is_absolute() and not path.drive.startswith("\\\\") else None

    def writers_of(self, path: Path) -> list[Destination]:
        """Those that may write that file, a file in that folder, or a file that matches that pattern."""
        path = Path(os.path.normpath(path))
        return [
            each
            for each in self._destinations
            if (path.is_relative_to(each.path) if each.is_declared else path == each.path)
            or each.path.parent == path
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
            Destination(step.block, Path(os.path.normpath(path)), name in step.declarations)
            for step in self.request.steps
            for name, value in step.args.items()
            if _may_write(step, name) and (path := self.local_path(value))
        ]


def _may_write(step: Step, arg: str) -> bool:
    declaration = step.declarations.get(arg)
    return declaration.syntax in get_args(WriteSyntax) if declaration else step.name not in BLOCKS
