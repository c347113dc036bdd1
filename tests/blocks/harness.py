"""Runs a bundled block in a working folder laid out as the runner does."""

import contextlib
import io
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import yaml

from spade_blocks.running import run_block


@dataclass
class Outcome:
    status: int
    lines: list[str]
    folder: Path
    findings: list

    @property
    def warnings(self):
        return [line.removeprefix("warning: ") for line in self.lines if line.startswith("warning: ")]

    @property
    def error(self):
        [message] = [line for line in self.lines if not line.startswith("warning: ")]
        assert self.status == 1
        return message

    def output(self, path):
        assert self.status == 0, self.lines
        return self.folder / "outputs" / path

    def files(self, port):
        return {file.name: file.read_bytes() for file in self.output(port).iterdir()}

    def json(self, port):
        return json.loads(self.output(f"{port}/{port}.json").read_bytes())

    @property
    def table(self):
        return pl.read_parquet(self.output("result/result.parquet"), glob=False)

    @property
    def columns(self):
        return self.table.to_dict(as_series=False)

    @property
    def items(self):
        return yaml.safe_load(self.output("manifest/expansion.yaml").read_bytes())["items"]


@dataclass
class Blocks:
    base: Path
    scratch: Path

    def __call__(self, name, inputs=None, *, keys=None, **args):
        """An input is a table, the text of a CSV file, or a mapping from file names to either."""
        folder = self.stage(inputs or {}, args, keys)
        with contextlib.redirect_stderr(io.StringIO()) as stderr:
            status, warnings, error = run_block(name, folder, self.base)
        return Outcome(status, stderr.getvalue().splitlines(), folder, [*warnings, *filter(None, [error])])

    def stage(self, inputs, args, keys=None):
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        (folder / "params.yaml").write_text(yaml.safe_dump(args, default_style='"'))
        if keys:
            items = [{"ordinal": index + 1, "index": index, "key": key} for index, key in enumerate(keys)]
            (folder / "reduction.yaml").write_text(yaml.safe_dump({"items": items}))
        for port, files in inputs.items():
            (folder / "inputs" / port).mkdir(parents=True)
            if not isinstance(files, dict):
                files = {"in.parquet" if isinstance(files, pl.DataFrame) else "in.csv": files}
            for name, content in files.items():
                _put(folder / "inputs" / port / name, content)
        return folder


def _put(path, content):
    if isinstance(content, Path):
        path.symlink_to(content)
    elif isinstance(content, pl.DataFrame):
        content.write_parquet(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def numbered(*tables):
    """A gathered collection."""
    return {
        f"{number:03}.{'parquet' if isinstance(table, pl.DataFrame) else 'csv'}": table
        for number, table in enumerate(tables, 1)
    }


def command_for(name, folder, base, before=""):
    """Runs a staged block in a process of its own, after a line of Python."""
    script = f"""
import pathlib, sys
from spade_blocks.running import run_block
{before}
sys.exit(run_block(sys.argv[1], *map(pathlib.Path, sys.argv[2:])).exit_status)
"""
    return [sys.executable, "-B", "-c", script, name, folder, base]
