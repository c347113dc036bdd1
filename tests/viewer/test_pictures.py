"""Pictures, outlines and text."""

import base64
import json

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from rasterio.io import MemoryFile

from spade_lsp.data_worker.viewer import contents

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

SQUARE = shapely.box(500_000, 4_000_000, 502_000, 4_001_000)
PLACE = {"crs": "EPSG:32610", "transform": rasterio.Affine(30, 0, 500_000, 0, -30, 4_000_000)}


def write_raster(path, bands, palette=None, **profile):
    count, height, width = bands.shape
    with rasterio.open(path, "w", count=count, height=height, width=width, dtype=bands.dtype, **profile) as raster:
        raster.write(bands)
        if palette:
            raster.write_colormap(1, palette)
    return path


def pixels_of(content):
    kind, data = content["image"].split(",")
    assert kind == "data:image/png;base64"
    with MemoryFile(base64.b64decode(data)) as file, file.open() as picture:
        return np.moveaxis(picture.read(), 0, -1)


def test_a_geotiff_has_a_quick_look_with_its_size_and_crs(view, tmp_path):
    heights = np.tile(np.linspace(0, 100, 3000, dtype="float32"), (1, 300, 1))
    heights[0, :150, 1500:] = -9999
    content = view("content", write_raster(tmp_path / "dem.tif", heights, nodata=-9999, **PLACE))
    assert content["facts"][:4] == [
        "3,000 \N{MULTIPLICATION SIGN} 300 pixels",
        "1 band of float32",
        "EPSG:32610 (WGS 84 / UTM zone 10N)",
        "pixels of 30 \N{MULTIPLICATION SIGN} 30 metre",
    ]
    pixels = pixels_of(content)
    assert pixels.shape == (102, 1024, 4)
    assert (pixels[-1, 0].tolist(), pixels[-1, -1].tolist(), pixels[0, -1, 3]) == ([0, 0, 0, 255], [255] * 4, 0)


def test_colours_and_palettes_are_kept(view, tmp_path):
    colour = write_raster(tmp_path / "rgb.tif", np.array([[[10]], [[20]], [[30]]], "uint8"))
    classes = write_raster(tmp_path / "cover.tif", np.array([[[1, 2]]], "uint8"), {1: (0, 99, 0), 2: (0, 0, 99)})
    assert pixels_of(view("content", colour)).tolist() == [[[10, 20, 30, 255]]]
    assert pixels_of(content := view("content", classes)).tolist() == [[[0, 99, 0, 255], [0, 0, 99, 255]]]
    assert "no CRS" in content["facts"]


def test_a_file_beside_a_geotiff_is_not_read(view, tmp_path):
    path = write_raster(tmp_path / "a.tif", np.zeros((1, 2, 2), "uint8"))
    (tmp_path / "a.tif.aux.xml").write_text("<PAMDataset><SRS>EPSG:4326</SRS></PAMDataset>")
    assert "no CRS" in view("content", path)["facts"]


def test_a_damaged_geotiff_says_so(server, tmp_path):
    (path := tmp_path / "a.tif").write_bytes(b"II*\0" + b"\xff" * 20)
    assert "a.tif is not a readable TIFF" in server.refusal("spade/content", path=str(path))


def test_a_png_is_passed_on_whatever_its_name(view, tmp_path):
    path = write_raster(tmp_path / "plot", np.full((4, 1, 2), 7, "uint8"), driver="PNG")
    assert pixels_of(content := view("content", path)).tolist() == [[[7, 7, 7, 7]] * 2]
    assert content["facts"][0] == "2 \N{MULTIPLICATION SIGN} 1 pixels"


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
def test_geoparquet_has_an_outline_and_its_table(view, tmp_path, encoding):
    frame = geopandas.GeoDataFrame({"stand": ["a", "b"]}, geometry=[SQUARE, None], crs=32610)
    frame.to_parquet(path := tmp_path / "stands.parquet", geometry_encoding=encoding)
    content = view("content", path)
    assert content["facts"][2:4] == ["EPSG:32610", "x 500000 to 502000, y 4000000 to 4001000"]
    outline = content["outline"]
    corners = np.array(outline["areas"].strip("Mz").split(), int).reshape(-1, 2)
    assert (outline["width"], outline["height"]) == (2000, 1000)
    assert set(map(tuple, corners)) == {(0, 0), (2000, 0), (2000, 1000), (0, 1000)}
    assert view("rows", path)["cells"] == [["a", "Polygon"], ["b", None]]


def test_geojson_is_drawn_with_north_up_and_true_proportions(view, tmp_path):
    shapes = [
        {"type": "LineString", "coordinates": [[0, 59.5], [2, 60.5]]},
        {"type": "Point", "coordinates": [0, 60.5]},
    ]
    shapes += [None, {"type": "Polygon", "coordinates": "torn"}]
    features = [{"type": "Feature", "properties": {"n": 1}, "geometry": each} for each in shapes]
    (path := tmp_path / "a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    outline = view("content", path)["outline"]
    assert outline == {"width": 2000, "height": 2000, "areas": "", "lines": "M0 2000 2000 0", "points": "M0 0h0"}


def test_a_lone_geometry_is_drawn_above_its_text(view, tmp_path):
    (path := tmp_path / "a.json").write_text(shapely.to_geojson(SQUARE))
    content = view("content", path)
    assert (content["outline"]["width"], content["text"]) == (2000, path.read_text())


def test_an_outline_of_very_many_shapes_says_what_it_leaves_out(view, tmp_path):
    points = shapely.points(np.arange(50_000), 0)
    geopandas.GeoDataFrame(geometry=points).to_parquet(path := tmp_path / "a.parquet")
    assert view("content", path)["notes"] == ["The outline has one shape in 3."]


def test_without_the_extra_a_note_names_it(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "find_spec", lambda _: None)
    geopandas.GeoDataFrame(geometry=[SQUARE]).to_parquet(shapes := tmp_path / "a.parquet")
    raster = write_raster(tmp_path / "a.tif", np.zeros((1, 2, 2), "uint8"))
    found = [contents.read_content(path) for path in (shapes, raster)]
    assert ["spade-lsp[pictures]" in each.notes[0] for each in found] == [True, True]
    assert found[0].table.rows == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("note.txt", "Hello from a block\nand more\n"),
        ("summary.json", '{"mean": 3.5, "count": 2}'),
        ("report.html", "<html><script>alert(1)</script></html>"),
        ("fit.R", "a <- c(1, 2)\nb <- c(3, 4)\n"),
        ("prose.txt", "The fit, as seen, is good.\nResiduals, however, are ≤ 1 m².\n"),
        ("empty.log", ""),
    ],
)
def test_what_is_no_table_is_text(view, tmp_path, name, text):
    (path := tmp_path / name).write_text(text, encoding="utf-16" if name == "note.txt" else "utf-8")
    content = view("content", path)
    assert (content["text"], content.get("table"), content["notes"]) == (text, None, [])


@pytest.mark.parametrize(
    ("name", "data", "note"),
    [
        ("a.nc", b"CDF\x01\0\0\0\0", "This is a NetCDF or HDF file, which cannot be shown here."),
        ("a.parquet", b"PAR1\x15\0\0\0", "a.parquet is not a readable Parquet file"),
        ("a.log", b"line\n" * 50_000, "Only the first 200.0 kB are shown."),
    ],
    ids=["binary", "damaged", "long"],
)
def test_a_note_says_what_is_not_shown(view, tmp_path, name, data, note):
    (path := tmp_path / name).write_bytes(data)
    assert view("content", path)["notes"][0].startswith(note)
