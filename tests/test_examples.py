"""Each example, run from a copy through the real command line."""

import collections
import csv
import json
import shutil
import statistics
import subprocess

import openpyxl
import pytest

from tests.bytecode import reusing_bytecode
from tests.tools import FIXTURES, missing, spade_lsp


class Example:
    def __init__(self, name, tmp_path):
        self.folder = tmp_path / name
        litter = shutil.ignore_patterns(".*", "results", "reports", "*.lock*", "__pycache__")
        shutil.copytree(FIXTURES / "examples" / name, self.folder, ignore=litter)
        self.out = tmp_path / "out"

    def run(self, *options):
        """Returns how many invocations of each block were not served from the cache."""
        process = spade_lsp("run", self.folder / "pipeline.spade.yaml", "--out", self.out, "--events", *options)
        if "`uv sync` failed" in process.stdout and "Failed to fetch" in process.stdout:
            missing("a package index")
        assert process.returncode == 0, process.stdout[-3000:] + process.stderr
        events = [json.loads(line) for line in process.stdout.splitlines()]
        return collections.Counter(e["block"] for e in events if e["event"] == "invocation" and e["state"] == "done")

    def rows(self, path):
        return list(csv.reader((self.out / path).read_text().splitlines()))

    def assert_repeatable(self):
        def results():
            return {path: path.read_bytes() for path in self.out.glob("[!.]*/**/*") if path.is_file()}

        first = results()
        shutil.rmtree(self.out)
        self.run("--no-cache")
        assert results() == first


@pytest.mark.parametrize("pipeline", sorted(FIXTURES.glob("examples/*/*.spade.yaml")), ids=lambda p: p.parent.name)
def test_an_example_has_no_warnings(pipeline):
    process = spade_lsp("check", "--strict", pipeline.parent)
    assert process.returncode == 0, process.stdout


@pytest.mark.new_processes
def test_county_join(tmp_path):
    example = Example("county-join", tmp_path)
    example.run()
    assert (example.out / "report/result/result.csv").read_text().splitlines() == [
        "fips,county,state,forest_acres,plots,canopy_percent,elevation_m",
        "01001,Autauga,AL,262400,44,58.1,118",
        "01003,Baldwin,AL,701800,118,52.6,34",
        "06023,Humboldt,CA,1893500,311,71.9,548",
        "23003,Aroostook,ME,3810600,641,76.8,271",
        "23019,Penobscot,ME,1942100,327,78.4,152",
        "33007,Coos,NH,1083900,184,84.5,566",
        "50009,Essex,VT,401200,68,86.3,497",
    ]
    example.assert_repeatable()


@pytest.mark.new_processes
def test_stack_surveys(tmp_path):
    example = Example("stack-surveys", tmp_path)
    assert example.run()["@live"] == 3
    header, *rows = example.rows("report/result/result.csv")
    assert header == ["species", "trees", "mean_diameter_cm", "plots"]
    assert [(species, int(trees), float(mean), int(plots)) for species, trees, mean, plots in rows] == [
        ("balsam fir", 2, (15 + 16.5) / 2, 1),
        ("paper birch", 1, 22.5, 1),
        ("red spruce", 4, (24 + 31 + 27.5 + 25.5) / 4, 3),
        ("sugar maple", 3, pytest.approx((42 + 42.5 + 35) / 3), 2),
    ]
    example.assert_repeatable()

    with (example.folder / "surveys/2023.csv").open("a") as survey:
        survey.write("2023,131,paper birch,10.5,live\n")
    assert example.run()["@live"] == 1
    assert ["paper birch", "2", "16.5", "2"] in example.rows("report/result/result.csv")


MEASURE_MAP = """
import json, sys, rasterio
from landcover.landscape import true_cover
mosaic, picture = (rasterio.open(path).read(1) for path in sys.argv[1:])
print(json.dumps([mosaic.shape, (mosaic == true_cover(0, 0, *mosaic.shape)).mean(), (mosaic == picture).mean()]))
"""


@pytest.mark.new_processes
def test_land_cover(tmp_path, pytestconfig):
    example = Example("land-cover", tmp_path)
    with reusing_bytecode(example.folder / "collection", pytestconfig.cache):
        counts = example.run()
    assert counts == {"@tiles": 1, "@plots": 1, "@model": 1, "@normalize": 12, "@classify": 12, "@mosaic": 1}
    maps = [example.out / "mosaic/mosaic/land-cover.tif", example.out / "mosaic/picture/land-cover.png"]
    python = example.folder / "collection/.venv/bin/python"
    shape, accuracy, likeness = json.loads(subprocess.check_output([python, "-c", MEASURE_MAP, *maps]))
    assert (shape, likeness) == ([3 * 160, 4 * 160], 1)
    assert accuracy > 0.98
    example.assert_repeatable()


@pytest.mark.parametrize(("options", "least"), [((), 12.5), (("--param", "least_diameter=30"), 30)])
def test_yearly_reports(tmp_path, options, least):
    example = Example("yearly-reports", tmp_path)
    example.run(*options)
    heights = collections.defaultdict(list)
    for _, year, _, species, diameter, height in cells(example.folder / "inventory.xlsx"):
        if isinstance(year, int) and diameter >= least:
            heights[year, species].append(height)
    expected = [
        (species, len(each), pytest.approx(statistics.mean(height for height in each if height != "NA")), year)
        for (year, species), each in sorted(heights.items())
    ]
    reports = example.folder / "reports"
    assert cells(reports / "all-years.xlsx") == [("species", "trees", "mean_height", "year"), *expected]
    assert [
        (species, int(trees), float(mean), year)
        for year in (2022, 2023, 2024)
        for species, trees, mean in example.rows(reports / f"trees-{year}.csv")[1:]
    ] == expected


def cells(workbook):
    return list(openpyxl.load_workbook(workbook).active.values)
