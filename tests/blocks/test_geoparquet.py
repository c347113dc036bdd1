import io
import json

import geopandas as gpd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyproj import CRS
from shapely import Point

UTM = CRS("EPSG:26919")
POINTS = [Point(500_000, 4_900_000), Point(500_100, 4_900_100)]


class Wkb(pa.ExtensionType):
    """pyarrow stores this as GEOMETRY or GEOGRAPHY."""

    def __init__(self, properties):
        self.properties = properties
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self):
        return json.dumps(self.properties).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage, serialized):
        return cls(json.loads(serialized))


def plots(crs=UTM, **options):
    table = gpd.GeoDataFrame({"plot": [1, 2], "kind": ["oak", "pine"]}, geometry=POINTS, crs=crs)
    table.to_parquet(stored := io.BytesIO(), **options)
    return stored.getvalue()


def without_arrows_schema(properties=None, metadata=None):
    """As DuckDB, Sedona and GDAL write it."""
    shapes = pa.array([point.wkb for point in POINTS])
    shapes = shapes if properties is None else Wkb(properties).wrap_array(shapes)
    table = pa.table({"plot": [1, 2], "kind": ["oak", "pine"], "geometry": shapes})
    with pq.ParquetWriter(stored := io.BytesIO(), table.schema, store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({key: json.dumps(value) for key, value in (metadata or {}).items()})
    return stored.getvalue()


def described(**column):
    geo = {"version": "1.0.0", "primary_column": "geometry", "columns": {"geometry": {"encoding": "WKB", **column}}}
    return without_arrows_schema(metadata={"geo": geo})


def gathered(*contents):
    return {"tables": {f"{number}.parquet": content for number, content in enumerate(contents)}}


def opened(outcome):
    return gpd.read_parquet(io.BytesIO(max(outcome.output("").rglob("*.parquet")).read_bytes()))


def geo_of(outcome):
    return json.loads(pl.read_parquet_metadata(outcome.output("result/result.parquet").read_bytes())["geo"])


SOURCES = {
    "geopandas": plots(write_covering_bbox=True),
    "geoarrow": plots(geometry_encoding="geoarrow"),
    "metadata": described(crs=UTM.to_json_dict()),
    "native": without_arrows_schema({"crs": UTM.to_json_dict()}),
}
MODE = json.dumps([{"column": "geometry", "function": "mode", "as": "geometry"}])
STEPS = [
    ("base.filter_rows", {"expression": "plot = 2"}),
    ("base.select_columns", {"columns": "geometry"}),
    ("base.mutate", {"expressions": json.dumps([{"name": "n", "expr": "plot * 2"}])}),
    ("base.group_by", {"group_columns": "geometry", "aggregations": '[{"column": "plot", "function": "sum"}]'}),
    ("base.group_by", {"group_columns": "kind", "aggregations": MODE}),
    ("base.pivot", {"direction": "longer", "id_columns": "geometry", "values_from": "plot"}),
    ("base.join", {"on": "plot", "how": "outer"}),
    ("base.reduce_join", {"on": "plot", "how": "inner"}),
    ("base.reduce_stack", {}),
    ("table.split", {"by": "plot"}),
    ("table.expect", {"unique": "geometry", "filled": "geometry", "condition": "plot > 0"}),
]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(("block", "args"), STEPS)
def test_geopandas_opens_a_blocks_result_in_its_crs(run, source, block, args):
    file, other = {"z.parquet": SOURCES[source]}, "plot,height\n2,30\n"
    inputs = {"table": file}
    if block == "base.join":
        inputs = {"left": other, "right": file}
    elif block.startswith("base.reduce"):
        inputs = {"tables": {"a.csv": other} | file}
    outcome = run(block, inputs, **args)
    result = opened(outcome)
    assert (result.crs, outcome.warnings) == (UTM, [])
    assert POINTS[1] in result.geometry.to_list()


@pytest.mark.parametrize("source", SOURCES)
def test_the_crs_lasts_through_a_chain_to_table_write(run, tmp_path, source):
    kept = run("base.filter_rows", {"table": {"a.parquet": SOURCES[source]}}, expression="plot = 2")
    assert (
        run("table.write", {"table": {"a.parquet": kept.output("result/result.parquet")}}, uri="b.parquet").status == 0
    )
    result = gpd.read_parquet(tmp_path / "b.parquet")
    assert (result.crs, result.geometry.to_list()) == (UTM, POINTS[1:])


def test_the_metadata_claims_nothing_that_a_block_could_make_untrue(run):
    table = {"table": {"a.parquet": SOURCES["geopandas"]}}
    column = geo_of(run("base.filter_rows", table, expression="plot = 2"))["columns"]["geometry"]
    assert (column.keys(), column["geometry_types"]) == ({"encoding", "geometry_types", "crs"}, [])
    replaced = run("base.mutate", table, expressions='[{"name": "geometry", "expr": "plot"}]')
    for outcome in (replaced, run("base.select_columns", table, columns="plot")):
        assert "geo" not in pl.read_parquet_metadata(outcome.output("result/result.parquet").read_bytes())


@pytest.mark.parametrize(
    ("content", "crs"),
    [
        (described(), "OGC:CRS84"),
        (described(crs=None), None),
        (without_arrows_schema({"crs": "OGC:CRS84"}), "OGC:CRS84"),
        (without_arrows_schema({}), None),
        (without_arrows_schema({"crs": "EPSG:26919"}), UTM),
        (without_arrows_schema({"crs": "srid:26919"}), UTM),
        (without_arrows_schema({"crs": "srid:102003"}), "ESRI:102003"),
        (without_arrows_schema({"crs": "projjson:key"}, {"key": UTM.to_json_dict()}), UTM),
    ],
    ids=range(8),
)
def test_each_way_to_give_a_crs(run, content, crs):
    result = opened(run("base.select_columns", {"table": {"a.parquet": content}}, columns="plot, geometry"))
    assert (result.crs, result.geometry.to_list()) == (crs, POINTS)


def test_a_geography_keeps_its_edges(run):
    content = without_arrows_schema({"crs": "OGC:CRS84", "edges": "spherical"})
    outcome = run("base.select_columns", {"table": {"a.parquet": content}}, columns="geometry")
    assert geo_of(outcome)["columns"]["geometry"] == {"encoding": "WKB", "geometry_types": [], "edges": "spherical"}


@pytest.mark.parametrize("strict", [False, True])
def test_one_crs_in_two_spellings_is_stacked(run, strict):
    tables = gathered(plots(), without_arrows_schema({"crs": "EPSG:26919"}))
    result = opened(run("base.reduce_stack", tables, strict=strict))
    assert (result.crs, result.geometry.to_list()) == (UTM, POINTS * 2)


@pytest.mark.parametrize(
    ("other", "named"),
    [(plots(4326), "EPSG:4326"), (plots(None), "unknown CRS"), (without_arrows_schema(), "Binary")],
    ids=range(3),
)
def test_two_crss_never_share_a_column(run, other, named):
    sides = {"left": {"a.parquet": plots()}, "right": {"b.parquet": other}}
    for error in (
        run("base.reduce_stack", gathered(plots(), other)).error,
        run("base.join", sides, on="geometry").error,
    ):
        assert ("EPSG:26919" in error, named in error, "CAST" in error) == (True, True, False)
    joined = {"table": {"a.parquet": run("base.join", sides, on="plot").output("result/result.parquet")}}
    merged = json.dumps([{"name": "either", "expr": "COALESCE(geometry, geometry_right)"}])
    assert run("base.mutate", joined, expressions=merged).status == 1
    assert (
        run("base.pivot", joined, direction="longer", id_columns="plot", values_from="geometry, geometry_right").status
        == 1
    )


def test_a_join_keeps_the_crs_of_each_side(run):
    result = opened(run("base.join", {"left": {"a.parquet": plots()}, "right": {"b.parquet": plots(4326)}}, on="plot"))
    assert (result.geometry.name, result.crs, result["geometry_right"].crs) == ("geometry", UTM, "EPSG:4326")


@pytest.mark.parametrize("function", ["sum", "mean", "median", "std"])
def test_arithmetic_on_geometries_is_refused(run, function):
    summary = json.dumps([{"column": "geometry", "function": function}])
    outcome = run("base.group_by", {"table": {"a.parquet": plots()}}, group_columns="kind", aggregations=summary)
    assert f'the {function} of "geometry"' in outcome.error
