"""What has gone wrong in a run."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from spade_runner import events
from spade_runner.debug_log import versions
from spade_runner.errors import encodable
from spade_runner.invocation import logs
from spade_runner.jobs import Failed
from spade_runner.scheduling.scheduler import InvocationId

_log = logging.getLogger(__name__)


class Failures:
    """The first failure halts the run. Later ones mostly follow from the halt, so they are only logged."""

    def __init__(self) -> None:
        self.events: list[events.Failure] = []
        self.log_path: Path | None = None
        """None until the run has a folder. Before that, tracebacks go to stderr."""

    @contextmanager
    def catching(self, block: str | None) -> Iterator[None]:
        """Records an exception as a failure of the block, or of the whole run."""
        try:
            yield
        except Exception as error:
            self._add(events.Failure(message=self._logged(Failed.from_error(error), block), block=block))

    @contextmanager
    def catching_in(self, invocation: InvocationId, keys_of: Callable[[InvocationId], list[str]]) -> Iterator[None]:
        """As `catching`, for what one invocation causes, such as an item whose value does not fit an arg."""
        try:
            yield
        except Exception as error:
            self.add_invocation(invocation, keys_of(invocation), Failed.from_error(error))

    def add_invocation(self, invocation: InvocationId, keys: list[str], failed: Failed) -> None:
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
            )
        )

    def _add(self, failure: events.Failure) -> None:
        if not self.events:
            self.events.append(failure)

    def _logged(self, failed: Failed, subject: str | None) -> str:
        """Logs the failure, and returns its message for the user."""
        if not failed.traceback:
            _log.debug("%s failed: %s", subject or "the run", failed.message)
            return encodable(failed.message)
        _log.error("a bug stopped %s (%s)\n%s", subject or "the run", versions(), failed.traceback)
        where = f" in {self.log_path}" if self.log_path else " on stderr"
        return encodable(f"{failed.message}; please report it with the traceback{where}")
