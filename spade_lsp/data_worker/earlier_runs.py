"""Takes the outputs of a user's block or a remote source from an earlier run, if nothing has changed since."""

import os
from pathlib import Path

from spade_lsp.data_worker.sampling import choose_sample
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.values import DataFile, Expansion, FileSet, Item, Preview, StepResult, digest
from spade_lsp.snapshot.request import Step
from spade_lsp.snapshot.stamps import FileStamp
from spade_runner.jobs import Result, StoredFile
from spade_runner.preparation import code, offline_keys
from spade_runner.preparation.arguments import with_absolute_paths
from spade_runner.preparation.commands import BlockCollection
from spade_runner.preparation.sources import named_paths, names_another_server
from spade_runner.state.latest import latest_folder, read_latest

_MOST_WATCHED = 2000
_code_digests: dict[tuple[Path, str], tuple[dict[str, FileStamp], str]] = {}


def add_outputs(step: Step, result: StepResult, scope: Scope) -> None:
    if scope.request.folder is None:
        return
    folder = latest_folder(Path(scope.request.folder))
    scope.watch(result, folder)
    key = _offline_key(step, result, scope) if scope.stamp(str(folder)) else None
    stored = read_latest(folder, key) if key else {}
    for position, preview in result.previews.items():
        if found := stored.get(tuple(item.key or "" for item in position)):
            _add(step, found, preview := Preview(problems=preview.problems, has_run=preview.has_run), scope)
            result.previews[position] = preview
            result.version = digest(result.version, key, found.folder)
            scope.watch(result, found.folder)


def _add(step: Step, stored: Result, preview: Preview, scope: Scope) -> None:
    def data_file(file: StoredFile) -> DataFile:
        return DataFile(file.name, step.block, path=Path(file.path), is_from_last_run=True)

    budgets = scope.budgets
    for output, listing in stored.outputs.items():
        if output not in stored.items:
            files = list(map(data_file, listing))
            chosen, coverage = choose_sample(files, budgets, budgets.items)
            preview.outputs[output] = FileSet([files[index] for index in chosen], coverage)
    if stored.items:
        count = min(len(stored.expansion), budgets.items)
        items = [Item(number, each.key, each.values) for number, each in enumerate(stored.expansion[:count])]
        preview.expansion = Expansion(items, "all" if count == len(stored.expansion) else "partial")
        for item in items:
            outputs = {name: list(map(data_file, each[item.number].files)) for name, each in stored.items.items()}
            for file in (file for files in outputs.values() for file in files):
                file.is_sampled = os.path.getsize(str(file.path)) * count > budgets.source_bytes
            preview.item_outputs[item] = {name: FileSet(files) for name, files in outputs.items()}


def _offline_key(last: Step, result: StepResult, scope: Scope) -> str | None:
    """Of that step, and on the way of those before it. The files that go into it are watched from here on."""
    needed = {last.block}
    for step in reversed(scope.request.steps):
        if step.block in needed and (step.block == last.block or step.block not in scope.offline_keys):
            needed.update(step.depends_on)
    for step in scope.request.steps:
        if step.block in needed and (step.block == last.block or step.block not in scope.offline_keys):
            filled = last if step.block == last.block else scope.with_params(step)
            scope.offline_keys[step.block] = filled and _own_key(filled, result, scope)
    return scope.offline_keys[last.block]


def _own_key(step: Step, result: StepResult, scope: Scope) -> str | None:
    base, manifest = Path(scope.request.folder or "").resolve(), Path(step.manifest)
    if names_another_server(step.args, base):
        return None
    wires = {port: wire for port, wire in step.inputs.items() if wire}
    try:
        collection = offline_keys.own_collection(step.name, manifest, step.entrypoint)
        args = with_absolute_paths(step.args, step.declarations, base) if collection else step.args
        scope.watch(result, *(named_paths(args) if collection else ()))
        code_digest = _code_digest(collection, base, result, scope) if collection else ""
        sources = offline_keys.local_sources(step.name, args, base, is_bundled=collection is None)
        return offline_keys.offline_key(
            step.name, manifest, code_digest, args, sources, wires, step.depends_on, scope.offline_keys
        )
    except OSError:
        return None


def _code_digest(collection: BlockCollection, base: Path, result: StepResult, scope: Scope) -> str:
    """Hashing a collection takes too long for each keystroke, so it is done again only if a file of it has changed."""
    not_code = code.not_code(base, scope.request.name)
    stamps, known = _code_digests.get((collection.folder, not_code[-1]), ({}, ""))
    if not known or any(scope.stamp(path) != stamp for path, stamp in stamps.items()):
        paths = code.code_paths(collection, not_code)[:_MOST_WATCHED]
        stamps = {path: scope.stamp(path) for path in {*paths, *map(os.path.dirname, paths), str(collection.folder)}}
        known = code.read_code(collection, not_code).digest
        _code_digests[collection.folder, not_code[-1]] = stamps, known
    result.stamps |= stamps
    return known
