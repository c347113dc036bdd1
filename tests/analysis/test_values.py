"""Args, suppression and fix-all."""

import pytest

from tests.sources import analyze, block, check_fix, faults, fixed, fixes, pipeline

SOURCE = block("a", "t.src_file")


def convert(delimiter='","', has_header="true"):
    return pipeline(
        SOURCE + block("b", "base.csv_to_parquet", '["@a"]', f"{{delimiter: {delimiter}, has_header: {has_header}}}")
    )


def limit(value):
    return pipeline(block("a", "t.src_many", args=f"{{limit: {value}}}"))


@pytest.mark.parametrize("written", ["01003", "1.10", "2024-01-02", "0x1F", "1e3", "08"])
def test_text_that_spade_would_change_is_quoted(written):
    assert faults(convert(written)) == [("misread-value", written)]
    assert fixed(convert(written)) == convert(f'"{written}"')


@pytest.mark.parametrize("written", ["no", "on", "2024-13-45", "1.2.3", '"01003"', "!!str 010", '"${x}"'])
def test_text_that_spade_keeps_is_left_alone(written):
    assert faults(convert(written)) == []


@pytest.mark.parametrize(("written", "meant"), [('"false"', "false"), ("no", "false"), ("Yes", "true"), ("1", "true")])
def test_a_boolean_is_converted(written, meant):
    assert faults(convert(has_header=written)) == [("arg-type", written)]
    assert fixed(convert(has_header=written)) == convert(has_header=meant)


def test_numbers():
    assert [faults(limit(each)) for each in ("3", "1.10", "1e3", "007", '"${n}"')] == [[]] * 5
    assert fixed(limit('"14"')) == limit(14)
    assert (faults(limit("many")), fixes(limit("many"), "arg-type")) == ([("arg-type", "many")], {})
    assert faults(limit("null")) == [("arg-type", "limit")]


def test_an_octal_number_has_a_fix_that_is_not_automatic():
    check_fix("misread-value", limit("010"), limit("10"))
    assert fixed(limit("010")) == limit("010")


def test_a_list_for_text_can_become_json():
    before = pipeline(block("m", "base.map_list", args="{values: [ME, 2]}"))
    check_fix("arg-type", before, before.replace("[ME, 2]", r'"[\"ME\", 2]"'))


def test_missing_args_are_filled_in_automatically_only_from_defaults():
    start = '- id: "@a"\n  name: data.read\n'
    assert fixed(pipeline(start + "  args:\n    uri: /a\n")) == pipeline(
        start + '  args:\n    uri: /a\n    format: ""\n'
    )
    assert fixed(pipeline(start)) == pipeline(start)
    check_fix("missing-arg", pipeline(start), pipeline(start + '  args:\n    uri: ""\n    format: ""\n'))


@pytest.mark.parametrize("rest", ["args: {zooom: 3}", "params: {zoom: 3}"])
def test_a_default_does_not_bury_a_value_that_is_written_under_a_wrong_name(rest):
    text = pipeline(f'{SOURCE}- id: "@t"\n  name: geo.tiles\n  inputs: ["@a"]\n  {rest}\n')
    assert "missing-arg" in dict(faults(text))
    assert fixed(text) == text


def test_one_fix_can_uncover_the_next():
    before = pipeline("- id: @a\n  name: t.src_many\n\targs: {limit: '3'}\n- id: @b\n  name: t.reduce\n  inputs: @a\n")
    after = pipeline(
        '- id: "@a"\n  name: t.src_many\n  args: {limit: 3}\n- id: "@b"\n  name: t.reduce\n  inputs: ["@a"]\n'
    )
    assert fixed(before.replace("  \t", "\t")) == after


def test_a_comment_or_a_setting_silences_a_warning_and_never_an_error():
    line = block("a", "geo.image", args="{zoom: 01}").rstrip()
    assert faults(pipeline(f"{line}  # spade: ignore[unknown-arg]\n")) == [("misread-value", "01")]
    assert faults(pipeline(f"{line}  # why  # spade: ignore[unknown-arg, misread-value]\n")) == []
    assert faults(pipeline(f"# spade: ignore[unknown-arg]\n{line}\n"), ignore={"misread-value"}) == [
        ("unknown-arg", "zoom")
    ]
    broken = pipeline(block("a", "geo.nothing").rstrip() + "  # spade: ignore[unknown-block]\n")
    assert faults(broken, ignore={"unknown-block"}) == [("unknown-block", "geo.nothing")]


def test_a_map_straight_into_a_reduce_is_a_hint():
    analysis = analyze(pipeline(block("s", "geo.scenes") + block("m", "geo.mosaic", '["@s"]')))
    assert [(each.code, each.severity) for each in analysis.diagnostics] == [("not-portable", "hint")]


def test_users_text_cannot_break_a_message_into_lines():
    analysis = analyze(pipeline(block("a", '"\\e[2J\\n' + "x" * 500 + '"')))
    assert analysis.diagnostics[0].message.startswith("no block type is named `\\x1b[2J\\nxxx")
    assert "x" * 100 not in analysis.diagnostics[0].message
