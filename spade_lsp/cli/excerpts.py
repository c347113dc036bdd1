"""Diagnostics for a terminal, each with its line and a caret."""

import os
from collections import defaultdict
from functools import partial
from typing import TextIO

from rich.cells import cell_len

from spade_blocks.wording import counted
from spade_lsp.analysis.diagnostics import Diagnostic
from spade_lsp.analysis.rules.portability import NOT_PORTABLE
from spade_lsp.analysis.wording import escaped
from spade_lsp.cli.loading import LoadedFile
from spade_lsp.cli.streams import print_styled
from spade_lsp.syntax.nodes import Span
from spade_lsp.syntax.source import Source

_COLOURS = {"error": "1;31", "warning": "1;33", "hint": "1;36", "place": "1", "margin": "2"}
_BEFORE, _AFTER = 60, 80


def print_excerpts(file: LoadedFile, stream: TextIO, hints: bool = True) -> None:
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    source, diagnostics = file.analysis.document.source, file.analysis.diagnostics
    # Most pipelines have many of these, which would bury the faults.
    if hints and (unportable := [each for each in diagnostics if each.code == NOT_PORTABLE.code]):
        print_styled(_in_brief(file.name, source, unportable, coloured), stream)
    for diagnostic in diagnostics:
        if diagnostic.code != NOT_PORTABLE.code and (hints or diagnostic.severity != "hint"):
            print_styled(excerpt(file.name, source, diagnostic, coloured), stream)


def excerpt(name: str, source: Source, diagnostic: Diagnostic, coloured: bool = False) -> str:
    colour = partial(_colour, coloured)
    lines = [_headline(name, source, diagnostic, coloured)]
    number = str(source.line_of(diagnostic.span.start) + 1)
    margin = " " * len(number)
    if source.text:
        before, marked, after = _split_line(source, diagnostic.span)
        carets = colour("^" * max(cell_len(marked), 1), diagnostic.severity)
        lines.append(f"{colour(f' {number} |', 'margin')} {before}{marked}{after}".rstrip())
        lines.append(f"{colour(f' {margin} |', 'margin')} {' ' * cell_len(before)}{carets}")
    for span, message, other in diagnostic.related:
        place = _place(_nearby(other.path), other, span) if other and other.path else _place(name, source, span)
        lines.append(colour(f" {margin} = {place}: {escaped(message)}", "margin"))
    return "\n".join([*lines, ""])


def _in_brief(name: str, source: Source, diagnostics: list[Diagnostic], coloured: bool) -> str:
    """One line for each message."""
    alike = defaultdict(list)
    for each in diagnostics:
        alike[each.message].append(each)
    lines = []
    for first, *others in alike.values():
        also = f" (and in {counted(len(others), 'more place')})" if others else ""
        lines.append(_headline(name, source, first, coloured) + also)
    return "\n".join([*lines, ""])


def _headline(name: str, source: Source, diagnostic: Diagnostic, coloured: bool) -> str:
    place = _colour(coloured, f"{_place(name, source, diagnostic.span)}:", "place")
    label = _colour(coloured, f"{diagnostic.severity}[{diagnostic.code}]", diagnostic.severity)
    return f"{place} {label}: {escaped(diagnostic.message)}"


def _colour(coloured: bool, text: str, role: str) -> str:
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if coloured else text


def _place(name: str, source: Source, span: Span) -> str:
    return f"{escaped(name)}:{source.line_of(span.start) + 1}:{source.column(span.start) + 1}"


def _nearby(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def _split_line(source: Source, span: Span) -> tuple[str, str, str]:
    """The span's first line in three parts, of a length that fits a screen."""
    first, last = source.line_start(span.start), source.line_end(span.start)
    start, end = span.start, min(span.end, last, span.start + _AFTER)
    before = source.text[first:start] if start - first <= _BEFORE else "…" + source.text[start - _BEFORE : start]
    after = source.text[end:last] if last - end <= _AFTER else source.text[end : end + _AFTER] + "…"
    return _shown(before), _shown(source.text[start:end]), _shown(after)


def _shown(text: str) -> str:
    return escaped(text.replace("\t", "    "))
