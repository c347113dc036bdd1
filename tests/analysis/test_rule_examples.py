import pytest

from spade_lsp.analysis.rules.index import RULES
from tests.rules_page import PAGE, example_of, page


@pytest.mark.parametrize("code", RULES)
def test_each_example_has_its_own_fault_and_no_other(code):
    assert [each.code for each in example_of(code).analysis.diagnostics] == [code]


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "run `make docs`"
