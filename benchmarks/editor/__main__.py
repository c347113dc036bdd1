"""Measures the language server. The peers need Node, and the first three commands of `make bench`."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.editor.data import data
from benchmarks.editor.editing import burst, edits, memory, requests
from benchmarks.editor.manifests import manifests
from benchmarks.editor.servers import PEERS, SQLMESH, Setup
from benchmarks.editor.starting import start
from benchmarks.editor.viewer import viewer

SECTIONS = {section.__name__: section for section in (edits, burst, requests, start, memory, data, manifests, viewer)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.editor", description=__doc__)
    parser.add_argument("--only", choices=SECTIONS)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--blocks", type=int, nargs="+", default=[20, 200, 2000], metavar="N")
    arguments = parser.parse_args()
    names = [arguments.only] if arguments.only else list(SECTIONS)
    for name in () if arguments.no_peers else names:
        for peer in [SQLMESH] if name == "data" else PEERS:
            if not Path(peer.command[0]).exists():
                parser.error(f"install the peer {peer.name} as `make bench` does, or pass --no-peers")
    # Without bytecode, every start would compile the libraries again, which no installation does.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            SECTIONS[name](Setup(Path(scratch), [] if arguments.no_peers else PEERS, arguments.blocks))


if __name__ == "__main__":
    main()
