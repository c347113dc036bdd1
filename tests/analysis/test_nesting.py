from tests.sources import analyze, block, faults, fixes, message, pipeline

SCENES = block("scenes", "geo.scenes")
TILES = block("tiles", "geo.tiles", '["@scenes"]', "{zoom: 14}")


def contexts(text):
    assert faults(text) == []
    return {each.label: [map_block.label for map_block in each.context] for each in analyze(text).blocks}


def broadcasts(text):
    blocks = analyze(text).blocks
    return [(each.target.text, user.label) for user in blocks for each in user.references if user.is_broadcast(each)]


def test_a_context_flows_down_to_the_reduce_and_a_model_is_broadcast():
    text = pipeline(
        SCENES
        + block("model", "geo.train")
        + block("smooth", "geo.smooth", '["@scenes"]')
        + block("classify", "geo.classify", '["@smooth", "@model"]')
        + block("mosaic", "geo.mosaic", '["@classify"]')
    )
    inside = ["@scenes"]
    assert contexts(text) == {"@scenes": [], "@model": [], "@smooth": inside, "@classify": inside, "@mosaic": []}
    assert broadcasts(text) == [("@model", "@classify")]


def test_an_inner_map_and_its_reduce_run_inside_the_outer_one():
    pinned = '[{block: "@tiles", output: tile, as: red}, "@whole"]'
    text = pipeline(
        block("report", "geo.mosaic", '["@mosaic"]')
        + SCENES
        + TILES
        + block("whole", "geo.smooth", '["@scenes"]')
        + block("ndvi", "geo.ndvi", pinned)
        + block("mosaic", "geo.mosaic", '["@ndvi"]')
    )
    outer = ["@scenes"]
    assert contexts(text) == {
        "@report": [],
        "@scenes": [],
        "@tiles": outer,
        "@whole": outer,
        "@ndvi": ["@scenes", "@tiles"],
        "@mosaic": outer,
    }
    assert broadcasts(text) == [("@whole", "@ndvi")]


def test_sibling_maps_may_meet_once_one_is_closed():
    def conflict(second):
        return block("ndvi", "geo.ndvi", f'[{{block: "@scenes", output: scene, as: red}}, "{second}"]')

    start = SCENES + block("other", "geo.scenes") + block("closed", "geo.mosaic", '["@other"]')
    end = block("all", "geo.mosaic", '["@ndvi"]')
    assert contexts(pipeline(start + conflict("@closed") + end))["@ndvi"] == ["@scenes"]
    assert faults(pipeline(start + conflict("@other") + end)) == [("sibling-contexts", '"@other"')]


def test_four_maps_may_nest_and_five_may_not():
    def nested(depth):
        maps = [block(f"m{n}", "geo.tiles", f'["@m{n - 1}"]', "{zoom: 1}") for n in range(2, depth + 1)]
        reduces = [block(f"r{n}", "geo.mosaic", f'["@r{n - 1}"]') for n in range(1, depth + 1)]
        return pipeline(
            "".join([block("m1", "geo.scenes"), *maps, block("r0", "geo.smooth", f'["@m{depth}"]'), *reduces])
        )

    assert contexts(nested(4))["@r0"] == ["@m1", "@m2", "@m3", "@m4"]
    assert faults(nested(5)) == [("nesting-too-deep", '"@r0"')]


def test_each_open_map_needs_a_reduce_and_the_fix_appends_one():
    text = pipeline(SCENES + TILES + block("smooth", "geo.smooth", '["@tiles"]'))
    assert faults(text) == [("unclosed-map", '"@scenes"'), ("unclosed-map", '"@tiles"')]
    text = pipeline(SCENES + block("smooth", "geo.smooth", '["@scenes"]'))
    title, result = next(iter(fixes(text, "unclosed-map").items()))
    assert (title, faults(result)) == ("Append `geo.mosaic` after `@smooth`", [])


def test_a_typo_inside_a_map_does_not_make_it_unclosed():
    text = pipeline(SCENES + block("smooth", "geo.smooth", '["@scnes"]') + block("all", "geo.mosaic", '["@smooth"]'))
    assert faults(text) == [("unknown-reference", '"@scnes"')]


def test_a_cycle_is_spelled_out_once_at_the_reference_that_points_down():
    ring = [block(name, "geo.smooth", f'["@{source}"]') for name, source in ("ac", "ba", "cb", "dc")]
    text = pipeline("".join(ring))
    assert faults(text) == [("cycle", '"@c"')]
    assert message(text, "cycle").endswith("`@a` → `@c` → `@b` → `@a`")
