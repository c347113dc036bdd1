"""The commands and their options."""

import argparse
import os

from spade_runner import __version__


class UsageError(Exception):
    """Its text is the whole message."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spade-lsp",
        description="Check, edit and run Spade pipelines.",
        epilog="Exit status: 0 fine, 1 errors or a failed run, 2 wrong usage, 130 interrupted.",
    )
    parser.add_argument("--version", action="version", version=f"spade-lsp {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, uses_blocks: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if uses_blocks:
            added.add_argument(
                "--blocks",
                action="append",
                default=[],
                type=_folder,
                metavar="DIR",
                help="a collection, or a folder of collections, to search first (repeatable)",
            )
        return added

    check = command("check", "report the faults of pipelines and manifests")
    check.add_argument("paths", nargs="+", metavar="PATH", help="a file, or a folder to search")
    check.add_argument("--format", choices=["text", "json", "sarif", "github"], default="text")
    check.add_argument("--fix", action="store_true", help="apply the fixes that have one right answer")
    check.add_argument("--strict", action="store_true", help="fail on warnings too")
    check.add_argument("--ignore", action="append", default=[], metavar="CODE", help="silence a warning or a hint")
    check.add_argument("--no-data", action="store_true", help="read no data file, and check only the args")

    run = command("run", "run a pipeline")
    run.add_argument("file", metavar="FILE")
    run.add_argument("--out", metavar="DIR", help="where results go (default: results/<name> beside the file)")
    run.add_argument(
        "--param",
        action="append",
        default=[],
        type=_assignment,
        metavar="NAME=VALUE",
        help="override a default under `params`, and give the results a folder of their own (repeatable)",
    )
    run.add_argument("--jobs", type=_positive, metavar="N", help="invocations at once (default: one for each core)")
    run.add_argument("--until", metavar="ID", help="run only this block and those that it needs")
    run.add_argument("--no-cache", action="store_true", help="run every block again")
    run.add_argument("--no-sandbox", action="store_true", help="do not confine blocks")
    run.add_argument("--no-data", action="store_true", help="do not check the pipeline against its data first")
    run.add_argument("--events", action="store_true", help="print events as JSON lines")
    run.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster of this scheduler")
    run.add_argument("--debug", action="store_true", help="write each step to debug.log in the run's folder")

    graph = command("graph", "print the resolved graph of pipelines")
    graph.add_argument("files", nargs="+", metavar="FILE")
    graph.add_argument("--format", choices=["mermaid", "dot", "json"], default="mermaid")

    blocks = command("blocks", "list the block types and where each comes from, or describe one")
    blocks.add_argument("name", nargs="?", metavar="NAME", help="a block type, or a collection")

    clean = command("clean", "free the cache and logs in .spade/", uses_blocks=False)
    clean.add_argument("folder", nargs="?", default=".", metavar="PATH", help="a pipeline or its folder (default: .)")

    serve = command("serve", "start the language server on stdio")
    serve.add_argument("--stdio", action="store_true", help="accepted for editors that always pass it")
    serve.add_argument("--debug", action="store_true", help="write each step to stderr")
    return parser


def _folder(text: str) -> str:
    if not os.path.isdir(text):
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return text


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text} is not NAME=VALUE")
    return name, value
