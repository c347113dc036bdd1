"""Paths in double quotes, where YAML takes `\\t` in `"C:\\temp"` for a tab."""

import re
from collections.abc import Iterator

from spade_lsp.analysis.model import Block
from spade_lsp.syntax.nodes import Node, ScalarNode, walk
from spade_lsp.syntax.quoting import as_written, with_backslashes

_ESCAPE = re.compile(r"\\(?:x..|.)")
# `\u` is left out, since programs write it on purpose.
_CONTROL_LETTERS = "0abtnvfreNLP_x"
_NAME = r"[\w$][\w .,&'()${}*+~#-]*+"
_ROOTED = re.compile(rf"(?:[A-Za-z]:|\.\.?|~|\\\\[\w.-]++)\\(?![nt][A-Z ])(?=[\w$]{{3}}|\w++[\\.])(?:{_NAME}[\\/]?)++")
_RELATIVE = re.compile(r"(?:[\w${}-]++\\)++[\w${}*-]++(?:\.[A-Za-z]\w{1,7})++")


def mangled_args(block: Block) -> Iterator[tuple[ScalarNode, str]]:
    """Text that is declared as something else, such as a delimiter or SQL, may hold any escape."""
    ports = block.manifest.parameters if block.manifest else {}
    for name, pair in block.args.items():
        is_path = block.manifest is not None and name in block.manifest.path_args
        if is_path or name not in ports or ports[name].syntax is None:
            yield from mangled_paths(pair.value.resolved, is_path)


def mangled_paths(value: Node, is_path: bool = False) -> Iterator[tuple[ScalarNode, str]]:
    """Each with its first escape. Unless it is known to be a path, it must look like one."""
    for node in walk(value):
        if isinstance(node, ScalarNode) and node.style == '"' and not node.text.isprintable():
            written = as_written(node)
            escape = next((each for each in _ESCAPE.findall(written) if each[1] in _CONTROL_LETTERS), None)
            if escape and (is_path or _looks_like_a_path(with_backslashes(written))):
                yield node, escape


def _looks_like_a_path(text: str) -> bool:
    return bool(_ROOTED.fullmatch(text) or _RELATIVE.fullmatch(text))
