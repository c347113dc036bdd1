"""A pipeline's folder, with a collection of Python blocks."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.runner.project import wait_for
from tests.sources import block, pipeline
from tests.tools import spade_lsp

LETTERS = (
    block("files", "data.read_collection", args=r"{uri: 'letters\*.txt', format: text, max_items: 0}")
    + block("each", "base.map_files", '["@files"]')
    + block("sign", "kit.sign", '["@each"]', "{name: Łucja}")
    + block("all", "base.reduce_collection", '["@sign"]')
)
ENDLESS = block("spawn", "kit.spawn", args="{stays: true}")


class Project:
    def __init__(self, parent):
        self.folder = parent / "Zoë's R&D"
        self.file = self.folder / "p.spade.yaml"
        self.results = self.folder / "results/p"
        shutil.copytree(Path(__file__).with_name("kit"), self.folder / "kit")
        self.write({"letters/a.txt": "Tschüß", "letters/b.txt": "Adieu", "t.csv": "kind,größe\nOak,1\nCON,2\n"})

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, "utf-8")

    def use(self, blocks):
        self.file.write_text(pipeline(blocks), "utf-8")

    def attempt(self, *options):
        process = spade_lsp("run", self.file, "--events", "--no-data", *options)
        assert process.stdout, (process.returncode, process.stderr)
        assert "Traceback" not in process.stderr, process.stderr
        return [json.loads(line) for line in process.stdout.splitlines()]

    def run(self, *options):
        """The invocations that were not cached."""
        events = self.attempt(*options)
        assert events[-1]["status"] == "succeeded", events
        return sorted(each["name"] for each in events if each["event"] == "invocation" and each["state"] == "done")

    def fail(self, *options):
        [failure] = (each for each in self.attempt(*options) if each["event"] == "failure")
        return failure

    def read(self, path):
        return (self.results / path).read_text("utf-8")

    def spawned(self):
        """The ids of the processes of `kit.spawn`, once it has started them."""

        def words():
            logs = "".join(log.read_text() for log in self.folder.glob(".spade/v1/runs/p/*/spawn/logs/stdout.log"))
            return "started" in logs and logs.split()

        return [int(word) for word in wait_for(words) if word.isdecimal()]


def running(ids):
    return sorted(set(ids) & set(psutil.pids()))


@contextmanager
def open_in_excel(path):
    """As Excel holds a file: others may read it, and no more. Python opens a file that way too."""
    with open(path, "r+b"):
        yield
