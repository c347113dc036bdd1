"""The manual says what the runner does."""

import re
import textwrap
import typing
from datetime import date

import polars as pl

from spade_runner import events, limits
from spade_runner.state import layout
from tests.tools import ROOT, missing, spade_lsp

RUNNING = (ROOT / "docs/running.md").read_text()


def examples_of(page, heading="", language="yaml"):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text[text.index(heading) :])


def run_pasted(folder, content, block, args):
    """Pastes the args into a block that takes a file with this content, and gives its result."""
    (folder / "a.csv").write_text(content)
    (folder / "p.spade.yaml").write_text(
        'name: p\nversion: "1.0"\nblocks:\n  - {id: "@a", name: data.read, args: {uri: a.csv, format: CSV}}\n'
        f'  - id: "@b"\n    name: {block}\n    inputs: ["@a"]\n    args:\n{textwrap.indent(args, " " * 6)}'
    )
    process = spade_lsp("run", "p.spade.yaml", cwd=folder)
    assert process.returncode == 0, process.stderr
    return pl.read_parquet(folder / "results/p/b/result/result.parquet")


def test_the_recipes_work_when_pasted(tmp_path):
    folded, quoted, *_ = examples_of("bundled-blocks.md", "### Recipes")
    content = 'stems,cover,price,day,serial\nNA,"1,5","$1,200",1/31/2024,45322\n'
    assert run_pasted(tmp_path, content, "base.mutate", folded).row(0) == (None, 1.5, 1200, *[date(2024, 1, 31)] * 2)
    assert run_pasted(tmp_path, "stems\nNA\n3\n", "base.mutate", quoted).rows() == [(None,), (3,)]


def test_the_examples_of_delimited_text_read_as_stated(tmp_path):
    [untidy], [types] = examples_of("reading-text.md", language="text"), examples_of("reading-text.md")
    assert run_pasted(tmp_path, untidy, "table.read", "{}").rows() == [
        ("01003", date(2024, 1, 31), 1234.5, None),
        ("23001", date(2024, 2, 14), 12.25, 860),
    ]
    assert run_pasted(tmp_path, "zip,day\n90210,01/02/2024\n", "table.read", types).rows() == [
        ("90210", date(2024, 2, 1))
    ]


def test_the_pipeline_of_the_readme_works_as_written_and_a_saved_file_is_named(tmp_path):
    [text] = re.findall(r"(?ms)^```yaml\n(.*?)^```", (ROOT / "README.md").read_text())
    save = '  - {id: "@save", name: table.write, inputs: ["@tall"], args: {uri: tall.csv}}\n'
    (tmp_path / "p.spade.yaml").write_text(text + save)
    (tmp_path / "trees.csv").write_text("height\n9\n31\n")
    process = spade_lsp("run", "p.spade.yaml", cwd=tmp_path)
    assert (process.stderr, (tmp_path / "tall.csv").read_text()) == ("", "height\n31\n")
    assert "  saved tall.csv" in process.stdout.splitlines()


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
    stated += [f"{limits.EXPANSION_DEPTH} levels", f"{limits.OUTPUT_DEPTH} levels", f"{limits.INVOCATIONS_PER_RUN:,}"]
    assert [figure for figure in stated if f"| {figure} |" not in RUNNING] == []
    assert f"`v{layout.FORMAT}` is the version" in RUNNING


def test_the_pipeline_with_placeholders_works_as_written(tmp_path):
    pipeline = examples_of("placeholders.md")[0]
    (tmp_path / "by-year.spade.yaml").write_text(pipeline)
    (tmp_path / "trees.csv").write_text("year,height\n2023,25\n2023,35\n2024,40\n")
    process = spade_lsp("run", "by-year.spade.yaml", "--param", "least=30", cwd=tmp_path)
    assert (process.returncode, "results/by-year@least=30" in process.stdout) == (0, True)
    assert (tmp_path / "tall/2023.csv").read_text() == "year,height\n2023,35\n"
