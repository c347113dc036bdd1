"""A pipeline file of real shell blocks, for the tests of `run` and `clean`."""

import json
import subprocess
from contextlib import contextmanager

import yaml

from tests.forking.popen import start_with_children
from tests.runner.project import COPY, JOIN, PRELUDE, Report
from tests.tools import SPADE_LSP, spade_lsp


class Pipeline:
    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "p.spade.yaml"
        self.collection = folder / "kit"
        self._entries = {}
        (self.collection / "blocks").mkdir(parents=True)
        (self.collection / "kit").write_text(PRELUDE)
        (self.collection / "kit").chmod(0o755)

    def add(self, name, script=COPY, source=None, *, kind="standard", args="{}", scalars=None):
        """`args` is YAML as the user types it, and `scalars` has the type, or the whole declaration, of each."""
        inputs = {"src": "collection" if kind == "reduce" else "file"} if source else {}
        manifest = {
            "id": f"kit.{name}",
            "version": "1.0.0",
            "kind": kind,
            "inputs": {
                port: {"type": declared} if isinstance(declared, str) else declared
                for port, declared in (inputs | (scalars or {})).items()
            },
            "outputs": {"out": {"type": "expansion" if kind == "map" else "file"}},
        }
        (self.collection / "blocks" / f"{name}.yaml").write_text(yaml.safe_dump(manifest))
        (self.collection / f"{name}.sh").write_text(script)
        references = json.dumps([f"@{source}"] if source else [])
        self._entries[name] = f'- id: "@{name}"\n  name: kit.{name}\n  inputs: {references}\n  args: {args}\n'
        self.file.write_text('name: p\nversion: "1"\nblocks:\n' + "".join(self._entries.values()))

    def fan_out(self, script=COPY):
        self.add("items", "expand_words a b c", kind="map")
        self.add("each", script, "items")
        self.add("all", JOIN, "each", kind="reduce")

    def run(self, *options, **how):
        return spade_lsp("run", self.file.name, *options, cwd=self.folder, **how)

    def report(self, *options):
        process = self.run("--events", *options)
        assert process.returncode == 0, process.stdout + process.stderr
        return Report.read(process.stdout.splitlines())

    @contextmanager
    def start(self, *options, **how):
        """In a session of its own, as a shell starts a job."""
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | how
        command = [*SPADE_LSP, "run", self.file.name, *options]
        with start_with_children(command, cwd=self.folder, start_new_session=True, **how) as process:
            try:
                yield process
            finally:
                process.kill()

    def result(self, block, name="result.txt"):
        return (self.folder / "results/p" / block / "out" / name).read_text()
