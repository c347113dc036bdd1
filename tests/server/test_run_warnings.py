"""The warnings that blocks give as they run, in the editor and in a terminal."""

import pytest

from tests.server.buffers import edited
from tests.server.client import CAPABLE, at
from tests.server.test_running import eventually, run
from tests.sources import block, pipeline
from tests.tools import spade_lsp

SURVEYS = pipeline(
    block("files", "data.read_collection", args='{uri: "d/*.csv", format: CSV, max_items: 0}')
    + block("each", "base.map_files", '["@files"]')
    + block("table", "base.csv_to_parquet", '["@each"]', '{delimiter: ",", has_header: true}')
    + block("all", "base.reduce_collection", '["@table"]')
)
LEFT_OUT = 'left out "2025.CSV", since "*.csv" minds case'


@pytest.fixture(autouse=True)
def _surveys(tmp_path):
    (tmp_path / "d").mkdir()
    for name, height in {"2023.csv": "NA", "2024.csv": 3, "2025.CSV": 4}.items():
        (tmp_path / "d" / name).write_text(f"plot,height\na,1\nb,2\nc,{height}\n")
    (tmp_path / "p.spade.yaml").write_text(SURVEYS)


def silenced(text, code):
    return text.replace("max_items: 0}}", f"max_items: 0}}}}  # spade: ignore[{code}]")


def warnings(client, uri):
    client.request("spade/lastRun", uri=uri)
    found = (each for each in client.diagnostics(uri) if each["severity"] == 2)
    return [(each["range"]["start"]["line"], each["code"], each["message"]) for each in found]


def test_a_warning_lands_on_its_block_and_is_counted_until_it_is_silenced_or_mended(connect, tmp_path, uri):
    client = connect(tmp_path, options={"data": False})
    client.open(uri, SURVEYS)
    for _also_from_the_cache in range(2):
        run(client, uri)
        left_out, as_text = warnings(client, uri)
        assert left_out == (3, "run-warning", LEFT_OUT)
        assert (as_text[0], as_text[2].startswith('in item `2023`, column "height"')) == (5, True)
        last = client.sent("window/showMessage")[-1]
        assert (last["type"], ", with 2 warnings. Results" in last["message"]) == (2, True)
    assert client.request("spade/graph", uri=uri)["blocks"][0]["run"]["warnings"] == [LEFT_OUT]

    [action] = [each for each in client.actions(uri, {"start": at(3, 0), "end": at(3, 0)}) if "run-" in each["title"]]
    assert action["title"] == "Silence run-warning on this line"
    assert edited(SURVEYS, action["edit"]["changes"][uri]) == silenced(SURVEYS, "run-warning")
    for code in ("run-warning", "skipped-files"):
        client.change(uri, silenced(SURVEYS, code))
        assert (warnings(client, uri), client.request("spade/lastRun", uri=uri)["warnings"]) == ([as_text], 1)
    client.change(uri, SURVEYS.replace("*.csv", "*.[cC][sS][vV]"))
    assert warnings(client, uri) == []


def test_a_warning_that_the_checker_shows_is_counted_and_not_doubled(connect, tmp_path, uri):
    client = connect(tmp_path, capabilities=CAPABLE | {"experimental": {"spade": {"runStatus": True}}})
    client.open(uri, SURVEYS)
    eventually(lambda: len(client.codes(uri)) == 2)
    before = warnings(client, uri)
    run(client, uri)
    assert client.sent("spade/runStatus")[-1]["headline"].endswith(" (2 warnings)")
    assert warnings(client, uri) == before


def test_the_terminal_prints_as_many_warnings_about_one_file_as_it_counts(tmp_path):
    (tmp_path / "a.csv").write_text("Survey\n\nk;n\n;(m)\na;1\n# later\nb;2\nc;3\nTotal;6\n\nSource: the crew\n")
    (tmp_path / "p.spade.yaml").write_text(pipeline(block("table", "table.read", args="{uri: a.csv}")))
    process = spade_lsp("run", "p.spade.yaml", cwd=tmp_path)
    assert (process.stderr.count("warning["), ", with 5 warnings" in process.stdout) == (5, True)


def test_the_terminal_prints_each_warning_once_and_counts_it(tmp_path):
    for text, options, count in [(SURVEYS, [], 1), (SURVEYS, ["--no-data"], 1)] + [
        (silenced(SURVEYS, "skipped-files"), options, 0) for options in ([], ["--no-data"])
    ]:
        (tmp_path / "p.spade.yaml").write_text(text)
        process = spade_lsp("run", "p.spade.yaml", *options, cwd=tmp_path)
        assert (process.stderr.count(LEFT_OUT), process.stderr.count('column "height"')) == (count, 1)
        assert f", with {count + 1} warning" in process.stdout.splitlines()[-1]
