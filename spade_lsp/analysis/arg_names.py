"""Fixes for args that are written, but not under their names."""

import re
from collections.abc import Collection, Iterator, Mapping

from spade_blocks.wording import nearest
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.wording import code, joined
from spade_lsp.syntax.nodes import MappingNode, ScalarNode, value_at
from spade_lsp.syntax.quoting import as_written
from spade_lsp.syntax.source import Edit

_LAST_LINE_AS_PAIR = re.compile(r"(?<=\n)[ \t]*+([\w-]++):(?=[^\n]+\Z)")
_MOST_TYPOS = 50


def respellings(unknown: Collection[str], absent: Collection[str]) -> dict[str, str]:
    """From each misspelt name to the arg that it stands for. Of two that are like one arg, the nearer gets it."""
    typos, free, found = list(unknown)[:_MOST_TYPOS], list(absent), {}
    while pairs := _mutually_nearest(typos, free):
        found.update(pairs)
        typos, free = (
            [each for each in typos if each not in pairs],
            [each for each in free if each not in pairs.values()],
        )
    return {name: found[name] for name in unknown if name in found}


def _mutually_nearest(typos: list[str], names: list[str]) -> dict[str, str]:
    return {typo: name for typo in typos for name in nearest(typo, names, 1) if nearest(name, typos, 1) == [typo]}


def respell_args(block: Block, names: Mapping[str, str], analysis: Analysis) -> tuple[str, list[Edit]]:
    """The title and the edits."""
    title = "Change " + joined([f"{code(old)} to {code(new)}" for old, new in names.items()])
    return title, [analysis.editor.replace(block.args[old].key, new) for old, new in names.items()]


def swallowed_args(block: Block, missing: Collection[str]) -> Iterator[tuple[str, str, ScalarNode]]:
    """Each arg whose line, as in `how:left` indented too far, is read as the end of another; that other; its value."""
    args = value_at(block.fields, "args")
    for host, (_, node) in block.args.items() if isinstance(args, MappingNode) and not args.flow else ():
        if isinstance(node, ScalarNode) and not node.style:
            line = _LAST_LINE_AS_PAIR.search(as_written(node))
            if line and line[1] in missing:
                yield line[1], host, node


def release_arg(block: Block, name: str, host: str, node: ScalarNode, analysis: Analysis) -> Edit:
    """Lines the swallowed arg up with the others, and puts a space after its colon."""
    source = analysis.document.source
    start = source.line_start(node.end)
    margin = " " * source.indentation(block.args[host].key.start)
    return Edit(start, source.text.index(":", start) + 1, f"{margin}{name}: ")
