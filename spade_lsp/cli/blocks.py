"""`spade-lsp blocks`."""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from spade_blocks.conventions.file_kinds import looks_like_manifest
from spade_lsp.analysis.unknown_types import explain_unknown_type
from spade_lsp.analysis.wording import escaped
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.catalog.manifest import Input, Output
from spade_lsp.cli.console import TextConsole
from spade_lsp.cli.loading import library_of
from spade_lsp.ide.describing import port_traits


def blocks(arguments: argparse.Namespace) -> int:
    catalog = library_of(arguments).catalog_for(Path.cwd())
    visible = catalog.visible
    console = TextConsole(width=None if sys.stdout.isatty() else 10_000)
    name = arguments.name
    if name in visible:
        _describe(console, visible[name])
        return int(visible[name].manifest is None)
    listed = [each for each in visible.values() if _is_ours(each) and (not name or each.name.startswith(f"{name}."))]
    if not listed:
        print(f"error: {explain_unknown_type(name, catalog, says_where=False).message}", file=sys.stderr)
        return 1
    table = Table.grid(padding=(0, 2), expand=console.is_terminal)
    for share in (None, None, 1):
        table.add_column(no_wrap=True, ratio=share)
    for each in listed:
        manifest = each.manifest
        summary = (manifest.description or "").partition(". ")[0] if manifest else f"broken: {each.problems[0].message}"
        table.add_row(
            _text(each.name, "bold"),
            _text(_origin(each), "dim"),
            _text(summary.removesuffix("."), "" if manifest else "red"),
        )
    _print(console, table)
    return 0


def _is_ours(block_type: BlockType) -> bool:
    """Another tool may have a `blocks` folder too."""
    return block_type.provenance != "workspace" or looks_like_manifest(block_type.source.text)


def _origin(block_type: BlockType) -> str:
    if block_type.provenance == "bundled":
        return "bundled"
    if block_type.provenance == "installed":
        return f"installed {block_type.release}"
    collection = Path(block_type.source.path or "").parent.parent
    return str(collection.relative_to(Path.cwd()) if collection.is_relative_to(Path.cwd()) else collection)


def _describe(console: Console, block_type: BlockType) -> None:
    manifest = block_type.manifest
    traits = f" {manifest.version}, {manifest.kind}{', uses the network' * manifest.network}" if manifest else ""
    console.print(_text(block_type.name, "bold") + " " + _text(traits))
    console.print(_text(f"{_origin(block_type)}: {block_type.source.path}", "dim"), soft_wrap=True)
    if manifest is None:
        for problem in block_type.problems:
            console.print(_text(f"line {block_type.source.line_of(problem.span.start) + 1}: {problem.message}", "red"))
        return
    if manifest.description:
        console.print(Text("\n") + _text(manifest.description))
    sections: dict[str, Mapping[str, Input | Output]] = {
        "Inputs": manifest.wired_inputs,
        "Args": manifest.parameters,
        "Outputs": manifest.outputs,
    }
    for title, ports in sections.items():
        if ports:
            table = Table.grid(padding=(0, 2))
            for name, port in ports.items():
                table.add_row(_text(name, "cyan"), _text(port_traits(port), "dim"), _text(port.description or ""))
            console.print(Text(f"\n{title}", "bold"))
            _print(console, Padding(table, (0, 0, 0, 2)))


def _print(console: Console, table: Table | Padding) -> None:
    """Without the spaces that pad a table's last column."""
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), file=console.file)


def _text(text: str, style: str = "") -> Text:
    return Text(escaped(" ".join(text.split())), style)
