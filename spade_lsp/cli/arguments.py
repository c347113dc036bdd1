"""The commands and their options."""

import argparse
import os
from collections.abc import Callable

from spade_lsp.workspace.run_options import parse_size, parse_timeout, parse_variable
from spade_runner import __version__
from spade_runner.limits import CACHE_BYTES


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

    _add_run_options(command("run", "run a pipeline"))

    show = command("show", "print the last result of a block", uses_blocks=False)
    show.add_argument("file", metavar="FILE")
    show.add_argument("block", metavar="ID")
    _add_item_option(show, "show this item")

    graph = command("graph", "print the resolved graph of pipelines")
    graph.add_argument("files", nargs="+", metavar="FILE")
    graph.add_argument("--format", choices=["mermaid", "dot", "json"], default="mermaid")

    blocks = command("blocks", "list the block types and where each comes from, or describe one")
    blocks.add_argument("name", nargs="?", metavar="NAME", help="a block type, or a collection")

    clean = command("clean", "free the cache and logs in .spade/", uses_blocks=False)
    clean.add_argument("folder", nargs="?", default=".", metavar="PATH", help="a pipeline or its folder (default: .)")
    clean.add_argument("--unused", action="store_true", help="keep what the latest run of each pipeline uses")

    serve = command("serve", "start the language server on stdio")
    serve.add_argument("--stdio", action="store_true", help="accepted for editors that always pass it")
    serve.add_argument("--debug", action="store_true", help="write each step to stderr")
    return parser


def _add_run_options(run: argparse.ArgumentParser) -> None:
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
    run.add_argument("--until", metavar="ID", help="run only this block and those that it needs")
    _add_item_option(run, "run only this item, and no reduce")
    run.add_argument("--dry-run", action="store_true", help="list what would run and why, and run nothing")
    run.add_argument("--no-data", action="store_true", help="do not check the pipeline against its data first")

    failures = run.add_argument_group("failures")
    failures.add_argument("--keep-going", action="store_true", help="run all that does not depend on a failure")
    failures.add_argument(
        "--allow-partial",
        action="store_true",
        help="keep going, and let reduces gather the items that succeeded; such results go to <id>.partial",
    )
    failures.add_argument("--retries", type=_count, default=0, metavar="N", help="try a failure up to N more times")
    failures.add_argument(
        "--timeout",
        action="append",
        default=[],
        type=_argument_type(parse_timeout),
        metavar="[ID=]TIME",
        help="fail an invocation, of any block or of that one, after such as 90s, 10m or 2h (repeatable)",
    )

    cache = run.add_argument_group("cache")
    cache.add_argument("--no-cache", action="store_true", help="run every block again")
    cache.add_argument(
        "--cache-size",
        type=_argument_type(parse_size),
        default=CACHE_BYTES,
        metavar="SIZE",
        help="how much to keep beyond what each pipeline's latest run uses, such as 10MB (default: 2GB)",
    )

    blocks = run.add_argument_group("where blocks run")
    blocks.add_argument("--jobs", type=_positive, metavar="N", help="invocations at once (default: one for each core)")
    blocks.add_argument(
        "--env",
        action="append",
        default=[],
        type=_argument_type(parse_variable),
        metavar="NAME[=VALUE]",
        help="give the blocks this environment variable too (repeatable)",
    )
    blocks.add_argument("--no-sandbox", action="store_true", help="do not confine blocks")
    blocks.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster of this scheduler")

    output = run.add_argument_group("output")
    output.add_argument("--events", action="store_true", help="print events as JSON lines")
    output.add_argument("--debug", action="store_true", help="write each step to debug.log in the run's folder")


def _add_item_option(parser: argparse.ArgumentParser, summary: str) -> None:
    summary += " (in nested maps, once for each level)"
    parser.add_argument("--item", action="append", default=[], metavar="KEY", help=summary)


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


def _argument_type(parse: Callable[[str], object]) -> Callable[[str], object]:
    """argparse would replace the message of a `ValueError` with its own."""

    def parsed(text: str) -> object:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parsed


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number")
    return int(text)
