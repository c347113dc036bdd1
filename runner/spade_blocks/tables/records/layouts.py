"""Finds the rows in the usual layouts of a JSON document."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from spade_blocks.findings import Finding
from spade_blocks.tables.choosing import choose_named, choose_only, reading_fixes
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import listed, quoted

_USUAL_KEYS = ("data", "features", "items", "records", "results", "rows", "values")


def find_rows(document: Any, label: str, options: ReadOptions) -> tuple[list[Any], list[Finding]]:
    lists = dict(_lists_of_rows(document, ""))
    if options.member is not None:
        return _rows(lists[choose_named("member", options.member, list(lists), label)], document), []
    if isinstance(document, dict) and (rows := _rows_by_column(document)) is not None:
        return rows, []
    if lists:
        filled = [name for name, rows in lists.items() if rows] or list(lists)
        name, warnings = choose_only("member", filled, filled, label, options)
        others = [key for key in document if key != name.partition(".")[0]] if isinstance(document, dict) else []
        if others and not warnings and not _is_geojson(document):
            message = f"read the records under {quoted(name)} in {label}, and not {listed(others, 5)}"
            message += "; to confirm, set `member` of table.read"
            warnings = [Finding("assumed-member", message, fixes=reading_fixes("member", [name]))]
        return _rows(lists[name], document), warnings
    if isinstance(document, list):
        return document, []
    is_keyed = isinstance(document, dict) and _all_are(document.values(), dict)
    message = f"{label} is one JSON object of objects, and was read as one row"
    return [document], [Finding("assumed-format", message)] if is_keyed else []


def _lists_of_rows(value: Any, path: str) -> Iterator[tuple[str, list[Any]]]:
    """With their paths, such as `result.records`. An API wraps them so, beside facts such as the page."""
    if isinstance(value, dict):
        for key, inner in value.items():
            is_usual = key in _USUAL_KEYS and (not inner or (isinstance(inner, list) and _all_are(inner, list)))
            if isinstance(inner, list) and (is_usual or _all_are(inner, dict)):
                yield path + key, inner
            elif isinstance(inner, dict):
                yield from _lists_of_rows(inner, f"{path}{key}.")
    elif isinstance(value, list) and len(value) == 2 and isinstance(value[0], dict) and isinstance(value[1], list):
        yield "2", value[1]  # As the World Bank answers.


def _rows(rows: list[Any], document: Any) -> list[Any]:
    if not _is_geojson(document):
        return rows
    return [_of_feature(feature) for feature in rows]


def _is_geojson(document: Any) -> bool:
    return isinstance(document, dict) and document.get("type") == "FeatureCollection"


def _of_feature(feature: Any) -> Any:
    if not isinstance(feature, dict) or not isinstance(properties := feature.get("properties") or {}, dict):
        return feature
    own = {"id": feature["id"]} if "id" in feature else {}
    geometry = feature.get("geometry") and json.dumps(feature["geometry"])
    return own | properties | {"geometry" if "geometry" not in properties else "feature_geometry": geometry}


def _rows_by_column(document: dict[str, Any]) -> list[Any] | None:
    """The layouts that pandas and R write."""
    columns = list(document.values())
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(data, list) and _all_are(names, str | int) and _all_are(data, list):
        is_even = len(set(map(str, names))) == len(names) and all(len(row) == len(names) for row in data)
        return [dict(zip(map(str, names), row, strict=True)) for row in data] if is_even else None
    if _all_are(columns, dict) and all(column.keys() == columns[0].keys() for column in columns):
        is_indexed = "0" in columns[0] and all(key.isdecimal() for key in columns[0])
        return [{name: document[name][key] for name in document} for key in columns[0]] if is_indexed else None
    if _all_are(columns, list) and len(set(map(len, columns))) == 1 and columns[0]:
        is_flat = not any(isinstance(value, dict | list) for column in columns for value in column)
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)] if is_flat else None
    return None


def _all_are(values: Iterable[Any], kind: Any) -> bool:
    """False if there are none."""
    return {isinstance(value, kind) for value in values} == {True}
