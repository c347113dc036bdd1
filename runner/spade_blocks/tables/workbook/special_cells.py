"""What calamine does not tell of an .xlsx sheet: errors, formulas without a value, and formats such as `00000`."""

import io
import posixpath
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

_PADDED = re.compile(r"(00+)(?:;.*)?")
_ERROR_OR_EMPTY_FORMULA = re.compile(rb't="e"|</(?:\w+:)?f>(?!\s*<(?:\w+:)?v[^>/]*>[^<])')


@dataclass
class SpecialCells:
    errors: list[tuple[str, str]] = field(default_factory=list)
    """Such as `("B2", "#N/A")`."""
    uncomputed: list[str] = field(default_factory=list)
    """The formulas that a program wrote and no spreadsheet has opened."""
    digits: dict[tuple[int, int], int] = field(default_factory=dict)
    """How many a number is padded to with zeros, by its row and column from 0."""


def read_special_cells(path: Path, sheet: str) -> SpecialCells:
    """Empty for a workbook of another format."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _find(archive.read(_part_of(archive, sheet)), _padded_styles(archive))
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, ValueError):
        return SpecialCells()


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    ids = {each.get("name"): value for each in sheets for key, value in each.items() if key.endswith("}id")}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.get("Id"): each.get("Target", "") for each in relations}
    return posixpath.join("xl", targets[ids[sheet]]).lstrip("/")


def _padded_styles(archive: zipfile.ZipFile) -> dict[str, int]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    digits = {
        each.get("numFmtId"): len(padded[1])
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if (padded := _PADDED.fullmatch(each.get("formatCode", "")))
    }
    formats = (each.get("numFmtId") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): digits[each] for index, each in enumerate(formats) if each in digits}


def _find(xml: bytes, padded_styles: dict[str, int]) -> SpecialCells:
    found = SpecialCells()
    # Parsing takes many times as long as this search, and most sheets have no such cell.
    if not padded_styles and not _ERROR_OR_EMPTY_FORMULA.search(xml):
        return found
    for _, row in ElementTree.iterparse(io.BytesIO(xml)):
        if not row.tag.endswith("}row"):
            continue
        for cell in row.iterfind("{*}c[@r]"):
            name, kind, value = cell.attrib["r"], cell.get("t", "n"), cell.findtext("{*}v")
            if kind == "e":
                found.errors.append((name, value or "#N/A"))
            elif kind == "n" and not value and cell.find("{*}f") is not None:
                found.uncomputed.append(name)
            elif kind == "n" and value and (digits := padded_styles.get(cell.get("s", "0"))):
                found.digits[_position(name)] = digits
        row.clear()
    return found


def _position(name: str) -> tuple[int, int]:
    """(1, 27) for `AB2`."""
    letters, column = name.rstrip("0123456789"), 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(name.removeprefix(letters)) - 1, column - 1
