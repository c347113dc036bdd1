"""Our end of the worker process that reads a pipeline's stored runs."""

import logging
import threading
from pathlib import Path

from spade_lsp.analysis.model import Analysis
from spade_lsp.run_model.stored_runs import StoredRequest, StoredRuns, read_stored_runs
from spade_lsp.workspace.planning import filed_as, plan_id, planned_alone
from spade_runner.errors import RunError
from spade_runner.executors.pool import Pool
from spade_runner.plan import PlannedBlock

_log = logging.getLogger(__name__)


class StoredReader:
    def __init__(self, cancel: threading.Event) -> None:
        self._pool = Pool(cancel)
        self._pool.warm_up(read_stored_runs.__module__)
        self._planned: dict[int, PlannedBlock | None] = {}
        """By fingerprint, so that an edit costs only its own block and those after it."""

    def request(self, analysis: Analysis, folder: Path, reads_data: bool) -> StoredRequest:
        blocks = {each: analysis.fingerprints[each] for each in analysis.order if analysis.by_key[each.key] is each}
        known = self._planned
        self._planned = {key: known[key] if key in known else planned_alone(each) for each, key in blocks.items()}
        planned = {plan_id(each): self._planned[key] for each, key in blocks.items()}
        return StoredRequest(folder, *filed_as(analysis), planned, analysis.params, reads_data)

    def read(self, request: StoredRequest) -> StoredRuns | None:
        """It blocks, and gives None if the store cannot be read. The worker ends by itself once this process has."""
        try:
            return self._pool.call(read_stored_runs, request)
        except (RunError, OSError) as error:
            _log.info("the runs of %s cannot be read: %s", request.name, error)
            return None
