"""Hands a block's live preview to the viewer, as a file."""

from pathlib import Path

from spade_blocks.tables.writing import write_parquet
from spade_lsp.data_worker.values import DataFile, Preview, StepResult, digest, narrowest
from spade_lsp.snapshot.listing import Listing, PreviewQuery, chosen, file_label, natural_order

_KEPT_FILES = 16
_REMARKS = {
    "sample": "These are only some of the rows, since a source is large.",
    "estimate": "This is computed from a sample of a large source, so a run gives other values.",
}


def export_preview(result: StepResult, query: PreviewQuery) -> Listing:
    by_item = {tuple(item.key or "" for item in position): _files(each) for position, each in result.previews.items()}
    items = sorted((keys for keys, files in by_item.items() if files), key=natural_order)
    if (item := chosen(query.choice.item, items)) is None:
        return Listing([], (), [], None, None, [])
    files = by_item[item]
    label = chosen(query.choice.file, list(files))
    file = files[label or ""]
    remarks = [_REMARKS[file.table.extent]] if file.table and file.table.extent in _REMARKS and not file.path else []
    previews = result.previews.values()
    of_files = (each.coverage for preview in previews for each in preview.file_sets())
    of_maps = (each.expansion.coverage for each in previews if each.expansion)
    if narrowest([result.coverage, *of_files, *of_maps]) != "all":
        remarks.append("A run may have more items or files.")
    path = file.path or _written(file, Path(query.folder), digest(query.version, item, label))
    return Listing(items, item, list(files), label, str(path), remarks)


def _files(preview: Preview) -> dict[str, DataFile]:
    """By label, and only those whose content is known."""
    found = {}
    for key, outputs in [(None, preview.outputs), *((item.key, each) for item, each in preview.item_outputs.items())]:
        for output, (files, *_) in outputs.items():
            for file in filter(_is_known, files):
                name = file.name if key is None else key if len(files) == 1 else f"{key}/{file.name}"
                found[file_label(output, name, len(outputs) > 1)] = file
    return found


def _is_known(file: DataFile) -> bool:
    if file.table:
        return file.table.extent != "assumed" and not file.table.is_repaired
    return bool(file.path) or file.text is not None


def _written(file: DataFile, folder: Path, name: int) -> Path:
    path = folder / f"{name}{'.parquet' if file.table else Path(file.name).suffix}"
    if not path.exists():
        for old in sorted(folder.iterdir(), key=lambda each: each.stat().st_mtime_ns)[:-_KEPT_FILES]:
            old.unlink()
        if file.table:
            write_parquet(file.table.frame.lazy(), path)
        else:
            path.write_text(file.text or "", encoding="utf-8")
    return path
