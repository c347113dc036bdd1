"""What the args of table.read can name in its file, for completion. They may be half typed, so it asks without them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from spade_lsp.data_worker.values import Preview

_NO_SUCH_NAME = "\0"


def read_choices(
    args: Mapping[str, Any], preview: Preview, preview_with: Callable[[dict[str, Any]], Preview]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Only for the args that are written, since each may cost another look at the file."""
    place = {name: args[name] for name in ("uri", "member") if name in args}
    for arg in {"sheet", "member"}.intersection(args):
        # The refusal of a name lists the right ones, in whatever format, archive or folder.
        refusals = (each.finding for each in preview_with(place | {arg: _NO_SUCH_NAME}).problems)
        yield (
            arg,
            {name: "" for each in refusals if each.location and each.location.arg == arg for name in each.choices},
        )
    if "types" in args:
        untyped = {name: value for name, value in args.items() if name != "types"}
        yield "types", _columns(preview) or _columns(preview_with(untyped))


def _columns(preview: Preview) -> dict[str, str]:
    tables = (file.table for files in preview.outputs.values() for file in files.files if file.table)
    return {name: str(dtype) for table in tables for name, dtype in table.frame.schema.items()}
