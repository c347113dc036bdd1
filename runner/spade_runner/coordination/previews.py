"""Previews of tables, stored so that a cached run need not import Polars."""

import logging
from pathlib import Path

from pydantic import ValidationError

from spade_runner import bundled, events
from spade_runner.errors import InternalError, RunError, describe
from spade_runner.executors.pool import Pool
from spade_runner.jobs import StoredFile
from spade_runner.preparation.fingerprints import bundled_digest
from spade_runner.state import layout
from spade_runner.state.store import Store
from spade_runner.system import files

_log = logging.getLogger(__name__)


def preview(file: StoredFile, store: Store, pool: Pool) -> events.TablePreview | None:
    """None for what is not a readable table. A missing preview fails no run."""
    if not bundled.can_preview(file.name):
        return None
    try:
        # Another release may type the same file otherwise.
        key = files.digest_of(file.digest, Path(file.name).suffix, bundled_digest())
        stored = Path(store.folder, layout.PREVIEWS, key)
        if not stored.exists():
            files.write_atomically(str(stored), pool.call(bundled.preview_as_json, file.path))
        return events.TablePreview.model_validate_json(stored.read_bytes())
    except InternalError as error:
        _log.error("a bug stopped the preview of %s\n%s", file.path, error.traceback)
    except (RunError, OSError) as error:
        _log.debug("no preview of %s: %s", file.path, describe(error))
    except ValidationError:
        _log.debug("no preview of %s: it is not a table that the blocks can read", file.path)
    return None
