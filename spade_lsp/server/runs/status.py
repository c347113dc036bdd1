"""Tells a plug-in all that it shows of a run, already worded, so that it keeps no state of its own."""

from spade_lsp.run_model import editor_wording, wording
from spade_lsp.run_model.editor_wording import FAILURES_IN_FULL
from spade_lsp.run_model.failures import by_block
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
        self._unsent_log = [editor_wording.log_title(run, document.name.name)]
        self._results: dict[str, list[messages.RunResult]] = {}

    def log(self, text: str) -> None:
        self._unsent_log.append(text)

    def send(self) -> None:
        run, finished = self._run, self._run.finished
        for outputs in run.results:
            if outputs.block not in self._results:
                self._results[outputs.block] = [_result(outputs, each) for each in outputs.artifacts]
        status = messages.RunStatusParams(
            uri=self._document.uri,
            state=finished.status if finished else "running",
            summary=editor_wording.summary(run),
            headline=editor_wording.headline(run, self._document.name.name),
            log="\n".join(filter(None, self._unsent_log)),
            logs=str(run.logs) if run.logs else None,
            out=str(finished.out) if finished and finished.out else None,
            results=[result for outputs in run.results for result in self._results[outputs.block]],
            failures=self._failures(),
            partial=editor_wording.is_partial(run),
            dry_run=run.plan.options.dry_run,
        )
        self._unsent_log = []
        self._server.protocol.notify(messages.RUN_STATUS, status)

    def _failures(self) -> list[messages.RunFailure]:
        """A status goes out several times a second, so only the last has the long list."""
        failures = self._run.failures[: _MOST_FAILURES if self._run.finished else FAILURES_IN_FULL]
        ordered = (failure for group in by_block(failures).values() for failure in group)
        return [self._failure(failure, index < FAILURES_IN_FULL) for index, failure in enumerate(ordered)]

    def _failure(self, failure: events.Failure, in_full: bool) -> messages.RunFailure:
        # The document may have been closed and opened again since the run began.
        document = self._server.spade_document(self._document.uri)
        block = self._server.analysis_of(document).find(failure.block) if document and failure.block else None
        return messages.RunFailure(
            headline=wording.failure_headline(failure),
            cause=wording.printable(failure.message),
            range=document.positions.range(block.head) if document and block else None,
            stderr=wording.log_tails(failure).get("stderr", [])[0 if in_full else -1 :],
            logs=str(failure.logs) if failure.logs else None,
            repeat=str(failure.repeat) if failure.repeat else None,
            keys=failure.keys,
        )


def _result(outputs: events.Outputs, artifact: events.Artifact) -> messages.RunResult:
    preview = None
    if artifact.table:
        text = table_text(artifact.table)
        preview = "\n".join([*text.lines, f"… and {text.omitted}"] if text.omitted else text.lines)
    size = "partial, " * outputs.partial + wording.artifact_size(artifact)
    return messages.RunResult(outputs.block, artifact.output, str(artifact.path), size, preview, outputs.partial)
