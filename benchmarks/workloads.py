"""The pipelines that the runner's benchmarks run, and how a run is measured."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# Given a second argument, the block goes to that folder first, so that a baseline needs no wrapper around it.
SHELL_BLOCK = '#!/bin/sh\ncd "${2:-.}" && mkdir outputs/out && echo x > outputs/out/x\n'
COMPILED_BLOCK = """
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int count, char **words) {
    return (count > 2 && chdir(words[2])) || mkdir("outputs/out", 0777)
        || write(open("outputs/out/x", O_WRONLY | O_CREAT, 0666), "x", 1) != 1;
}
"""


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    stdout: bytes


def measure(*command: str | Path, stdin: bytes = b"") -> Measured:
    # Without bytecode, every start would compile the libraries again, which no installation does.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    os.sync()
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdin
        assert process.stdout
        process.stdin.write(stdin)
        process.stdin.close()
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{stdout[-2000:].decode(errors='replace')}")
    return Measured(seconds, usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**3), stdout)


def run_pipeline(folder: Path, *options: str, cached: bool = False) -> Measured:
    """The whole command, from the start of Python to the published results."""
    for name in () if cached else (".spade", "results"):
        shutil.rmtree(folder / name, ignore_errors=True)
    return measure(sys.executable, "-m", "spade_lsp", "run", folder / "pipeline.spade.yaml", *options)


def write_chain(folder: Path, *blocks: tuple[str, dict[str, object]]) -> None:
    """A pipeline in which each block, `@b0`, `@b1` and so on, takes the one before."""
    entries = [
        {"id": f"@b{at}", "name": name, "inputs": [f"@b{at - 1}"] if at else [], "args": args}
        for at, (name, args) in enumerate(blocks)
    ]
    pipeline = {"name": "benchmark", "version": "1.0", "blocks": entries}
    (folder / "pipeline.spade.yaml").write_text(json.dumps(pipeline, indent=2))


class FanOut:
    """`items` invocations of a block that only writes one byte, between a map and a reduce."""

    BLOCK = "@b1"

    def __init__(self, folder: Path, items: int, compiled: bool) -> None:
        self.folder, self.items = folder, items
        self.executable = folder / "kit" / "kit"
        (manifests := folder / "kit" / "blocks").mkdir(parents=True)
        for name, kind, takes in (("each", "standard", "file"), ("all", "reduce", "collection")):
            ports = {"inputs": {"src": {"type": takes}}, "outputs": {"out": {"type": "file"}}}
            manifest = {"id": f"kit.{name}", "version": "1.0.0", "kind": kind, **ports}
            (manifests / f"{name}.yaml").write_text(json.dumps(manifest, indent=2))
        if compiled:
            measure("cc", "-O2", "-x", "c", "-o", self.executable, "-", stdin=COMPILED_BLOCK.encode())
        else:
            self.executable.write_text(SHELL_BLOCK)
            self.executable.chmod(0o755)
        write_chain(
            folder, ("base.map_range", {"start": 0, "end": items, "step": 1}), ("kit.each", {}), ("kit.all", {})
        )

    def working_folders(self) -> list[str]:
        """Fresh ones for a baseline, which is not charged for making them."""
        shutil.rmtree(self.folder / ".bare", ignore_errors=True)
        folders = [self.folder / ".bare" / str(item) for item in range(self.items)]
        for folder in folders:
            (folder / "outputs").mkdir(parents=True)
        return list(map(str, folders))


def kinds_of_block() -> dict[str, bool]:
    """Labels, and whether each is compiled."""
    return {"shell script": False} | ({"compiled C": True} if shutil.which("cc") else {})


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)
