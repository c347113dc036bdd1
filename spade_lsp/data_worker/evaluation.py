"""Goes through a pipeline's steps, and computes those that it has no valid result of."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping

from spade_blocks.findings import Finding
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.file_blocks import production_of
from spade_lsp.data_worker.scope import Scope
from spade_lsp.data_worker.steps import compute_step, source_paths
from spade_lsp.data_worker.summary import summarise
from spade_lsp.data_worker.values import StepResult, digest
from spade_lsp.snapshot.facts import BlockFacts, DataProblem
from spade_lsp.snapshot.request import DataReply, DataRequest, Step


class Evaluator:
    def __init__(self, budgets: Budgets) -> None:
        self.budgets = budgets
        self._results: OrderedDict[int, StepResult] = OrderedDict()
        """By task, the least recently used first."""
        self._size = 0

    def evaluate(self, request: DataRequest, skipped: Mapping[int, str]) -> Iterator[DataReply]:
        """Pauses before each step that it must compute, so that a newer request can take over."""
        scope, found = Scope(request, self.budgets), list[BlockFacts]()
        options = request.folder, request.name, request.reads_data, request.describes_tables
        for step in request.steps:
            versions = [each.version if (each := scope.results.get(block)) else None for block in step.depends_on]
            sources = source_paths(step, scope)
            # A result also depends on who else writes its files.
            task = digest(step.fingerprint, versions, options, [production_of(step, path, scope) for path in sources])
            result = self._results.get(task)
            # What took too long may not once its file has changed.
            attempt = digest(task, [scope.stamp(str(path)) for path in sources])
            if attempt in skipped:
                result = _skipped(step, attempt, skipped[attempt])
            elif result is None or any(scope.stamp(path) != stamp for path, stamp in result.stamps.items()):
                yield DataReply(found, attempt, step.fingerprint)
                found, result = [], self._compute(step, task, scope)
            else:
                self._results.move_to_end(task)
            scope.results[step.block] = result
            scope.size += result.size
            if result.facts and result.version not in request.known_versions:
                found.append(result.facts)
        yield DataReply(found, None, stamps=scope.stamps)

    def result(self, version: int) -> StepResult | None:
        return next((each for each in reversed(self._results.values()) if each.version == version), None)

    def _compute(self, step: Step, task: int, scope: Scope) -> StepResult:
        result, earlier = compute_step(step, task, scope), self._results.pop(task, None)
        if earlier and earlier.version == result.version:
            # Only a neighbour in the folder has changed, and the tables that were read still hold.
            earlier.stamps, result = result.stamps, earlier
        else:
            result.facts = summarise(step, result, scope)
        self._results[task] = result
        self._size += result.size - (earlier.size if earlier else 0)
        while self._size > self.budgets.cache_bytes or len(self._results) > self.budgets.cache_entries:
            oldest = next(iter(self._results.values()))
            if oldest is result or any(oldest is each for each in scope.results.values()):
                break
            self._size -= self._results.popitem(last=False)[1].size
        return result


def _skipped(step: Step, task: int, reason: str) -> StepResult:
    message = f"this block and those after it are not checked against the data, since {reason}"
    problem = DataProblem(Finding("not-checked", message), step.block, is_failure=False)
    return StepResult(~task, facts=BlockFacts(step.block, step.fingerprint, ~task, (problem,), {}))
