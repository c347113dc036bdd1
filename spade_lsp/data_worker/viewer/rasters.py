"""Makes the quick look of a GeoTIFF."""

from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.io import MemoryFile

from spade_blocks.findings import BlockError
from spade_blocks.wording import counted

_SIZE = 1024
_RGB = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)
_STRETCH_PERCENTILES = (2, 98)
_GDAL_OPTIONS = {
    "GDAL_CACHEMAX": 64 * 2**20,
    # A file beside it may name a remote source.
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": "NO",
}


def quick_look(path: Path) -> tuple[list[str], bytes]:
    """Its facts, and a PNG."""
    try:
        with rasterio.Env(**_GDAL_OPTIONS), rasterio.open(path, driver="GTiff") as raster:
            pixels, shown = _pixels(raster)
            return [*_facts(raster), *shown], _png(pixels)
    except rasterio.errors.RasterioError as error:
        raise BlockError(
            "unreadable-table", f"{path.name} is not a readable TIFF: {error.__cause__ or error}"
        ) from None


def _facts(raster: Any) -> list[str]:
    size = [f"{raster.width:,} \N{MULTIPLICATION SIGN} {raster.height:,} pixels"]
    size.append(f"{counted(raster.count, 'band')} of {raster.dtypes[0]}")
    if not raster.crs:
        return [*size, "no CRS"]
    name = raster.crs.to_wkt().split('"')[1].replace("unknown", "custom CRS")
    code = raster.crs.to_authority()
    resolution = (
        f"pixels of {raster.res[0]:.6g} \N{MULTIPLICATION SIGN} {raster.res[1]:.6g} {raster.crs.units_factor[0]}"
    )
    return [*size, f"{':'.join(code)} ({name})" if code else name, resolution]


def _pixels(raster: Any) -> tuple[Any, list[str]]:
    """Red, green, blue and opacity, and what they stand for."""
    step = max(raster.width / _SIZE, raster.height / _SIZE, 1)
    size = max(round(raster.height / step), 1), max(round(raster.width / step), 1)
    is_colour = set(_RGB) <= set(raster.colorinterp)
    bands = [raster.colorinterp.index(each) + 1 for each in _RGB] if is_colour else [1]
    read = raster.read(bands, out_shape=(len(bands), *size), masked=True, out_dtype="float64")
    values, shown = np.ma.masked_invalid(read), list[str]()
    opacity = np.where(np.ma.getmaskarray(values).all(axis=0), 0, 255)
    if raster.colorinterp[0] == ColorInterp.palette:
        palette = raster.colormap(1)
        colours = np.array([palette[index][:3] for index in range(len(palette))])
        channels = np.moveaxis(colours.take(values[0].filled(0).astype(int), axis=0, mode="clip"), -1, 0)
    elif is_colour and raster.dtypes[0] == "uint8":
        channels = values.filled(0)
    else:
        channels, shown = _stretched(values, "colours" if is_colour else "band 1")
    return np.concatenate([np.broadcast_to(channels, (3, *size)), [opacity]]).astype("uint8"), shown


def _stretched(values: Any, subject: str) -> tuple[Any, list[str]]:
    if not values.count():
        return values.filled(0), ["every pixel shown is nodata"]
    low, high = np.percentile(values.compressed(), _STRETCH_PERCENTILES)
    if low == high:  # As in a mask of a few pixels.
        low, high = values.min(), values.max()
    shades = np.clip((values.filled(low) - low) / ((high - low) or 1), 0, 1) * 255
    return shades, [f"{subject} from {low:.6g} (black) to {high:.6g} (white)"]


def _png(pixels: Any) -> bytes:
    count, height, width = pixels.shape
    with MemoryFile() as file:
        with file.open(driver="PNG", count=count, height=height, width=width, dtype="uint8") as picture:
            picture.write(pixels)
        return bytes(file.read())
