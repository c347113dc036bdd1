from pathlib import PurePath

import pytest

from spade_blocks.conventions.file_kinds import kind_of
from tests.sources import block, pipeline
from tests.tools import FIXTURES


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_how_a_file_was_saved_does_not_change_its_kind(bom, newline):
    manifest = (FIXTURES / "collections/geo/blocks/tiles.yaml").read_text()
    for name, text in {"manifest": manifest, "pipeline": pipeline(block("a", "geo.image"))}.items():
        assert kind_of(PurePath("blocks/a.yaml"), bom + text.replace("\n", newline)) == name
