"""Our Markdown as plain text, with users' text as they wrote it."""

from hypothesis import given
from hypothesis import strategies as st

from spade_lsp.ide.describing import fenced, literal, paragraphs, plain
from spade_lsp.ide.plain_text import plain_text

PIECES = [*"\\`*_[]()<>&|~#$-+=!:. 1é", "&amp;", "<b>", "http://a.b", "```", "word"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join)


def test_each_construct_that_we_write():
    markdown = paragraphs(
        "**`@a`** · `data.read`",
        "**Args**\n- `uri` (string): a\\_b\n- `format`",
        "---",
        "`file`: [t\\_1.csv](<file:///a%20b/t_1.csv>)",
        fenced("  n  s\n  1  a|b"),
    )
    assert plain_text(markdown).split("\n\n") == [
        "@a · data.read",
        "Args",
        "- uri (string): a_b\n- format",
        "─" * 20,
        "file: t_1.csv (file:///a%20b/t_1.csv)",
        "  n  s\n  1  a|b",
    ]


@given(TEXTS.filter(str.strip))
def test_users_text_is_unchanged(text):
    assert plain_text(plain(text)) == " ".join(text.split())
    assert plain_text(fenced(text)) == text
    assert plain_text(f"**{literal(text)}**") == (text if text == text.strip() else f'"{text}"')


def test_a_blank_value_shows():
    assert plain_text(f"{literal('')}, {literal(' ')}") == '"", " "'
