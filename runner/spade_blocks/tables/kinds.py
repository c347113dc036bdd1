"""Tells what kind of file this is by its first bytes, since an extension may be absent or wrong.

No library of signatures knows Parquet, shapefiles or the formats of statistics, and this runs for every clean file.
"""

import json
import re
from pathlib import Path
from typing import Literal, get_args

Compression = Literal["gzip", "bz2", "xz", "zstd"]
FileKind = Literal["text", "json", "parquet", "workbook", "zip", "folder", "other"] | Compression

COMPRESSIONS = get_args(Compression)
COMPRESSED_EXTENSIONS = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")
JSON_LINES_EXTENSIONS = (".jsonl", ".ndjson")
JSON_EXTENSIONS = (".json", ".geojson", *JSON_LINES_EXTENSIONS)
PARQUET_EXTENSIONS = (".parquet", ".pq")
TEXT_EXTENSIONS = (".csv", ".tsv", ".txt", ".tab", ".psv", ".dat", ".data")
WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")

_HEAD_BYTES = 4096
_SIGNATURES: dict[FileKind, bytes] = {
    "parquet": rb"PAR1.*\x00",  # A column may be called PAR1 too.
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


def file_kind(path: Path) -> FileKind:
    if path.is_dir():
        return "folder"
    head = _head(path)
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return "workbook" if kind == "zip" and _is_zipped_workbook(path) else kind
    if _other_kind(path, head):
        return "other"
    text = head.decode(json.detect_encoding(head), errors="ignore")
    is_named_json = path.suffix.lower() in JSON_EXTENSIONS and text.lstrip().startswith(("[", "{"))
    return "json" if is_named_json or _JSON_START.match(text) else "text"


def describe_other(path: Path) -> str | None:
    """What a file of the kind `other` is, such as "a PDF document"."""
    return _other_kind(path, _head(path))


def is_table(name: str) -> bool:
    """Whether the name suggests a table. A file of any other name may still hold one."""
    tables = (*TEXT_EXTENSIONS, *PARQUET_EXTENSIONS, *WORKBOOK_EXTENSIONS, *JSON_EXTENSIONS, ".zip")
    return Path(unpacked_name(name)).suffix.lower() in tables


def is_parquet(name: str) -> bool:
    return Path(name).suffix.lower() in PARQUET_EXTENSIONS


def unpacked_name(name: str) -> str:
    """`a.tsv` for `a.tsv.gz`."""
    suffix = Path(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in COMPRESSED_EXTENSIONS else name


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_HEAD_BYTES)


def _other_kind(path: Path, head: bytes) -> str | None:
    for description, signature in _OTHER_SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return description
    # UTF-16 has zero bytes too, but not three in a row.
    is_binary = b"\0\0\0" in head and not head.startswith((b"\xff\xfe", b"\0\0\xfe\xff"))
    return "a binary file" if is_binary and path.suffix.lower() not in TEXT_EXTENSIONS else None


def _is_zipped_workbook(path: Path) -> bool:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            names = {name.replace("\\", "/").lower() for name in archive.namelist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return path.suffix.lower() in WORKBOOK_EXTENSIONS
    return bool(names & {"xl/workbook.xml", "xl/workbook.bin"}) or names >= {"mimetype", "content.xml"}
