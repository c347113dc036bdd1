"""Looks an invocation up in the cache, and says why it is not there."""

from functools import cached_property
from typing import NamedTuple

from spade_runner.events import NO_EARLIER_RUN
from spade_runner.jobs import Result
from spade_runner.plan import Plan
from spade_runner.preparation.legacy_keys import legacy_cache_keys
from spade_runner.preparation.preparer import PreparedBlock
from spade_runner.scheduling.dataflow import InvocationInputs
from spade_runner.state.cache import Cache, CacheKeys, input_digests
from spade_runner.state.dependencies import describe_changes
from spade_runner.state.history import History, PastInvocation, read_history
from spade_runner.system import files


class Attempt(NamedTuple):
    """One invocation, with all that its result depends on."""

    prepared: PreparedBlock
    given: InvocationInputs
    labels: tuple[str, ...]
    inputs: dict[str, str]
    keys: CacheKeys

    @classmethod
    def of(cls, prepared: PreparedBlock, given: InvocationInputs, labels: tuple[str, ...]) -> "Attempt":
        inputs = input_digests(given)
        content = files.digest_of(prepared.digest, inputs, labels, given.gathered_keys, given.umask)
        return cls(prepared, given, labels, inputs, CacheKeys.of(content, given))


class CacheLookup:
    def __init__(self, plan: Plan, store: str, pipeline: str, cache: Cache) -> None:
        self._plan, self._store, self._pipeline, self._cache = plan, store, pipeline, cache
        self._changes: dict[tuple[str, str], list[str]] = {}

    def find(self, attempt: Attempt) -> Result | None:
        prepared, given = attempt.prepared, attempt.given
        if prepared.why_uncached or not self._plan.options.cache:
            return None
        result = self._cache.find(attempt.keys, prepared.template, given.inputs)
        if result is None and prepared.legacy_key and not (given.umask or prepared.sources.umask):
            legacy = legacy_cache_keys(prepared.legacy_key, given)
            return self._cache.adopt(legacy, attempt.keys, prepared.template, given.inputs)
        return result

    def reasons(self, attempt: Attempt) -> list[str]:
        """Why it was not found."""
        block = self._history.blocks.get(attempt.prepared.template.block)
        past = block.invocations.get(attempt.labels) if block else None
        if reasons := self._own_reasons(attempt.prepared, past):
            return reasons + self._changed_inputs(attempt, past)
        if past is None:
            return ["an item has not run before" if block and attempt.labels else NO_EARLIER_RUN]
        if changed := self._changed_inputs(attempt, past):
            return changed
        if past.has_failed:
            return ["it failed last time"]
        return ["its last result is no longer cached" if past.key == short_key(attempt) else "the items changed"]

    def reasons_without_inputs(self, prepared: PreparedBlock) -> list[str]:
        """Why a block will run whatever its inputs turn out to be."""
        block = self._history.blocks.get(prepared.template.block)
        past = next(iter(block.invocations.values()), None) if block else None
        if reasons := self._own_reasons(prepared, past):
            return reasons
        if block is None:
            return [NO_EARLIER_RUN]
        return ["it failed last time"] if past and past.has_failed and len(block.invocations) == 1 else []

    @cached_property
    def _history(self) -> History:
        return read_history(self._store, self._pipeline)

    def _own_reasons(self, prepared: PreparedBlock, past: PastInvocation | None) -> list[str]:
        if not self._plan.options.cache:
            return ["the cache is off"]
        if prepared.why_uncached:
            return [prepared.why_uncached.replace(f"`{prepared.template.base}/", "`")]
        if past is None or past.dependencies == prepared.digest or past.dependencies not in self._history.dependencies:
            return []
        if (pair := (past.dependencies, prepared.digest)) not in self._changes:
            old = self._history.dependencies[past.dependencies]
            self._changes[pair] = describe_changes(old, prepared.dependencies, prepared.template.base)
        return self._changes[pair]

    def _changed_inputs(self, attempt: Attempt, past: PastInvocation | None) -> list[str]:
        if past is None or not past.dependencies or not self._plan.options.cache:
            return []
        ports = (port for port in past.inputs | attempt.inputs if past.inputs.get(port) != attempt.inputs.get(port))
        return [f"its input `{port}` changed" for port in ports]


def short_key(attempt: Attempt) -> str:
    return attempt.keys.positional[:16]
