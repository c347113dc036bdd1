"""Tells what kind of file this is by its first bytes, since an extension may be absent or wrong.

No library of signatures knows Parquet, shapefiles or the formats of statistics, and this runs for every clean file.
"""

import json
import re
import sys
import zipfile
from importlib import import_module
from pathlib import Path
from typing import IO, Literal, get_args

from spade_blocks.findings import BlockError

Compression = Literal["gzip", "bz2", "xz", "zstd"]
FileFormat = Literal["text", "json", "parquet", "workbook", "zip", "folder", "other"] | Compression

COMPRESSIONS = get_args(Compression)

_DECOMPRESSORS = {"gzip": "gzip", "bz2": "bz2", "xz": "lzma", "zstd": "compression.zstd"}
_COMPRESSED_EXTENSIONS = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")
_EXTENSIONS: dict[FileFormat, tuple[str, ...]] = {
    "text": (".csv", ".tsv", ".txt", ".tab", ".psv", ".dat", ".data"),
    "json": (".json", ".geojson", ".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "workbook": (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"),
    "zip": (".zip",),
}
_ZIP_ERRORS = (zipfile.BadZipFile, NotImplementedError, ValueError)
_HEAD_BYTES = 4096
_SIGNATURES: dict[FileFormat, bytes] = {
    "parquet": rb"PAR[1E](\x15|.*\x00)",  # A column may be called PAR1 too.
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "workbook": rb"\xd0\xcf\x11\xe0",
}
_OTHER_SIGNATURES = {
    "a web page (HTML)": rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|(html|head|meta|table)[\s>])",
    "an XML document": rb"(\xef\xbb\xbf)?\s*<\?xml\s",
    "a PDF document": rb"%PDF-\d",
    "a TIFF or GeoTIFF image": rb"II[*+]\x00|MM\x00[*+]",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.*\x00",
    "the geometry of a shapefile": rb"\x00\x00\x27\x0a",
    "an SQLite database or a GeoPackage": rb"SQLite format 3\x00",
    "a NetCDF or HDF file": rb"CDF[\x01\x02\x05]|\x89HDF|\x0e\x03\x13\x01",
    "an Arrow or Feather file": rb"ARROW1\x00|FEA1\x00",
    "an Avro file": rb"Obj\x01",
    "a Stata file": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    "an SPSS file": rb"\$FL[23]@",
    "a SAS file": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "a data file of R": rb"RD[AX][23]\n|X\n\x00\x00\x00",
    "a tar archive": rb".{257}ustar[\x00 ][0 ]",
    "a 7-Zip or RAR archive": rb"7z\xbc\xaf|Rar!\x1a",
    "a Git LFS pointer": rb"version https://git-lfs",
}
# Stricter than JSON's first character, with which a header such as `[id],[name]` begins too.
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"([^"\\]|\\.)*"\s*:|\s*\[\s*\[\s*["\d-]')
_JSON_OF_ANY_KIND = re.compile(r'[\[{]|("([^"\\]|\\.)*"|-?\d[\d.eE+-]*|true|false|null)\Z')


class EmptyFile(BlockError):
    """It has no bytes, once it is unpacked."""


def file_kind(path: Path) -> FileFormat:
    if path.is_dir():
        return "folder"
    head = _head(path)
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return "workbook" if kind == "zip" and _is_zipped_workbook(path) else kind
    if _other_kind(path, head):
        return "other"
    text = head.decode(json.detect_encoding(head), errors="ignore").strip()
    is_named_json = kind_by_name(path.name) == "json" and _JSON_OF_ANY_KIND.match(text)
    return "json" if is_named_json or _JSON_START.match(text) else "text"


def describe_other(path: Path) -> str | None:
    """What a file of the kind `other` is, such as "a PDF document"."""
    return _other_kind(path, _head(path))


def is_table(name: str) -> bool:
    """Whether the name suggests a table. A file of any other name may still hold one."""
    return kind_by_name(name) is not None


def kind_by_name(name: str) -> FileFormat | None:
    """Of what it holds once it is decompressed."""
    extension = Path(unpacked_name(name)).suffix.lower()
    return next((kind for kind, extensions in _EXTENSIONS.items() if extension in extensions), None)


def open_compressed(path: Path, compression: FileFormat) -> IO[bytes]:
    backport = compression == "zstd" and sys.version_info < (3, 14)
    stream: IO[bytes] = import_module("backports.zstd" if backport else _DECOMPRESSORS[compression]).open(path)
    return stream


def unpacked_name(name: str) -> str:
    """`a.tsv` for `a.tsv.gz`."""
    suffix = Path(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in _COMPRESSED_EXTENSIONS else name


def unzipped_size(path: Path) -> int:
    """Of a zip archive or a workbook. For any other file, its own size."""
    try:
        with zipfile.ZipFile(path) as archive:
            return sum(info.file_size for info in archive.infolist())
    except _ZIP_ERRORS:
        return path.stat().st_size


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_HEAD_BYTES)


def _other_kind(path: Path, head: bytes) -> str | None:
    for description, signature in _OTHER_SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return description
    # UTF-16 has zero bytes too, but not three in a row.
    is_binary = b"\0\0\0" in head and not head.startswith((b"\xff\xfe", b"\0\0\xfe\xff"))
    return "a binary file" if is_binary and kind_by_name(path.name) != "text" else None


def _is_zipped_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            names = {name.replace("\\", "/").lower() for name in archive.namelist()}
    except _ZIP_ERRORS:
        return kind_by_name(path.name) == "workbook"
    return bool(names & {"xl/workbook.xml", "xl/workbook.bin"}) or names >= {"mimetype", "content.xml"}
