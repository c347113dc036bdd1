"""Builds plans of real shell blocks, and runs them."""

import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import yaml

from spade_runner import bundled, events
from spade_runner.plan import Options, Plan, PlannedBlock, PlannedInput, PlannedOutput
from spade_runner.run import run_plan
from tests.forking.popen import start_with_children

PRELUDE = r"""#!/bin/sh
set -e
param() { sed -n "s/^$1: \"\(.*\)\"$/\1/p" params.yaml; }
result() { mkdir -p outputs/out; cat > "outputs/out/${1:-result.txt}"; }
expand() {
  mkdir -p outputs/out
  echo "items:" > outputs/out/expansion.yaml
  for item; do printf -- '- {path: "%s", key: "%s"}\n' "$item" "${item##*/}" >> outputs/out/expansion.yaml; done
}
expand_words() {
  mkdir -p outputs/out
  for word; do printf %s "$word" > "outputs/out/$word"; done
  expand "$@"
}
. "${0%/*}/$1.sh"
"""
COPY = "cat inputs/*/* | result"
JOIN = 'for f in inputs/src/*; do [ ! -e "$f" ] || printf "%s;" "$(cat "$f")"; done | result'


class Project:
    def __init__(self, folder):
        self.folder = folder / "work"
        self.collection = folder / "kit"
        self.out = self.folder / "results"
        self.blocks = {}
        self.folder.mkdir()
        (self.collection / "blocks").mkdir(parents=True)
        (self.collection / "kit").write_text(PRELUDE)
        (self.collection / "kit").chmod(0o755)

    def add(self, name, script=COPY, *, kind="standard", outputs=None, after=(), fields=None, args=None, **inputs):
        """Each further keyword wires an input, to `block` or `block.output`."""
        if script is not None:
            (self.collection / f"{name}.sh").write_text(script)
            (self.collection / "blocks" / f"{name}.yaml").write_text(f"id: kit.{name}\n")
        wires = {}
        for port, source in inputs.items():
            block, _, output = source.partition(".")
            wires[port] = PlannedInput(
                type="file", block=f"@{block}", output=output or next(iter(self.blocks[f"@{block}"].outputs))
            )
        depends_on = [*dict.fromkeys([*(wire.block for wire in wires.values()), *(f"@{other}" for other in after)])]
        sources = [self.blocks[source] for source in depends_on]
        offer = max(([*s.context, s.id] if s.kind == "map" else s.context for s in sources), key=len, default=[])
        closes = offer[-1] if kind == "reduce" and offer else None
        outputs = {"out": "expansion" if kind == "map" else "file"} if outputs is None else outputs
        block = {
            "id": f"@{name}",
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, name)),
            "name": f"kit.{name}",
            "version": "1.0.0",
            "kind": kind,
            "manifest": self.collection / "blocks" / f"{name}.yaml",
            "args": args or {},
            "inputs": wires,
            "outputs": {port: PlannedOutput(type=declared) for port, declared in outputs.items()},
            "depends_on": depends_on,
            "context": offer[:-1] if closes else offer,
            "closes": closes,
        }
        self.blocks[f"@{name}"] = PlannedBlock(**block | (fields or {}))

    def map(self, name, script, **more):
        self.add(name, script, kind="map", **more)

    def reduce(self, name, script=JOIN, **more):
        self.add(name, script, kind="reduce", **more)

    def bundled(self, name, block_type, args=None, **inputs):
        collection, _, stem = block_type.partition(".")
        path = bundled.FOLDER / collection / "blocks" / f"{stem}.yaml"
        manifest = yaml.safe_load(path.read_text())
        outputs = {port: declared["type"] for port, declared in manifest["outputs"].items()}
        fields = {"name": block_type, "manifest": path}
        self.add(name, None, kind=manifest.get("kind", "standard"), outputs=outputs, fields=fields, args=args, **inputs)

    def change(self, name, **fields):
        self.blocks[f"@{name}"] = self.blocks[f"@{name}"].model_copy(update=fields)

    def plan(self, **options):
        options = Options(**{"sandbox": False, "jobs": 2} | options)
        return Plan(name="p", folder=self.folder, out=self.out, blocks=list(self.blocks.values()), options=options)

    def attempt(self, **options):
        report = Report()
        run_plan(self.plan(**options), report.append, threading.Event())
        return report

    def run(self, **options):
        report = self.attempt(**options)
        assert report.status == "succeeded", report.of(events.Failure)
        return report

    def fail(self, **options):
        report = self.attempt(**options)
        assert report.status == "failed"
        [failure] = report.of(events.Failure)
        return failure

    @contextmanager
    def start(self, **options):
        """The runner as the server starts it."""
        command = [sys.executable, "-m", "spade_runner"]
        with start_with_children(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                process.stdin.write(self.plan(**options).model_dump_json().encode() + b"\n")
                process.stdin.flush()
                yield process
            finally:
                process.kill()

    def result(self, block, name="result.txt"):
        return (self.out / block / "out" / name).read_text()


class Report(list):
    @classmethod
    def read(cls, stream):
        return cls(map(events.parse_event, stream))

    def of(self, kind):
        return [event for event in self if isinstance(event, kind)]

    def named(self, state):
        return [event.name for event in self.of(events.Invocation) if event.state == state]

    @property
    def ran(self):
        return sorted(self.named("running"))

    @property
    def notices(self):
        return [notice.message for notice in self.of(events.Notice)]

    @property
    def reasons(self):
        return {block: each.reasons for block, each in self.progress.items() if each.reasons}

    @property
    def progress(self):
        return {event.block: event for event in self.of(events.Progress)}

    @property
    def status(self):
        assert self.of(events.Finished) == [self[-1]]
        return self[-1].status


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def sleepers(under, count):
    """Waits for that many `sleep 600` among a process's descendants."""

    def find():
        with suppress(psutil.Error):
            children = psutil.Process(under).children(recursive=True)
            found = [child for child in children if is_alive(child) and child.cmdline() == ["sleep", "600"]]
            return found if len(found) == count else None

    return wait_for(find)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
