"""Measures the language server. The peers need Node, and `npm --prefix benchmarks/peers ci`."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.editor.editing import burst, edits, memory, requests
from benchmarks.editor.servers import PEER_PROGRAMS, PEERS, Setup
from benchmarks.editor.starting import start

SECTIONS = {section.__name__: section for section in (edits, burst, requests, start, memory)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.editor", description=__doc__)
    parser.add_argument("--only", choices=SECTIONS)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--blocks", type=int, nargs="+", default=[20, 200, 2000], metavar="N")
    arguments = parser.parse_args()
    if not arguments.no_peers and not PEER_PROGRAMS.is_dir():
        parser.error("install the peers with `npm --prefix benchmarks/peers ci`, or pass --no-peers")
    # Without bytecode, every start would compile the libraries again, which no installation does.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in [arguments.only] if arguments.only else SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            SECTIONS[name](Setup(Path(scratch), [] if arguments.no_peers else PEERS, arguments.blocks))


if __name__ == "__main__":
    main()
