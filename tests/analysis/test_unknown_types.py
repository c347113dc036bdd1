"""Spade's own blocks that we do not bundle are no typos."""

import pytest

from spade_lsp.ide.hover import hover
from tests.sources import at_cursor, block, fixes, message, pipeline
from tests.tools import spade_lsp, write_manifest

DATA = "census_acs census_tiger fia naturalearth_raster naturalearth_vector nhd nlcd osm_extract_pbf osm_extract_shp"
NAMES = [f"data.{name}" for name in f"{DATA} prism ssurgo usgs_3dep".split()]


@pytest.mark.parametrize("name", [*NAMES, "base.map_values", "base.bundle", "gdal.mosaic", "stats.summary"])
def test_it_needs_its_collection_and_has_no_fix(name):
    text = pipeline(block("a", name))
    said = message(text, "unknown-block")
    assert f"needs Spade's `{name.partition('.')[0]}` collection installed" in said
    assert ("did you mean" in said, fixes(text, "unknown-block")) == (False, {})


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("data.census_asc", "`data.census_acs`, which needs Spade's `data` collection installed?"),
        ("base.fia", "`data.fia`, which needs Spade's `data` collection installed?"),
        ("data.raed", "`data.read`?"),
        ("data.lst", "`data.list`?"),
        ("base.map_fiels", "`base.map_files`?"),
    ],
)
def test_a_typo_is_still_a_typo(name, advice):
    assert message(pipeline(block("a", name)), "unknown-block").endswith(f"; did you mean {advice}")


@pytest.mark.parametrize("place", ["data.f", 'id: "@', '["@'])
def test_hover_says_so_on_the_type_the_id_and_a_reference(place):
    text = pipeline(block("a", "data.fia") + block("b", "geo.smooth", '["@a"]')).replace(place, f"{place}$0", 1)
    assert "it needs Spade's `data` collection installed." in hover(*at_cursor(text)).markdown


def test_check_and_run_follow_what_is_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("SPADE_DIR", str(tmp_path / ".spade-home"))
    (tmp_path / "p.yaml").write_text(pipeline(block("a", "base.bundle")))
    assert "needs Spade's `base` collection installed" in spade_lsp("run", "p.yaml", cwd=tmp_path).stderr
    write_manifest(tmp_path / ".spade-home/blocks/base/1.0.0", "base.join")
    assert "needs a newer release of Spade's `base`" in spade_lsp("check", "p.yaml", cwd=tmp_path).stdout
    write_manifest(tmp_path / ".spade-home/blocks/base/2.0.0", "base.bundle")
    assert spade_lsp("check", "p.yaml", cwd=tmp_path).stdout == "No problems in 1 file.\n"
