"""What calamine does not tell of an .xlsx sheet: errors, formulas without a value, long ids and zero-led formats."""

import io
import posixpath
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

_PADDED = re.compile(r"(0(?:\\?[- ]?0)+)(?:;.*)?")
_LONGEST_EXACT_NUMBER = 15
_SIGNS_OF_SPECIAL_CELLS = (rb't="e"', rb"</(?:\w+:)?f>(?!\s*<(?:\w+:)?v[^>/]*>[^<])", rb"v>[0-9]{16,}<")


@dataclass
class SpecialCells:
    errors: list[tuple[str, str]] = field(default_factory=list)
    """Such as `("B2", "#N/A")`."""
    uncomputed: list[str] = field(default_factory=list)
    """The formulas that a program wrote and no spreadsheet has opened."""
    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    """The numbers that have leading zeros, or more digits than a float holds, by their row and column from 0."""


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


def _padded_styles(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    digits = {
        each.get("numFmtId"): padded[1].replace("\\", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if (padded := _PADDED.fullmatch(each.get("formatCode", "")))
    }
    formats = (each.get("numFmtId") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): digits[each] for index, each in enumerate(formats) if each in digits}


def _find(xml: bytes, padded_styles: dict[str, str]) -> SpecialCells:
    found = SpecialCells()
    # Parsing takes many times as long as this search, and most sheets have no such cell.
    if not padded_styles and not any(re.search(sign, xml) for sign in _SIGNS_OF_SPECIAL_CELLS):
        return found
    for _, row in ElementTree.iterparse(io.BytesIO(xml)):
        if not row.tag.endswith("}row"):
            continue
        for cell in row.iterfind("{*}c[@r]"):
            name, kind, value = cell.attrib["r"], cell.get("t", "n"), cell.findtext("{*}v", "")
            style = padded_styles.get(cell.get("s", "0"), "")
            if kind == "e":
                found.errors.append((name, value or "#N/A"))
            elif kind == "n" and not value and cell.find("{*}f") is not None:
                found.uncomputed.append(name)
            elif kind == "n" and value.isdecimal() and (style or len(value) > _LONGEST_EXACT_NUMBER):
                found.texts[_position(name)] = _padded(value, style)
        row.clear()
    return found


def _padded(digits: str, style: str) -> str:
    """`04401-0012` for 44010012 in the style `00000-0000`."""
    rest = list(digits)
    shown = [rest.pop() if sign == "0" and rest else sign for sign in reversed(style)]
    return "".join([*rest, *reversed(shown)])


def _position(name: str) -> tuple[int, int]:
    """(1, 27) for `AB2`."""
    letters, column = name.rstrip("0123456789"), 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(name.removeprefix(letters)) - 1, column - 1
