"""Spade's own pipelines and manifests, checked where they lie."""

import json
import subprocess
import sys
from pathlib import Path

UPSTREAM = Path(__file__).resolve().parents[3] / "shared" / "upstream"


def test_no_error_and_no_warning():
    pipelines = sorted(UPSTREAM.glob("pipelines/*.yaml"))
    manifests = sorted(UPSTREAM.glob("blocks/*/blocks/*.yaml"))
    command = [sys.executable, "-m", "spade_lsp", "check", "--format", "json", "--blocks", UPSTREAM / "blocks"]
    done = subprocess.run([*command, *pipelines, *manifests], capture_output=True, text=True, timeout=300)
    assert [each for each in json.loads(done.stdout) if each["severity"] != "hint"] == []
    assert (len(pipelines), done.returncode) == (62, 0)
