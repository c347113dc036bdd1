"""Describes blocks and their ports, in Markdown that shows users' text as text."""

import re
from collections.abc import Mapping
from functools import lru_cache

from spade_blocks.args.declarations import ArgSyntax
from spade_lsp.analysis.model import Block
from spade_lsp.analysis.unknown_types import explain_unknown_type
from spade_lsp.analysis.wording import escaped, joined, visible
from spade_lsp.catalog.block_type import BlockType
from spade_lsp.catalog.catalog import Catalog
from spade_lsp.catalog.manifest import Input, Output

_LONGEST_PROSE = 2000
_MOST_PORTS = 50
# An editor turns these into links, images, headings or markup.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=]|(?<=\d)[.)](?=\s)|:(?=//)|(?<=www)\.|(?<=\w)@")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_SYNTAX_WORDS: dict[ArgSyntax, str] = {
    "read-file": "a file to read",
    "read-folder": "a folder to read",
    "write-file": "a file to write",
    "write-folder": "a folder to write",
    "column": "a column",
    "columns": "columns",
    "new-column": "the name of a new column",
    "sql": "SQL",
    "json-records": "JSON records",
    "json-list": "a JSON list",
    "delimiter": "one character",
}


def literal(text: str) -> str:
    """A code span."""
    text = visible(text)
    fence = _fence(text, 1)
    # Markdown takes a space off each end if both have one.
    loses_spaces = text.startswith(" ") and text.endswith(" ") and not text.isspace()
    return f"`{text}`" if fence == "`" and text and not loses_spaces else f"{fence} {text} {fence}"


def fenced(lines: str) -> str:
    fence = _fence(lines, 3)
    return f"{fence}text\n{lines}\n{fence}"


@lru_cache(1000)
def plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", escaped(" ".join(text[:_LONGEST_PROSE].split())))


@lru_cache(1000)
def prose(text: str | None) -> str:
    """A description. Its code spans stay, since nothing inside one is markup."""
    parts = _CODE_SPAN.split(escaped(" ".join((text or "")[:_LONGEST_PROSE].split())))
    return "".join(f"`{part}`" if index % 2 else _MARKUP.sub(r"\\\g<0>", part) for index, part in enumerate(parts))


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def port_traits(port: Input | Output) -> str:
    traits = [f"{port.type} of {port.item_type}" if port.item_type else port.type, port.format]
    if isinstance(port, Input):
        traits.append(_syntax_in_words(port))
        traits.append("optional" if port.optional else None)
        traits.append(joined(list(port.choices), "or") if port.choices else None)
        traits.append(None if port.default is None else f"default {port.default or 'empty'}")
    return ("; " if isinstance(port, Input) and port.choices else ", ").join(filter(None, traits))


def describe_port(name: str, port: Input | Output) -> str:
    return paragraphs(f"{literal(name)}: {plain(port_traits(port))}", prose(port.description))


@lru_cache(200)
def describe_type(block_type: BlockType) -> str:
    manifest = block_type.manifest
    if manifest is None:
        return f"{literal(block_type.name)} has a broken manifest: {prose(block_type.problems[0].message)}"
    traits = [
        plain(manifest.version),
        manifest.kind if manifest.kind != "standard" else "",
        "network" * manifest.network,
    ]
    return paragraphs(
        " · ".join(filter(None, [f"**{literal(block_type.name)}**", *traits])),
        prose(manifest.description),
        _ports("Inputs", manifest.wired_inputs),
        _ports("Args", manifest.parameters),
        _ports("Outputs", manifest.outputs),
        "" if block_type.provenance == "bundled" else f"From {plain(block_type.source.path or '')}",
    )


def describe_unknown_type(block: Block, catalog: Catalog) -> str:
    message = explain_unknown_type(block.type_name, catalog, says_where=False).message
    return prose(message[0].upper() + message[1:] + "." * (not message.endswith("?")))


def describe_block(block: Block) -> str:
    manifest = block.manifest
    return paragraphs(
        f"**{literal(block.label)}** · {literal(block.type_name)}",
        prose(manifest.description) if manifest else "",
        _how_often_it_runs(block),
        _ports("Outputs", manifest.outputs) if manifest else "",
    )


def _syntax_in_words(port: Input) -> str | None:
    if port.syntax == "json-records" and port.fields:
        return f"JSON records of {joined(list(port.fields))}"
    return _SYNTAX_WORDS[port.syntax] if port.syntax else None


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _how_often_it_runs(block: Block) -> str:
    if block.context is None:
        return ""
    maps = ", then of ".join(literal(map_block.label) for map_block in block.context)
    runs = f"Runs once per item of {maps}." if maps else "Runs once."
    return f"{runs} It gathers the items of {literal(block.closes.label)}." if block.closes else runs


def _ports(title: str, ports: Mapping[str, Input | Output]) -> str:
    lines = [
        f"- {literal(name)} ({plain(port_traits(port))}){': ' if port.description else ''}{prose(port.description)}"
        for name, port in list(ports.items())[:_MOST_PORTS]
    ]
    return "\n".join([f"**{title}**", *lines]) if lines else ""
