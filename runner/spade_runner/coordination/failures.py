"""What has gone wrong in a run."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spade_runner import events
from spade_runner.coordination.reporter import Emit
from spade_runner.debug_log import versions
from spade_runner.errors import encodable
from spade_runner.invocation import logs
from spade_runner.jobs import Failed
from spade_runner.scheduling.scheduler import InvocationId

_log = logging.getLogger(__name__)


class Failures:
    """Unless the run goes on, the first failure halts it. Later ones follow from the halt, and are only logged."""

    def __init__(self, emit: Emit, goes_on: bool, cancel: threading.Event) -> None:
        self._emit, self._goes_on, self._cancel = emit, goes_on, cancel
        self.events: list[events.Failure] = []
        self.halt: events.Failure | None = None
        """It is reported last, once the run has stopped."""
        self.log_path: Path | None = None
        """None until the run has a folder. Before that, tracebacks go to stderr."""

    @contextmanager
    def catching(self, block: str | None) -> Iterator[None]:
        """Records an exception as a failure of the block, or of the whole run."""
        try:
            yield
        except Exception as error:
            self._add(events.Failure(message=self._logged(Failed.from_error(error), block), block=block))

    def add_invocation(
        self, invocation: InvocationId, keys: list[str], failed: Failed, repeat: Path | None = None
    ) -> None:
        folder = failed.folder if failed.folder and os.path.exists(f"{failed.folder}/logs/stderr.log") else None
        self._add(
            events.Failure(
                message=self._logged(failed, invocation.name),
                block=invocation.block,
                invocation=invocation.name,
                keys=keys,
                exit_status=failed.exit_status,
                stdout_tail=logs.tail(folder, "stdout") if folder else "",
                stderr_tail=logs.tail(folder, "stderr") if folder else "",
                logs=Path(folder, "logs") if folder else None,
                repeat=repeat,
            )
        )

    def _add(self, failure: events.Failure) -> None:
        if self.halt or self._cancel.is_set():
            return
        self.events.append(failure)
        if self._goes_on and failure.block:
            self._emit(failure)
        else:
            self.halt = failure

    def _logged(self, failed: Failed, subject: str | None) -> str:
        """Logs the failure, and returns its message for the user."""
        if not failed.traceback:
            _log.debug("%s failed: %s", subject or "the run", failed.message)
            return encodable(failed.message)
        _log.error("a bug stopped %s (%s)\n%s", subject or "the run", versions(), failed.traceback)
        where = f" in {self.log_path}" if self.log_path else " on stderr"
        return encodable(f"{failed.message}; please report it with the traceback{where}")
