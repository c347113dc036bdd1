import re

import pytest
import yaml

from spade_lsp.analysis.analyzer import analyze_manifest
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.ide.completion import MAX_ITEMS, complete
from spade_lsp.syntax.source import Source
from tests.sources import HEADER, TWO_TABLES, at_cursor, block, faults, join_of, pipeline, wiring

FOLDERS = {"": [".git/", "data/", "notes.txt"], "data/": ["a, b.csv", "plots.csv"]}
FOLDERS |= {"my data/": ["2024 (raw)/", "plot list.csv"]}


def items(text):
    return complete(*at_cursor(text), lambda folder: FOLDERS.get(folder, []))[0]


def labels(text, kind=None):
    return [item.label for item in items(text) if kind in (None, item.kind)]


def accept(text, label, as_snippet=False):
    item = next(item for item in items(text) if item.label == label)
    text, inserted = text.replace("$0", ""), item.text
    if as_snippet:
        # An editor fills in the blanks, and indents later lines like the cursor's.
        margin = re.match(" *", text[: item.start].rpartition("\n")[2])[0]
        inserted = re.sub(r"\$\{\d+:?([^}]*)\}", r"\1", item.snippet).replace("\n", "\n" + margin)
    return text[: item.start] + inserted + text[item.end :]


def smooth(inputs):
    return pipeline(
        f'{block("raw", "geo.image")}- id: "@s"\n  name: geo.smooth\n  inputs:{inputs}\n{block("z", "geo.image")}'
    )


@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("\n    - $0", '\n    - "@raw"'),
        ("\n    -$0", '\n    - "@raw"'),
        ("\n    $0", '\n    - "@raw"'),
        ("\n    - @$0", '\n    - "@raw"'),
        ('\n    - "@ra$0"', '\n    - "@raw"'),
        ('\n    - "@r$0ubbish"  # note', '\n    - "@raw"  # note'),
        ('\n    - "@ra$0', '\n    - "@raw"'),
        ("\n    - '@$0'", "\n    - '@raw'"),
        (' ["@z", $0]', ' ["@z", "@raw"]'),
        (' ["@r$0, "@z"]', ' ["@raw", "@z"]'),
        (" [$0", ' ["@raw"'),
        (' "@$0"', ' ["@raw"]'),
        (" @r$0", ' ["@raw"]'),
        ("\n    - block: $0", '\n    - block: "@raw"'),
        ("\n    - {block: @r$0, output: image}", '\n    - {block: "@raw", output: image}'),
    ],
)
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "bom-crlf"])
def test_an_id_gets_exactly_one_pair_of_quotes(typed, result, save):
    assert accept(save(smooth(typed)), "@raw") == save(smooth(result))


def test_no_id_is_offered_that_would_make_a_cycle():
    text = smooth("\n    - $0") + "  " + block("t", "geo.smooth", '["@s"]') + "  " + block("u", "geo.smooth", '["@t"]')
    assert labels(text, "id") == ["@raw", "@z"]


def test_ids_that_fit_come_first():
    text = pipeline(block("a", "geo.image") + block("m", "geo.train") + block("s", "geo.smooth", "[$0]"))
    assert labels(text, "id") == ["@a", "@m"]


def test_outputs_are_those_of_the_referenced_block():
    assert labels(pipeline(block("b", "geo.bands") + '- inputs:\n    - block: "@b"\n      output: $0')) == [
        "red",
        "nir",
    ]


def test_as_offers_the_inputs_that_are_free_and_fit():
    half_typed = '- block: "@plots"\n  output: file\n  as: $0'
    assert labels(join_of(half_typed)) == ["left", "right"]
    assert labels(join_of(half_typed + '\n- {block: "@counties", output: file, as: left}')) == ["right"]
    assert labels(join_of(half_typed.replace("$0", "le$0ft") + '\n- "@counties"')) == ["left", "right"]
    text = pipeline(block("m", "geo.train") + block("c", "geo.classify", '[{block: "@m", output: model, as: $0}]'))
    assert labels(text) == ["model"]


def test_a_whole_explicit_reference():
    result = accept(join_of('- $0\n- "@counties"'), "@plots.file as left")
    assert result == join_of('- block: "@plots"\n  output: file\n  as: left\n- "@counties"')


@pytest.mark.parametrize("rest", ["", "\n", "\n\n  " + block("z", "geo.image")])
@pytest.mark.parametrize(
    ("column", "wanted"), [(0, "description"), (2, "base.join"), (4, "args"), (6, "@raw")], ids=str
)
def test_on_a_blank_line_the_column_decides(column, wanted, rest):
    text = pipeline(block("raw", "geo.image") + '- id: "@s"\n  name: geo.ndvi\n  inputs:\n    - "@raw"\n')
    offered = labels(f"{text}{' ' * column}$0{rest}")
    assert {"description", "base.join", "args", "@raw"} & set(offered) == {wanted}


LAYOUTS = {
    "two": '  - id: "@a"\n    name: data.read\n    args:\n      uri: /a\n      format: CSV\n  - $0',
    "four": '    - id: "@a"\n      name: data.read\n      args:\n          uri: /a\n          format: CSV\n    - $0',
    "wide dash": '    -   id: "@a"\n        name: t.src_many\n        args:\n            limit: 1\n    -   $0',
    "flush": '- id: "@a"\n  name: data.read\n  args:\n    uri: /a\n    format: CSV\n- $0',
    "no dash yet": '  - {id: "@a", name: t.src_file}\n  $0',
    "first": "  - $0",
    "flow": '  [{id: "@a", name: t.src_file}, $0]',
    "at the name": '  - id: "@a"\n    name: t.src_file\n  - id: "@join"\n    name: base.j$0',
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rest", ["", "   \n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("as_snippet", [False, True])
def test_the_join_snippet_fits_any_layout(layout, rest, newline, as_snippet):
    result = accept((HEADER + LAYOUTS[layout] + rest).replace("\n", newline), "base.join", as_snippet)
    entry = yaml.load(result, yaml.BaseLoader)["blocks"][-1]
    assert (entry["id"], entry["name"], entry["args"]) == ("@join", "base.join", {"on": "", "how": "inner"})
    assert [each["as"] for each in entry["inputs"]] == ["left", "right"]
    assert result.count("\n") == result.count(newline)


def test_a_snippet_is_wired_to_the_blocks_above():
    assert faults(accept(pipeline(TWO_TABLES + "- $0"), "base.join")) == []
    assert faults(accept(pipeline(block("a", "geo.image") + "- $0"), "geo.smooth")) == []


CSV, TIFF = (f'{{uri: /a.{extension}, format: ""}}' for extension in ("csv", "tif"))
TWO_FILES = block("a", "data.read", args=CSV) + block("b", "data.read", args=CSV)


@pytest.mark.parametrize(
    ("blocks", "label", "wanted"),
    [
        (TWO_FILES, "base.join", {"left": "@a.file", "right": "@b.file"}),
        (TWO_FILES + block("c", "table.read", '["@b"]'), "base.join", {"left": "@a.file", "right": "@c.result"}),
        (TWO_FILES + block("c", "data.write", '["@b"]'), "base.filter_rows", {"table": "@a.file"}),
        (TWO_FILES + block("c", "table.read", '["@b"]'), "base.csv_to_parquet", {"table": "@a.file"}),
        (TWO_FILES + block("c", "data.read", args=TIFF), "base.filter_rows", {"table": "@b.file"}),
        (block("c", "data.read", args=TIFF) + TWO_FILES, "geo.smooth", {"image": "@c.file"}),
        (block("c", "data.read_collection") + TWO_FILES, "base.map_files", {"source": "@c.files"}),
        (block("m", "table.split") + TWO_FILES, "base.reduce_stack", {"tables": "@m.manifest"}),
        # It needs converting, and is told so. To take the raw file would leave out a step in silence.
        (
            block("a", "data.read", args=CSV) + block("c", "table.read", '["@a"]'),
            "geo.interpolate",
            {"points": "@c.result"},
        ),
    ],
)
def test_a_snippet_prefers_a_source_that_fits_and_is_unused(blocks, label, wanted):
    assert wiring(accept(pipeline(blocks + "- $0"), label))["@" + label.partition(".")[2]] == wanted


@pytest.mark.parametrize(
    ("quote", "label", "blank"),
    [('"', "base.map_list", "values: '${2}'"), ("'", "base.filter_rows", 'expression: "${3}"')],
)
def test_a_blank_has_the_quotes_that_its_syntax_does_not_use(quote, label, blank):
    text = pipeline(block("a", "t.src_file").replace('"', quote) + "- $0")
    assert next(item.snippet for item in items(text) if item.label == label).endswith(blank)


def test_a_new_id_is_offered_only_what_begins_like_it():
    def offered(typed):
        return labels(
            pipeline(f'- id: "@{typed}$0"\n  name: base.parquet_to_csv\n' + block("z", "t.one", '["@my_csv"]'))
        )

    assert [offered(typed) for typed in ("", "my", "csv")] == [["@my_csv", "@parquet_to_csv"], ["@my_csv"], []]


def test_types_are_ranked_by_what_fits_the_previous_block():
    ranked = labels(pipeline(block("a", "geo.image") + "- $0"), "type")
    assert ranked.index("geo.smooth") < ranked.index("data.write") < ranked.index("base.filter_rows")
    assert labels(pipeline("- $0"))[0] == "data.read"
    assert next(each for each in labels(pipeline(TWO_FILES + "- $0")) if each.endswith(".read")) == "data.read"


def test_keys_that_are_written_are_not_offered_again():
    assert labels(pipeline('- id: "@a"\n  $0\n  name: geo.image\n')) == [
        "inputs",
        "args",
        "version",
        "secrets",
        "outputs",
    ]
    assert labels(join_of('- block: "@plots"\n  $0')) == ["output", "as"]
    assert accept(pipeline('- id: "@a"\n  inp$0'), "inputs") == pipeline('- id: "@a"\n  inputs:\n    - ').rstrip() + " "
    assert accept(pipeline('- id: "@a"\n  nme$0: x\n'), "name") == pipeline('- id: "@a"\n  name: x\n')


def test_args_and_their_values():
    start = '- id: "@j"\n  name: base.join\n  args:\n    on: fips\n'
    assert labels(pipeline(start + "    $0")) == ["how"]
    assert labels(pipeline(start + "    how: $0")) == ["inner", "left", "right", "outer", "full"]
    text = pipeline(block("c", "base.csv_to_parquet", args='{has_header: "$0"}'))
    assert accept(text, "false") == text.replace('"$0"', "false")


@pytest.mark.parametrize("typed", ["args: $0", "args:$0", "args: h$0"])
@pytest.mark.parametrize("as_snippet", [False, True])
def test_a_bare_args_opens_a_mapping(typed, as_snippet):
    start, rest = '- id: "@j"\n  name: base.join\n  ', "\n" + block("z", "geo.image")
    text = pipeline(start + typed + rest)
    assert labels(text) == ["on, how", "on", "how"]
    assert accept(text, "how", as_snippet) == pipeline(f"{start}args:\n    how: inner{rest}")
    assert accept(text, "on, how", as_snippet) == pipeline(f'{start}args:\n    on: ""\n    how: inner{rest}')


def test_a_bare_args_in_flow_style_and_above_its_args():
    assert accept(pipeline(block("j", "base.join", args="$0")), "how") == pipeline(
        block("j", "base.join", args="{how: inner}")
    )
    assert labels(pipeline('- id: "@j"\n  name: base.join\n  args: $0\n    how: left\n')) == []


def read(uri, block_type="data.read"):
    return pipeline(f'- id: "@a"\n  name: {block_type}\n  args:\n    uri: {uri}\n')


@pytest.mark.parametrize(
    ("typed", "label", "result"),
    [
        ("my data/$0", "plot list.csv", "my data/plot list.csv"),
        ("my data/plot l$0  # note", "plot list.csv", "my data/plot list.csv  # note"),
        ("my data/pl$0an list.csv", "plot list.csv", "my data/plot list.csv"),
        ("data/a, $0", "a, b.csv", '"data/a, b.csv"'),
    ],
)
def test_a_path_with_spaces_needs_no_quotes(typed, label, result):
    assert accept(read(typed), label) == read(result)


def test_a_path_with_spaces_in_flow_style():
    before, after = (
        pipeline(block("a", "data.read", args=f"{{uri: my data/{name}, format: CSV}}"))
        for name in ("p$0", "plot list.csv")
    )
    assert accept(before, "plot list.csv") == after


def test_the_cursor_stays_inside_the_quotes_that_a_folder_needs():
    assert items(read("my data/2$0"))[0].snippet == '"my data/2024 (raw)/$0"'


@pytest.mark.parametrize("block_type", ["data.write", "table.write", "data.write_collection", "data.read_collection"])
def test_only_folders_are_offered_where_no_existing_file_belongs(block_type):
    assert labels(read('"my data/$0"', block_type)) == ["2024 (raw)/"]


def test_local_paths():
    assert labels(read("$0")) == ["data/", "notes.txt"]
    assert accept(read("data/pl$0"), "plots.csv") == read("data/plots.csv")
    assert accept(read("data/$0"), "a, b.csv") == read('"data/a, b.csv"')
    assert labels(read("s3://bucket/$0")) == []


def test_an_empty_file_offers_a_skeleton():
    text = accept("$0", "pipeline", as_snippet=True)
    assert yaml.safe_load(text)["blocks"][0]["name"] == "table.read"
    assert faults(text.replace('uri: ""', "uri: trees.csv")) == []


def test_the_skeleton_of_a_manifest_declares_its_formats():
    analysis = analyze_manifest(BlockType(Source("", "x/blocks/y.yaml"), "workspace"), None)
    manifest = yaml.safe_load(complete(analysis, 0, list)[0][0].text)
    assert manifest["inputs"]["source"] == manifest["outputs"]["result"] == {"type": "file", "format": "CSV"}


@pytest.mark.parametrize(
    "text", ["- id: x  # $0", "- description: some wo$0", '- id: "@a"$0', "- args: |\n    $0\n    x"]
)
def test_nothing_is_offered_in_comments_and_prose(text):
    assert labels(pipeline(block("a", "geo.image") + text)) == []


def test_every_item_has_documentation():
    offered = [item for text in (pipeline("- $0"), join_of("- $0"), "$0") for item in items(text)]
    assert [item.label for item in offered if not item.documentation] == []


def test_a_long_list_is_narrowed_by_what_is_typed():
    many = "".join(block(f"b{number}", "geo.image") for number in range(300))
    offered, has_more = complete(*at_cursor(pipeline(many + block("s", "geo.smooth", '["@$0"]'))), list)
    assert (len(offered), has_more) == (MAX_ITEMS, True)
    assert labels(pipeline(many + block("s", "geo.smooth", '["@b7$0"]')))[0] == "@b7"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("id: a.b\nkind: $0", ["standard", "map", "reduce"]),
        ("outputs:\n  x:\n    type: $0", ["file", "directory", "collection", "json", "expansion"]),
        ("outputs:\n  x:\n    type: file\n    $0", ["format", "item_type", "description"]),
        (
            "id: a.b\nversion: '1'\nkind: map\nnetwork: no\ndescription: x\n$0",
            ["env", "entrypoint", "inputs", "outputs"],
        ),
    ],
)
def test_manifests(text, wanted):
    analysis = analyze_manifest(BlockType(Source(text.replace("$0", "")), "workspace"))
    assert [item.label for item in complete(analysis, text.index("$0"), list)[0]] == wanted


def test_a_fresh_id_differs_from_the_others_by_more_than_case():
    first = block("Image", "geo.image")
    assert "@image_2" in accept(pipeline(first + "- $0\n"), "geo.image", as_snippet=True)
    assert labels(pipeline(first + "- id: $0\n  name: geo.image\n"), "id") == ["@image_2"]
