"""Offsets in a scalar's text lead to its characters in the file, in every style."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from spade_lsp.syntax.document import parse
from spade_lsp.syntax.nodes import fields_of, value_at
from spade_lsp.syntax.scalar_text import ScalarText
from spade_lsp.syntax.source import Edit, Source, apply_edits

PIECES = st.lists(st.sampled_from([*"ab'\"\\#:,[{é😀", " ", " ", "  ", "\n", "\t", "\xa0", "word "]), max_size=15).map(
    "".join
)


def scalar_in(text, in_flow=False):
    source = Source(text)
    return ScalarText(value_at(fields_of(parse(source).root), "key"), source, in_flow)


@given(
    PIECES,
    PIECES,
    PIECES.filter(lambda text: text.strip() == text != ""),
    st.sampled_from([None, "'", '"', "|", ">"]),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_word_is_found_and_can_be_replaced_by_any_text(before, after, new, style, in_flow, unicode, line_end):
    options = {"default_style": style, "default_flow_style": in_flow, "allow_unicode": unicode, "line_break": line_end}
    text = yaml.safe_dump({"key": f"{before}NAME{after}"}, width=12, **options)
    scalar, start = scalar_in(text, in_flow), len(before)
    span = scalar.span(start, start + 4)
    assert text[span.start : span.end] == "NAME" or "\\" in text[span.start : span.end]
    changed = apply_edits(text, scalar.edits([Edit(start, start + 4, new)]))
    assert value_at(fields_of(parse(Source(changed)).root), "key").value == f"{before}{new}{after}"


@pytest.mark.parametrize(
    ("written", "new", "expected"),
    [
        ("NAME > 1", "age", "age > 1"),
        ("NAME > 1", '"a b"', """'"a b" > 1'"""),
        ("NAME = 'x'", '"a b"', """'"a b" = ''x'''"""),
        ("1 < NAME", '"a b"', '1 < "a b"'),
        ("NAME", "2024", "'2024'"),
        ("'x = NAME'", "'y'", "'x = ''y'''"),
        ('"\\u00e9 \\\n  NAME"', '"a b"', '"\\u00e9 \\\n  \\"a b\\""'),
        (">- # NAME\n  a\n  NAME", "'y'", ">- # NAME\n  a\n  'y'"),
        ("&anchor !!str NAME", "age", "&anchor !!str age"),
        ("'NAME'", "\t", '"\\t"'),
    ],
)
def test_a_scalar_keeps_its_style_if_it_can(written, new, expected):
    text = f"key: {written}\n"
    start = yaml.safe_load(text)["key"].index("NAME")
    assert apply_edits(text, scalar_in(text).edits([Edit(start, start + 4, new)])) == f"key: {expected}\n"
