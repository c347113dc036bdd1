"""Describes outputs. A table's preview is stored with its result, so that a cached run need not import Polars."""

import logging
from pathlib import Path

from pydantic import ValidationError

from spade_runner import bundled, events
from spade_runner.errors import InternalError, RunError, describe, encodable
from spade_runner.executors.pool import Pool
from spade_runner.jobs import EMPTY_FOLDER, Result, StoredFile
from spade_runner.preparation.code import bundled_digest
from spade_runner.state import layout
from spade_runner.system import files

_log = logging.getLogger(__name__)


def describe_output(result: Result, output: str, folder: Path, pool: Pool) -> events.Artifact:
    """`folder` is where the user finds its files."""
    contents = [file for file in result.outputs[output] if file.digest != EMPTY_FOLDER]
    only = contents[0] if len(contents) == 1 and contents[0].name == encodable(contents[0].name) else None
    return events.Artifact(
        output=output,
        path=folder / only.name if only else folder,
        files=len(contents),
        bytes=sum(file.size for file in contents),
        table=_preview(only, result, pool) if only else None,
    )


def _preview(file: StoredFile, result: Result, pool: Pool) -> events.TablePreview | None:
    """None for what is not a readable table. A missing preview fails no run."""
    if not bundled.can_preview(file.name):
        return None
    try:
        # Another release may type the same file otherwise.
        key = files.digest_of(file.digest, Path(file.name).suffix, bundled_digest())
        stored = Path(result.folder, layout.PREVIEW + key[:32])
        if not stored.exists():
            files.write_atomically(str(stored), pool.call(bundled.preview_as_json, file.path), result.umask)
        return events.TablePreview.model_validate_json(stored.read_bytes())
    except InternalError as error:
        _log.error("a bug stopped the preview of %s\n%s", file.path, error.traceback)
    except (RunError, OSError) as error:
        _log.debug("no preview of %s: %s", file.path, describe(error))
    except ValidationError:
        _log.debug("no preview of %s: it is not a table that the blocks can read", file.path)
    return None
