"""Decides how a file is shown."""

import base64
import re
from importlib.util import find_spec
from pathlib import Path

import chardet
import polars as pl
from attrs import evolve
from rich.filesize import decimal

from spade_blocks.findings import BlockError
from spade_blocks.tables.kinds import describe_other, file_kind, kind_by_name
from spade_blocks.wording import counted
from spade_lsp.data_worker.viewer.paging import PagedTable, open_table
from spade_lsp.data_worker.viewer.shapes import geometry_column
from spade_lsp.snapshot.contents import Content

_MOST_TEXT_BYTES = 200_000
_MOST_PICTURE_BYTES = 20 * 10**6
_TIFF = rb"II[*+]\x00|MM\x00[*+]"
_MEDIA_TYPES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/svg+xml": rb"\s*(<[?!][^>]*>\s*)*<svg[\s>]",
}


def read_content(path: Path) -> Content:
    size = path.stat().st_size
    with path.open("rb") as stream:
        head = stream.read(_MOST_TEXT_BYTES)
    return _picture(path, head, size) or _table_or_text(path, head, size)


def data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _picture(path: Path, head: bytes, size: int) -> Content | None:
    if re.match(_TIFF, head):
        if not find_spec("rasterio"):
            return Content(["TIFF"], [_needs_extra("A quick look")])
        from spade_lsp.data_worker.viewer.rasters import quick_look

        facts, png = quick_look(path)
        return Content(facts, [], image=data_url("image/png", png))
    for media_type, signature in _MEDIA_TYPES.items():
        if re.match(signature, head, re.DOTALL):
            if size > _MOST_PICTURE_BYTES:
                return Content([], ["This picture is too large to show here."])
            return Content(_png_size(head), [], image=data_url(media_type, path.read_bytes()))
    return None


def _png_size(head: bytes) -> list[str]:
    if head[12:16] != b"IHDR":
        return []
    return [f"{int.from_bytes(head[16:20]):,} \N{MULTIPLICATION SIGN} {int.from_bytes(head[20:24]):,} pixels"]


def _table_or_text(path: Path, head: bytes, size: int) -> Content:
    kind, notes = file_kind(path), []
    is_named_table = kind_by_name(path.name) is not None and path.suffix.lower() != ".txt"
    try:
        table = open_table(path)
    except BlockError as error:
        notes = [_sentence(error.finding.message)] * (kind not in ("text", "json", "other") or is_named_table)
    else:
        # One object of JSON reads better as it is, and so does prose that happens to have commas.
        is_prose = kind == "text" and not is_named_table and set(table.schema.dtypes()) <= {pl.String()}
        if geometry_column(table) or not (is_prose or (kind == "json" and table.height <= 1)):
            return _table(table)
    if kind not in ("text", "json") and b"\0" in head:
        return Content([], notes or [f"This is {describe_other(path) or 'a binary file'}, which cannot be shown here."])
    notes = notes if kind != "json" else []
    cut = [f"Only the first {decimal(_MOST_TEXT_BYTES)} are shown."] * (size > len(head))
    text = head.decode(chardet.detect(head)["encoding"] or "utf-8", errors="replace")
    return _with_lone_shape(Content([], notes + cut, text=text), path, kind)


def _table(table: PagedTable) -> Content:
    facts = [counted(table.height, "row"), counted(len(table.schema), "column")]
    content = Content(facts, list(map(_sentence, table.warnings)), table.shape)
    if not (column := geometry_column(table)):
        return content
    if not find_spec("shapely"):
        return evolve(content, notes=[*content.notes, _needs_extra("An outline")])
    from spade_lsp.data_worker.viewer.outlines import with_column_outline

    return with_column_outline(content, table, column)


def _with_lone_shape(content: Content, path: Path, kind: str) -> Content:
    """GeoJSON that is one feature or one geometry."""
    if kind != "json" or '"coordinates"' not in (content.text or "") or path.stat().st_size > _MOST_PICTURE_BYTES:
        return content
    if not find_spec("shapely"):
        return evolve(content, notes=[*content.notes, _needs_extra("An outline")])
    from spade_lsp.data_worker.viewer.outlines import with_geojson_outline

    return with_geojson_outline(content, path.read_text(encoding="utf-8-sig", errors="replace"))


def _needs_extra(what: str) -> str:
    return f'{what} needs the extra "pictures": pip install "spade-lsp[pictures]" where the server is installed.'


def _sentence(message: str) -> str:
    return f"{message}."
