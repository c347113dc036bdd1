from hypothesis import given
from hypothesis import strategies as st

from spade_lsp.syntax.differences import edits_between
from spade_lsp.syntax.source import Edit, Source, apply_edits

texts = st.text("ab\r\n\u2028", max_size=12)


@given(texts, texts, texts, texts)
def test_an_edited_line_table_equals_a_fresh_one(before, old, new, after):
    edited = Source(before + old + after).edited(Edit(len(before), len(before + old), new))
    assert (edited.text, edited.line_starts) == (before + new + after, Source(before + new + after).line_starts)


@given(texts, texts)
def test_differences_give_the_new_text_and_never_split_a_crlf(old, new):
    edits = edits_between(Source(old), new)
    assert apply_edits(old, edits) == new
    assert all(old[bound - 1 : bound + 1] != "\r\n" for edit in edits for bound in edit[:2])
