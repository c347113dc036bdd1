"""Spade's own pipelines and manifests, checked against its tables."""

import json
import subprocess
import sys
from pathlib import Path

UPSTREAM = Path(__file__).resolve().parents[3] / "shared" / "upstream"
DATA = UPSTREAM / "data"


def test_no_error_and_no_warning_but_for_the_files_that_the_copy_lacks(tmp_path):
    for source in UPSTREAM.glob("pipelines/*.yaml"):
        text = source.read_text().replace("DATA_DIR", str(DATA)).replace("OUT_DIR", str(tmp_path / "written"))
        (tmp_path / source.name).write_text(text)
    pipelines = sorted(tmp_path.glob("*.yaml"))
    manifests = sorted(UPSTREAM.glob("blocks/*/blocks/*.yaml"))
    command = [sys.executable, "-m", "spade_lsp", "check", "--format", "json", "--blocks", UPSTREAM / "blocks"]
    done = subprocess.run([*command, *pipelines, *manifests], capture_output=True, text=True, timeout=300)
    found = [each for each in json.loads(done.stdout) if each["severity"] != "hint" or each["code"] == "not-checked"]
    assert [each for each in found if each["code"] != "missing-file" or is_there(each)] == []
    assert (len(pipelines), done.returncode, done.stderr) == (62, 0, "")


def is_there(entry):
    line = Path(entry["file"]).read_text().splitlines()[entry["line"] - 1]
    return any(DATA.glob(Path(line[entry["column"] - 1 : entry["end_column"] - 1]).name))
