"""Files that arrive in the wrong format, and the fixes, which are run."""

import polars as pl
import pytest

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.syntax.source import Source, apply_edits
from spade_lsp.workspace.library import Library
from tests.sources import block, faults, fixes, message, pipeline, wiring
from tests.tools import spade_lsp, write_manifest

CSV = "plot,age\n1,40\n2,9\n"
ROWS = [(1, 40), (2, 9)]


def read(uri, name="a"):
    return block(name, "data.read", args=f'{{uri: "{uri}", format: ""}}')


def read_all(uri):
    return block("a", "data.read_collection", args=f'{{uri: "{uri}", format: "", max_items: 0}}')


def write(uri, inputs='["@b"]'):
    return block("save", "data.write", inputs, f'{{uri: "{uri}", overwrite: true}}')


FILTER = block("b", "base.filter_rows", '["@a"]', "{expression: age > 0}")
FILTERED = read("a.csv") + FILTER
TO_CSV = block("b", "base.parquet_to_csv", '["@a"]', '{delimiter: ";", include_header: true}')
EACH = block("b", "base.map_files", '["@a"]')
SURFACE = block("c", "geo.interpolate", '["@b"]') + block("all", "base.reduce_collection", '["@c"]')


@pytest.mark.parametrize(
    ("blocks", "wanted"),
    [
        (FILTERED + write("b.csv"), "`@b` gives Parquet, and `data.write` does not convert it to CSV"),
        (FILTERED + write("s3://bucket/B.XLSX"), "`@b` gives Parquet, and `data.write` does not convert it to Excel"),
        (read("a.csv", "b") + write("b.parquet"), "`@b` gives CSV, and `data.write` does not convert it to Parquet"),
        (read("a.csv") + TO_CSV + write("b.json"), "`@b` gives CSV, and `data.write` does not convert it to JSON"),
    ],
)
def test_a_destination_that_names_another_format(blocks, wanted):
    assert message(pipeline(blocks), "wrong-extension") == wanted


@pytest.mark.parametrize(
    "blocks",
    [
        FILTERED,
        read("a.pq", "b"),
        read_all("in/*.parquet") + EACH,
        read("a.csv") + block("b", "table.split", '["@a"]', "{by: plot}"),
        read("a.csv", "z") + block("y", "table.read", '["@z"]') + block("a", "base.reduce_collection", '["@y"]') + EACH,
    ],
)
def test_parquet_is_followed_into_a_csv_input(blocks):
    text = pipeline(blocks + SURFACE)
    assert faults(text) == [("unconverted-input", '"@b"')]
    assert message(text, "unconverted-input") == "`@b` gives Parquet, but `points` of `geo.interpolate` takes CSV"
    (after,) = fixes(text, "unconverted-input").values()
    assert faults(after) == []
    assert wiring(after)["@c"] == {"points": "@b_csv.result"}


@pytest.mark.parametrize(
    "blocks",
    [
        FILTERED + write("b.parquet"),
        FILTERED + write("b"),
        FILTERED + write("b.csv.bak"),
        FILTERED + block("save", "table.write", '["@b"]', "{uri: b.csv}"),
        read("a.csv") + TO_CSV + write("b.tsv"),
        read("a.geojson", "b") + write("b.json"),
        read("a.dat", "b") + write("b.csv"),
        read("https://example.invalid/a.parquet", "b") + write("b.csv"),
        read("a.parquet") + block("b", "base.csv_to_parquet", '["@a"]', '{delimiter: ",", has_header: true}'),
        read("a.tsv", "b") + SURFACE,
        read_all("in/") + EACH + SURFACE,
        read_all("in/a.parquet") + EACH + SURFACE,
        read("a.parquet") + block("b", "t.one", '["@a"]') + SURFACE,
    ],
)
def test_nothing_is_said_where_the_format_fits_or_is_not_certain(blocks):
    assert faults(pipeline(blocks)) == []


def test_a_cycle_of_blocks_that_hand_files_on_ends():
    text = pipeline(block("a", "base.reduce_collection", '["@b"]') + EACH + write("b.csv"))
    assert [code for code, _ in faults(text)] == ["cycle"]


def test_an_edit_far_upstream_reaches_the_warning():
    analyzer, catalog = Analyzer(), Library().catalog_for(None)
    for pattern, count in (("*.csv", 0), ("*.parquet", 1), ("*.csv", 0)):
        analysis = analyzer.analyze(Source(pipeline(read_all(pattern) + EACH + write("${item.key}.csv"))), catalog)
        assert sum(each.code == "wrong-extension" for each in analysis.diagnostics) == count


def test_a_shared_reference_is_not_redirected():
    text = pipeline(FILTERED + write("b.csv", '&from ["@b"]') + block("other", "t.one", "*from"))
    assert not any(title.startswith("Insert") for title in fixes(text, "wrong-extension"))


def with_kit(folder, port, blocks):
    write_manifest(folder / "kit", "kit.use", f"inputs:\n  table: {port}\noutputs:\n  out: {{type: file}}\n")
    catalog = Library([folder / "kit"]).catalog_for(None)
    return Analyzer().analyze(Source(blocks), catalog, ignore=["not-portable"])


@pytest.mark.parametrize(
    ("port", "codes"),
    [
        ("{type: file, format: parquet}", ["unconverted-input"]),
        ("{type: file, format: Parquet, description: Parquet or CSV accepted.}", []),
        ("{type: file, format: CSV or Parquet}", []),
        ("{type: file}", []),
    ],
)
def test_a_manifest_may_accept_both(tmp_path, port, codes):
    analysis = with_kit(tmp_path, port, pipeline(read("a.csv") + block("u", "kit.use", '["@a"]')))
    assert [each.code for each in analysis.diagnostics] == codes


def run(folder, text):
    (folder / "p.spade.yaml").write_text(text)
    process = spade_lsp("run", "p.spade.yaml", cwd=folder)
    assert process.returncode == 0, process.stdout + process.stderr


@pytest.mark.parametrize(
    ("blocks", "title", "saved", "load"),
    [
        (FILTERED + write("b.csv"), "Insert `base.parquet_to_csv` after `@b`", "b.csv", pl.read_csv),
        (
            FILTERED + write("b.tsv", '[{block: "@b", output: result, as: file}]'),
            "Insert `base.parquet_to_csv` after `@b`",
            "b.tsv",
            lambda path: pl.read_csv(path, separator="\t"),
        ),
        (read("a.tsv", "b") + write("b.pq"), "Insert `base.csv_to_parquet` after `@b`", "b.pq", pl.read_parquet),
        (
            FILTERED + write("b.csv", '[{block: "@b", output: result, as: file}]'),
            "Save it as CSV with `table.write`",
            "b.csv",
            pl.read_csv,
        ),
        (FILTERED + write("b.csv"), "Change the extension to `.parquet`", "b.parquet", pl.read_parquet),
    ],
)
def test_a_fixed_pipeline_saves_what_its_destination_names(tmp_path, blocks, title, saved, load):
    (tmp_path / "a.csv").write_text(CSV)
    (tmp_path / "a.tsv").write_text(CSV.replace(",", "\t"))
    after = fixes(pipeline(blocks), "wrong-extension")[title]
    assert faults(after) == []
    run(tmp_path, after)
    assert load(tmp_path / saved).rows() == ROWS


def test_a_collection_is_converted_file_by_file(tmp_path):
    port = "{type: collection, item_type: file, format: CSV}"
    text = pipeline(read_all("in/*.parquet") + block("u", "kit.use", '["@a"]'))
    analysis = with_kit(tmp_path, port, text)
    after = apply_edits(text, fixes_for(analysis, *analysis.diagnostics)[0].edits)
    assert with_kit(tmp_path, port, after).diagnostics == []

    (tmp_path / "in").mkdir()
    pl.read_csv(CSV.encode()).write_parquet(tmp_path / "in/a.parquet")
    use = 'kit.use, inputs: ["@a_all"], args: {}'
    run(tmp_path, after.replace(use, 'data.write_collection, inputs: ["@a_all"], args: {uri: out/, overwrite: true}'))
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == [CSV]
