"""Previews the bundled blocks that move files without looking inside them."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from pathlib import Path, PurePath
from typing import Literal

from spade_blocks.args.json_values import JsonNode
from spade_blocks.args.paths import PathArg, is_url
from spade_blocks.base import fan_out
from spade_blocks.data import destinations, sources
from spade_blocks.findings import BlockError, Finding, errors_at
from spade_blocks.registry import BLOCKS
from spade_blocks.storage import resolve, resolve_in_file_system
from spade_lsp.data_worker.destinations import require_folder, require_room
from spade_lsp.data_worker.missing_files import missing_file, nearest_existing
from spade_lsp.data_worker.recovery import check_args
from spade_lsp.data_worker.sampling import choose_sample, expected_bytes
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.values import Coverage, DataFile, Expansion, FileSet, Item, Preview, StepResult, digest
from spade_lsp.snapshot.facts import DataProblem
from spade_lsp.snapshot.request import Step

Production = Literal["by-others", "perhaps", "no"]
"""Whether the pipeline writes a file before it reads it."""
_MOST_PARTS = 2000


def preview_file_block(
    step: Step, inputs: dict[str, FileSet | None], result: StepResult, scope: Scope, items: int
) -> Preview:
    preview = Preview(problems=check_args(step), has_run=True)
    if any(problem.is_failure for problem in preview.problems):
        return preview
    previewer = _FilePreviewer(step, inputs, result, scope, preview, items)
    if method := previewer.methods.get(step.name):
        try:
            method(**BLOCKS[step.name].parse_args(step.args, method))
        except BlockError as error:
            preview.problems.append(DataProblem(error.finding, step.block, is_failure=True))
    return preview


def is_remote(step: Step) -> bool:
    return step.name in ("data.read", "data.read_collection", "table.read") and is_url(str(step.args.get("uri")))


def production_of(step: Step, path: Path, scope: Scope) -> Production:
    writers = [each for each in scope.writers_of(path) if each.block != step.block]
    if any(each.is_declared and not scope.depends_on(each.block, step.block) for each in writers):
        return "by-others"
    # A source that waits for another block does so because that one makes its file, or is the map of its item.
    awaited = set(step.depends_on).difference(step.context or () if step.placeholders else ())
    return "perhaps" if writers or (awaited and not step.inputs) else "no"


class _FilePreviewer:
    def __init__(
        self,
        step: Step,
        inputs: dict[str, FileSet | None],
        result: StepResult,
        scope: Scope,
        preview: Preview,
        items: int,
    ) -> None:
        self._step, self._result, self._scope, self._preview = step, result, scope, preview
        self._given = next(iter(inputs.values()), None)
        self._base = Path(scope.request.folder or "")
        self._most_items = max(scope.budgets.items // items, 1)
        self._readers = items if step.placeholders else 1
        """How many invocations bring files of their own."""
        self.methods: dict[str, Callable[..., None]] = {
            "base.map_files": self._map_files,
            "base.map_list": self._map_list,
            "base.map_range": self._map_range,
            "base.reduce_collection": self._reduce_collection,
            "data.list": self._list,
            "data.read": self._read,
            "data.read_collection": self._read_collection,
            "data.stat": self._read,
            "data.write": self._write,
            "data.write_collection": self._write_collection,
            "table.read": self._read_table,
        }

    def _read(self, uri: PathArg) -> None:
        if (path := self._source(uri)) is None:
            return
        try:
            with errors_at(uri.text.location):
                resolve(uri, self._base).stat_file()
        except BlockError as error:
            if error.finding.code != "missing-file":
                raise
            self._report_missing(missing_file(uri.text, path), path)
        else:
            if self._step.name != "data.stat":
                self._bring("file", [path], uri)

    def _read_table(self, uri: PathArg) -> None:
        """Brings what table.read is to read, as data.read would."""
        if (path := self._source(uri)) is None or not path.is_dir():
            self._read(uri)
        elif len(inside := list(islice(path.rglob("*"), _MOST_PARTS + 1))) <= _MOST_PARTS:
            self._stamp(inside)
            self._bring("file", [path], uri)

    def _read_collection(self, uri: PathArg, max_items: Decimal) -> None:
        if (path := self._source(uri)) is None:
            return
        self._scope.watch(self._result, nearest_existing(path))
        with errors_at(uri.text.location):
            files, warnings = sources.choose_files(self._base, uri, max_items)
        if files:
            folder = path if path.is_dir() else path.parent
            self._warn(warnings)
            self._bring("files", [folder / file.resource.name for file in files], uri)
        else:
            self._report_missing(missing_file(uri.text, path, is_pattern=True), path, is_failure=False)

    def _list(self, uri: PathArg) -> None:
        if path := self._source(uri):
            self._stamp([path])
            if not (path if uri.text.endswith("/") else path.parent).is_dir():
                self._report_missing(missing_file(uri.text, path, is_pattern=True), path, is_failure=False)

    def _map_files(self) -> None:
        if self._given:
            self._warn(fan_out.sidecar_warnings([Path(file.name) for file in self._given.files]))
            files = self._given.files[: 2 * self._most_items]
            items = [Item(number, PurePath(file.name).stem) for number, file in enumerate(files)]
            coverage: Coverage = self._given.coverage if len(files) == len(self._given.files) else "partial"
            self._preview.expansion = Expansion(items, coverage)
            self._preview.item_outputs = {item: {"manifest": FileSet([files[item.number]])} for item in items}

    def _map_list(self, values: list[JsonNode]) -> None:
        self._expand(node.value for node in values)

    def _map_range(self, start: Decimal, end: Decimal, step: Decimal) -> None:
        self._expand(fan_out.range_values(start, end, step))

    def _reduce_collection(self) -> None:
        if self._given:
            self._preview.outputs["result"] = self._given._replace(keys=())

    def _write(self, uri: PathArg, overwrite: bool) -> None:
        if path := self._scope.local_path(uri.text):
            self._scope.watch(self._result, path, nearest_existing(path))
            files = self._given.files if self._given and not overwrite else []
            require_room(uri.text, path, files[0] if len(files) == 1 else None, self._scope.budgets)

    def _write_collection(self, uri: PathArg) -> None:
        if (path := self._scope.local_path(uri.text)) is None:
            return
        self._scope.watch(self._result, path, nearest_existing(path))
        require_folder(uri.text, path)
        if self._given and self._given.coverage == "all":
            names = {file.name for file in self._given.files}
            self._warn(
                destinations.leftover_warnings(resolve_in_file_system(uri, self._base), names, uri.text.location)
            )

    def _source(self, uri: PathArg) -> Path | None:
        """None unless what is there now is what the run will read."""
        path = self._scope.local_path(uri.text)
        if path is None or production_of(self._step, path, self._scope) == "by-others":
            return None
        self._scope.watch(self._result, path)
        return path

    def _bring(self, output: str, paths: Sequence[Path], uri: PathArg) -> None:
        self._stamp(paths)
        if unreadable := next((path for path in paths if not os.access(path, os.R_OK)), None):
            raise BlockError("storage-error", f"cannot read {unreadable.name}: access denied", uri.text.location)
        files = [DataFile(path.name, self._step.block, uri.text.location, path) for path in paths]
        budgets = self._scope.budgets
        share = budgets.sample_bytes if self._scope.is_full else budgets.source_bytes // self._readers
        budgets = replace(budgets, source_bytes=share)
        chosen, coverage = choose_sample(files, budgets, budgets.items)
        self._preview.outputs[output] = FileSet([files[index] for index in chosen], coverage)
        self._preview.size = expected_bytes(self._preview.outputs[output].files, self._scope.budgets)

    def _stamp(self, paths: Sequence[Path]) -> None:
        self._scope.watch(self._result, *paths)
        self._result.version = digest(
            self._result.version, [(path, self._scope.stamp(path)) for path in map(str, paths)]
        )

    def _report_missing(self, finding: Finding, path: Path, is_failure: bool = True) -> None:
        self._scope.watch(self._result, nearest_existing(path))
        if production_of(self._step, path, self._scope) == "no":
            self._preview.problems.append(DataProblem(finding, self._step.block, is_failure))

    def _expand(self, values: Iterable[object]) -> None:
        first = list(islice(values, self._most_items + 1))
        items = [Item(number, *fan_out.value_item(value)) for number, value in enumerate(first[: self._most_items])]
        self._preview.expansion = Expansion(items, "all" if len(items) == len(first) else "partial")
        for item, value in zip(items, first, strict=False):
            file = DataFile("item.json", self._step.block, text=fan_out.item_json(value))
            self._preview.item_outputs[item] = {"manifest": FileSet([file])}

    def _warn(self, warnings: Iterable[Finding]) -> None:
        self._preview.problems += [DataProblem(warning, self._step.block, is_failure=False) for warning in warnings]
