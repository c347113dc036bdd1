"""The manual says what the runner does."""

import re
import typing

from spade_runner import events, limits
from spade_runner.state import layout
from tests.tools import ROOT, missing, spade_lsp

RUNNING = (ROOT / "docs/running.md").read_text()


def test_the_first_block_works_as_written(tmp_path):
    page = (ROOT / "docs/writing-a-block.md").read_text()
    for name, text in re.findall(r"(?ms)^`([^`\n]+)`\n\n```\w+\n(.*?)^```", page):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "poem.txt").write_text("a murmuration of starlings")
    process = spade_lsp("run", "poem.spade.yaml", cwd=tmp_path)
    if "Failed to fetch" in process.stderr:
        missing("a package index")
    assert process.returncode == 0, process.stderr
    assert "warning" not in process.stderr
    assert (tmp_path / "results/poem/longest/words/longest.txt").read_text() == "murmuration\nstarlings"


def test_every_field_of_every_event_is_listed():
    for kind in typing.get_args(events.Event):
        fields = dict(kind.model_fields)
        [row] = re.findall(rf"(?m)^\| `{fields.pop('event').default}` \|.*", RUNNING)
        assert [name for name in fields if f"`{name}`" not in row] == []


def test_the_limits_and_the_state_format_are_current():
    stated = [f"{limits.ITEMS_PER_EXPANSION:,}", f"{limits.EXPANSION_BYTES // 2**20} MiB"]
    stated += [f"{limits.EXPANSION_DEPTH} levels", f"{limits.INVOCATIONS_PER_RUN:,}"]
    assert [figure for figure in stated if f"| {figure} |" not in RUNNING] == []
    assert f"`v{layout.FORMAT}` is the version" in RUNNING


def test_the_pipeline_with_placeholders_works_as_written(tmp_path):
    pipeline = re.findall(r"(?ms)^```yaml\n(.*?)^```", (ROOT / "docs/placeholders.md").read_text())[0]
    (tmp_path / "by-year.spade.yaml").write_text(pipeline)
    (tmp_path / "trees.csv").write_text("year,height\n2023,25\n2023,35\n2024,40\n")
    process = spade_lsp("run", "by-year.spade.yaml", "--param", "least=30", cwd=tmp_path)
    assert (process.returncode, "results/by-year@least=30" in process.stdout) == (0, True)
    assert (tmp_path / "tall/2023.csv").read_text() == "year,height\n2023,35\n"
