"""The type of a geometry column. As in GeoArrow it holds the CRS, which so follows the column through every block."""

import json
from typing import Any

import polars as pl

ENCODINGS = ("wkb", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon")
LONGITUDE_LATITUDE = "OGC:CRS84"
UNKNOWN_CRS = "unknown CRS"


class Geometry(pl.BaseExtension):
    """`Geometry("geoarrow.wkb", pl.Binary, '{"crs": "EPSG:26919"}')`. The CRS is a name, or PROJJSON."""

    @property
    def encoding(self) -> str:
        return self.ext_name().removeprefix("geoarrow.")

    @property
    def properties(self) -> dict[str, Any]:
        return json_object(self.ext_metadata())

    def is_compatible(self, other: pl.DataType) -> bool:
        """Whether the same values mean the same shapes in both, however each spells its CRS."""
        return isinstance(other, Geometry) and self._meaning == other._meaning

    @property
    def _meaning(self) -> tuple[object, ...]:
        crs = self._crs_code or self.properties.get("crs")
        if isinstance(crs, dict):
            crs = {key: value for key, value in crs.items() if key != "$schema"}
        # The two differ only in the order of their axes, and Parquet always puts longitude first.
        crs = LONGITUDE_LATITUDE if crs == "EPSG:4326" else crs
        return self.encoding, self.ext_storage(), crs, self.properties.get("edges"), self.properties.get("epoch")

    @property
    def _crs_code(self) -> str | None:
        match self.properties.get("crs"):
            case {"id": {"authority": authority, "code": code}}:
                return f"{authority}:{code}"
            case str(name):
                return name
        return None

    @property
    def crs_name(self) -> str:
        return (self._crs_code or ("custom CRS" if self.properties.get("crs") else UNKNOWN_CRS))[:40]

    def __repr__(self) -> str:
        details = [self.properties.get("edges"), self.properties.get("epoch"), self.encoding != "wkb" and self.encoding]
        return f"Geometry({', '.join(map(str, filter(None, [self.crs_name, *details])))})"


def json_object(text: str | None) -> dict[str, Any]:
    """Metadata from a file. Empty if it is absent or malformed."""
    try:
        value = json.loads(text or "{}")
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


for _encoding in ENCODINGS:
    pl.register_extension_type(f"geoarrow.{_encoding}", Geometry)
