"""Tells a plug-in all that it shows of a run, already worded, so that it keeps no state of its own."""

from collections.abc import Iterable

from spade_lsp.run_model import editor_wording, wording
from spade_lsp.run_model.editor_wording import FAILURES_IN_FULL, Standing
from spade_lsp.run_model.failures import by_block
from spade_lsp.run_model.last_run import LastRun
from spade_lsp.run_model.state import RunState
from spade_lsp.run_model.table_text import table_text
from spade_lsp.server import messages
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_runner import events

_MOST_FAILURES = 1000


class StatusSender:
    def __init__(self, server: Server, document: OpenDocument, run: RunState) -> None:
        self._server, self._document, self._run = server, document, run
        self._unsent_log = [editor_wording.log_title(run, server.title_of(document))]
        self._results: dict[str, list[messages.RunResult]] = {}

    def log(self, text: str) -> None:
        self._unsent_log.append(text)

    def send(self) -> None:
        status = self.status("\n".join(filter(None, self._unsent_log)))
        self._unsent_log = []
        self._server.protocol.notify(messages.RUN_STATUS, status)

    def status(self, log: str = "") -> messages.RunStatusParams:
        server, run, finished = self._server, self._run, self._run.finished
        document = server.current(self._document)
        standing = standing_of(server, document, run) if finished else Standing()
        for outputs in run.results:
            if outputs.block not in self._results:
                self._results[outputs.block] = _results(outputs)
        # A status goes out several times a second, so only the last has the long list.
        failures = run.failures[: _MOST_FAILURES if finished else FAILURES_IN_FULL]
        return messages.RunStatusParams(
            uri=document.uri,
            state=finished.status if finished else "running",
            summary=editor_wording.summary(run, standing),
            headline=editor_wording.headline(run, server.title_of(document), standing),
            log=log,
            logs=str(run.logs) if run.logs else None,
            out=str(finished.out) if finished and finished.out else None,
            results=[result for outputs in run.results for result in self._results[outputs.block]],
            failures=_failures(server, document, failures),
            earlier_failures=_failures(server, document, standing.earlier_failures[:_MOST_FAILURES]),
            warnings=standing.warnings,
            out_of_date=standing.out_of_date,
            partial=editor_wording.is_partial(run),
            dry_run=run.plan.options.dry_run,
        )


def last_status(server: Server, document: OpenDocument) -> messages.RunStatusParams | None:
    """Of the editor's own run or, after a restart or a run from elsewhere, of all that the store holds."""
    last_run = document.last_run
    if last_run and last_run.state:
        return StatusSender(server, document, last_run.state).status()
    return _stored_status(server, document, last_run) if last_run else None


def standing_of(server: Server, document: OpenDocument, run: RunState | None) -> Standing:
    """Nothing for a dry run, which says nothing of the runs before it."""
    last_run = document.last_run
    if last_run is None or last_run.state is not run:
        return Standing()
    return last_run.standing(server.analysis_of(document), server.settings.ignore)


def _stored_status(server: Server, document: OpenDocument, last_run: LastRun) -> messages.RunStatusParams | None:
    if (latest := last_run.latest) is None:
        return None
    standing, runs = standing_of(server, document, None), last_run.stored.values()
    failures = standing.earlier_failures
    results = [each.outputs for each in runs if each.outputs and each.outputs.published and each.logs == latest.logs]
    is_partial = any(each.only_item for each in runs) or any(each.partial for each in results)
    was_stopped = any(each.state == "stopped" for each in runs)
    state: events.EndStatus = "failed" if failures else "cancelled" if was_stopped else "succeeded"
    summary = editor_wording.stored_summary(state, is_partial, standing)
    return messages.RunStatusParams(
        uri=document.uri,
        state=state,
        summary=summary,
        headline=f"{wording.printable(server.title_of(document))} {summary}",
        log="",
        logs=str(latest.logs),
        out=None,
        results=[result for outputs in results for result in _results(outputs)],
        failures=_failures(server, document, failures[:_MOST_FAILURES]),
        earlier_failures=[],
        warnings=standing.warnings,
        out_of_date=standing.out_of_date,
        partial=is_partial,
        dry_run=False,
    )


def _failures(server: Server, document: OpenDocument, failures: Iterable[events.Failure]) -> list[messages.RunFailure]:
    ordered = (failure for group in by_block(failures).values() for failure in group)
    return [_failure(server, document, failure, index < FAILURES_IN_FULL) for index, failure in enumerate(ordered)]


def _failure(server: Server, document: OpenDocument, failure: events.Failure, in_full: bool) -> messages.RunFailure:
    is_open = server.spade_document(document.uri) is not None
    block = server.analysis_of(document).find(failure.block) if is_open and failure.block else None
    return messages.RunFailure(
        headline=wording.failure_headline(failure),
        cause=wording.printable(failure.message),
        error=wording.own_error(failure),
        range=document.positions.range(block.head) if block else None,
        stderr=wording.log_tails(failure).get("stderr", [])[0 if in_full else -1 :],
        logs=str(failure.logs) if failure.logs else None,
        repeat=str(failure.repeat) if failure.repeat else None,
        keys=failure.keys,
    )


def _results(outputs: events.Outputs) -> list[messages.RunResult]:
    return [_result(outputs, artifact) for artifact in outputs.artifacts]


def _result(outputs: events.Outputs, artifact: events.Artifact) -> messages.RunResult:
    preview = None
    if artifact.table:
        text = table_text(artifact.table)
        preview = "\n".join([*text.lines, f"… and {text.omitted}"] if text.omitted else text.lines)
    size = "partial, " * outputs.partial + wording.artifact_size(artifact)
    return messages.RunResult(outputs.block, artifact.output, str(artifact.path), size, preview, outputs.partial)
