"""Shows the user what a complete block made: published if it is a result, and described with a preview."""

import os
from contextlib import suppress
from pathlib import Path

from spade_runner import events, files
from spade_runner.dataflow import Dataflow
from spade_runner.errors import RunError, encodable
from spade_runner.executors.pool import Pool
from spade_runner.jobs import FOLDER, File
from spade_runner.plan import Block
from spade_runner.state import layout
from spade_runner.state.publishing import publish
from spade_runner.state.store import Store
from spade_runner.yaml_text import yaml_text

_TABLES = (".csv", ".tsv", ".parquet", ".pq")


def present(block: Block, dataflow: Dataflow, out: Path | None, store: Store, pool: Pool) -> list[events.Event]:
    """`out` is None for a block that is not a result."""
    reports: list[events.Event] = []
    destination = out / block.id.removeprefix("@") if out else None
    if destination:
        kept = pool.call(publish, destination, _laid_out(block, dataflow, store))
        if kept:
            others = f" and {len(kept) - 1} more" if len(kept) > 1 else ""
            message = f"your version of a result was in the way, and is kept as {kept[0]}{others}"
            reports.append(events.Notice(message=encodable(message), block=block.id))
    artifacts = []
    if first := next(dataflow.results(block), None):
        numbers, _, result = first
        for name, listing in result.outputs.items():
            folder = destination.joinpath(name, *numbers) if destination else Path(result.folder, "outputs", name)
            artifacts.append(_artifact(name, folder, listing, store, pool))
    return [*reports, events.Outputs(block=block.id, artifacts=artifacts, published=out is not None)]


def _laid_out(block: Block, dataflow: Dataflow, store: Store) -> list[File]:
    """`<output>/<file>`, or inside maps `<output>/001/002/<file>` with `items.yaml` to say whose they are."""
    laid_out = [File(name, "", FOLDER, 0, 0) for name in block.outputs]
    items = []
    for numbers, invocation, result in dataflow.results(block):
        items.append({"folder": "/".join(numbers), "invocation": invocation.name, "keys": dataflow.keys(invocation)})
        for name, listing in result.outputs.items():
            folder = "/".join([name, *numbers])
            renamed = [file._replace(name=f"{folder}/{file.name}") for file in listing]
            laid_out += renamed or [File(folder, "", FOLDER, 0, 0)]
    if block.context:
        path = f"{store.run_folder}/.items-{block.uuid}"
        files.write(path, yaml_text({"items": items}))
        status = os.stat(path)
        laid_out.append(File("items.yaml", path, files.file_digest(path), status.st_size, status.st_mtime_ns))
    return laid_out


def _artifact(name: str, folder: Path, listing: list[File], store: Store, pool: Pool) -> events.Artifact:
    contents = [file for file in listing if file.digest != FOLDER]
    only = contents[0] if len(contents) == 1 and contents[0].name == encodable(contents[0].name) else None
    return events.Artifact(
        output=name,
        path=folder / only.name if only else folder,
        files=len(contents),
        bytes=sum(file.size for file in contents),
        table=_preview(only, store, pool) if only and only.name.lower().endswith(_TABLES) else None,
    )


def _preview(file: File, store: Store, pool: Pool) -> events.Table | None:
    """Kept by content, so that a cached run need not import Polars. No run fails for want of a preview."""
    saved = Path(store.folder, layout.PREVIEWS, file.digest + Path(file.name).suffix)
    with suppress(RunError, OSError, ValueError):
        if not saved.exists():
            files.write_atomically(str(saved), pool.call(_read_preview, file.path))
        return events.Table.model_validate_json(saved.read_bytes())
    return None


def _read_preview(path: str) -> str:
    from spade_runner.blocks.preview import preview_table

    table = preview_table(Path(path))
    return table.model_dump_json() if table else "null"
