import pytest


def contents(outcome):
    return [(item["key"], (outcome.folder / item["path"]).read_text(encoding="utf-8")) for item in outcome.items]


def test_map_files_points_at_its_inputs_in_byte_order(run):
    outcome = run("base.map_files", {"source": {"no.csv": "1", "a.tar.gz": "2", "Z": "3", "010.csv": "4", ".env": "5"}})
    assert contents(outcome) == [(".env", "5"), ("010", "4"), ("Z", "3"), ("a.tar", "2"), ("no", "1")]
    assert outcome.items[0]["path"] == "./inputs/source/.env"


def test_map_files_names_sidecars_that_it_parts_from_their_files(run):
    files = dict.fromkeys(["a.shp", "a.dbf", "b.tif", "b.tif.aux.xml", "c.xml", "c.dbf"], "")
    assert 'their own: "a.dbf", "b.tif.aux.xml";' in run("base.map_files", {"source": files}).warnings[0]


def test_map_list(run):
    assert contents(run("base.map_list", values='["ME", 3, 1.0, true, null, "ME", "é\\n😀"]')) == [
        ("ME", '{"value":"ME"}'),
        ("3", '{"value":3}'),
        ("1.0", '{"value":1.0}'),
        ("true", '{"value":true}'),
        ("null", '{"value":null}'),
        ("ME", '{"value":"ME"}'),
        ("é\n😀", '{"value":"é\\n😀"}'),
    ]


@pytest.mark.parametrize("values", ["[1, [2]]", "[1, {}]", "[1, NaN]"])
def test_map_list_takes_only_scalars(run, values):
    assert "entry 2 of `values`" in run("base.map_list", values=values).error


@pytest.mark.parametrize(
    ("start", "end", "step", "keys"),
    [
        (1, 4, None, ["1", "2", "3"]),
        (2.0, -3, "-2", ["2", "0", "-2"]),
        (0, 0.4, 0.1, ["0.0", "0.1", "0.2", "0.3"]),
        (1, 2.5, 1, ["1.0", "2.0"]),
        (0, 2.1, 0.7, ["0.0", "0.7", "1.4"]),
    ],
)
def test_map_range(run, start, end, step, keys):
    outcome = run("base.map_range", start=start, end=end, step=step)
    assert contents(outcome) == [(key, f'{{"value":{key}}}') for key in keys]


@pytest.mark.parametrize(("count", "last"), [(1, "00"), (99, "98"), (100, "099")])
def test_item_files_are_padded_to_the_digits_of_the_count(run, count, last):
    assert run("base.map_range", start=0, end=count).items[-1]["path"] == f"outputs/manifest/items/{last}.json"


@pytest.mark.parametrize(
    ("end", "step", "message"),
    [
        (1, 0, "not be 0"),
        (0, 1, "equals"),
        (1, -1, "leads away"),
        (1_000_001, 1, "1,000,000"),
        (float("inf"), 1, "finite"),
    ],
)
def test_a_bad_range(run, end, step, message):
    assert message in run("base.map_range", start=0, end=end, step=step).error


def test_empty_fan_outs(run):
    assert run("base.map_files", {"source": {}}).items == []
    assert run("base.map_list", values=[]).items == []
    assert run("base.reduce_collection", {"items": {}}).files("result") == {}


def test_reduce_collection_makes_real_copies_and_says_what_it_skipped(run, tmp_path):
    (tmp_path / "a").write_text("a")
    outcome = run("base.reduce_collection", {"items": {"001.txt": tmp_path / "a", "002": tmp_path}})
    assert outcome.files("result") == {"001.txt": b"a"}
    assert not outcome.output("result/001.txt").samefile(tmp_path / "a")
    assert outcome.warnings == ['the input `items` takes only files, so these were left out: "002"']
