"""docs/tutorial.md, followed step by step."""

import json
import re

import openpyxl
import polars as pl

from tests.tools import ROOT, require, spade_lsp

STEPS = re.split(r"(?m)^## \d\. ", (ROOT / "docs/tutorial.md").read_text("utf-8"))[1:]
PIPELINE = "rivers.spade.yaml"


def save_files(step, folder):
    for name, text in re.findall(r"(?ms)^(?:Add to )?`([^`\n]+)`:?\n\n```\w+\n(.*?)^```", step):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with open(folder / name, "a", encoding="utf-8") as file:
            file.write(text)


def table_in(step):
    header, _, *rows = ([cell.strip() for cell in line.split("|")] for line in re.findall(r"(?m)^\|(.*)\|$", step))
    return [header, *rows]


def run(folder):
    """The events, of a run without a warning."""
    process = spade_lsp("run", PIPELINE, "--events", cwd=folder)
    assert (process.returncode, process.stderr) == (0, ""), process.stdout[-3000:]
    return [json.loads(line) for line in process.stdout.splitlines()]


def scripts_run(events):
    done = (each for each in events if each["event"] == "invocation" and each["state"] == "done")
    return {(each["block"], *each["keys"]) for each in done if each["block"] in ("@trend", "@chart")}


def test_the_tutorial_gives_what_it_shows(tmp_path):
    require("Rscript")
    for step in STEPS[:2]:
        save_files(step, tmp_path)
    run(tmp_path)
    means = pl.read_parquet(tmp_path / "results/rivers/means/result/result.parquet")
    assert [list(map(str, row)) for row in (means.columns, *means.rows())] == table_in(STEPS[1])

    for step in STEPS[2:]:
        save_files(step, tmp_path)
    assert len(scripts_run(run(tmp_path))) == 4
    cells = openpyxl.load_workbook(tmp_path / "trends.xlsx").active.values
    assert [list(map(str, row)) for row in cells] == table_in(STEPS[3])
    figures = {path.name: path.read_bytes()[:4] for path in (tmp_path / "figures").iterdir()}
    assert figures == {"Aare.png": b"\x89PNG", "Inn.png": b"\x89PNG"}

    (readings := tmp_path / "readings.csv").write_text(readings.read_text().replace("11,1", "12,1"))
    assert scripts_run(run(tmp_path)) == {("@trend", "Inn"), ("@chart", "Inn")}
    (style := tmp_path / "charts/R/style.R").write_text(style.read_text().replace('"b"', '"l"'))
    assert scripts_run(run(tmp_path)) == {("@chart", "Aare"), ("@chart", "Inn")}
