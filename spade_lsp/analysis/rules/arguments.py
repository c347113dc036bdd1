"""The values under `args`."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial

from spade_blocks.args.columns import parse_columns
from spade_blocks.args.text import ArgText
from spade_blocks.wording import nearest
from spade_lsp.analysis import schema
from spade_lsp.analysis.arg_names import release_arg, respell_args, respellings, swallowed_args
from spade_lsp.analysis.blanks import needs_text
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Rule
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.rewriting import change_to, starting_value, typed_choice
from spade_lsp.analysis.rules.block_types import declared
from spade_lsp.analysis.rules.structure import misspelt_key_fixer
from spade_lsp.analysis.stray_values import may_be_written_elsewhere
from spade_lsp.analysis.wording import available, code, listing, suggestion
from spade_lsp.catalog.manifest import Input, Manifest
from spade_lsp.syntax.nodes import (
    AliasNode,
    Data,
    MappingNode,
    Node,
    Pair,
    ScalarNode,
    SequenceNode,
    scalar_at,
    to_data,
    value_at,
    walk,
)
from spade_lsp.syntax.scalars import Timestamp, decimal_value, truth_value, typed_value
from spade_lsp.syntax.source import Edit

MISSING_ARG = Rule(
    "missing-arg",
    "error",
    "Spade wants every text, number and boolean input as a key of `args`, even one with a default. Fix: respell "
    "all that are misspelt, or insert all that are missing, with defaults where the manifest has them.",
    has_safe_fixes=True,
)
UNKNOWN_ARG = Rule(
    "unknown-arg", "warning", "The manifest declares no such arg. Fix: the nearest name, for one arg or for all."
)
BLANK_ARG = Rule(
    "blank-arg",
    "warning",
    'A required arg without a default is `""`, as completion leaves it. That is fine if its description allows it, '
    "with a word such as `optional`, `empty` or `default`, or if its name is one like `prefix`. If the manifest does "
    "not describe the arg, this is a hint. A bundled block reports `invalid-arg` instead.",
)
MISREAD_VALUE = Rule(
    "misread-value",
    "warning",
    "Spade changes an unquoted value: the code `01003` becomes 515, the text `1.10` becomes 1.1, and a date becomes a "
    "timestamp. Fix: quote it, or drop a number's leading zeros.",
    has_safe_fixes=True,
)
ARG_TYPE = Rule(
    "arg-type",
    "warning",
    'The value is not of the declared type, as `"false"` or `no` for a boolean, or null. Text that holds `${` is '
    "exempt. Fix: convert it.",
    has_safe_fixes=True,
)
ARG_CHOICE = Rule("arg-choice", "warning", "The value is not among the manifest's `choices`. Fix: the nearest choice.")

_LEADING_ZERO = re.compile(r"[-+]?0[0-9_]+")
_WANTED = {"string": "text", "number": "a number", "boolean": "`true` or `false`"}


def check(block: Block) -> Iterator[Diagnostic]:
    manifest = block.manifest
    for name, pair in block.args.items():
        port = manifest.parameters.get(name) if manifest else None
        if port:
            yield from _check_value(name, pair, port)
        else:
            yield from _check_undeclared(pair.value)
    written = value_at(block.fields, "args")
    if manifest and (written is None or written.is_null or isinstance(written, MappingNode)):
        yield from _check_names(block, manifest)
    # A bundled block judges its own args, in the data worker.
    if manifest and block.type and block.type.provenance != "bundled":
        yield from _check_blanks(block, manifest)


def _check_names(block: Block, manifest: Manifest) -> Iterator[Diagnostic]:
    absent = [name for name in manifest.parameters if name not in block.args]
    unknown = [name for name in block.args if name not in manifest.parameters]
    respelt = respellings([name for name in unknown if name not in manifest.inputs], absent)
    for name in unknown:
        meant = list(dict.fromkeys([*([respelt[name]] if name in respelt else []), *nearest(name, absent)]))
        if name in manifest.inputs:
            message = f"{code(name)} is wired through `inputs`, so this value is not used"
        else:
            advice = suggestion(meant) or f"; {available('arg', manifest.parameters)}"
            message = f"{code(block.type_name)} has no arg {code(name)}{advice}"
        respell = partial(_respell, block, name, meant, respelt)
        yield UNKNOWN_ARG.at(block.args[name].key, message, respell, declared(block, "inputs"))
    missing = {name: manifest.parameters[name] for name in absent if not manifest.parameters[name].optional}
    if missing and block.name:
        place = block.fields["args"].key if "args" in block.fields else block.name.node
        message = f"{code(block.type_name)} needs the arg{'s' * (len(missing) > 1)} {listing(missing)}"
        for name, host, _ in swallowed_args(block, missing):
            message += f"; the line with {code(name)} is indented too far, so it is read as part of {code(host)}"
        fixer = misspelt_key_fixer("args", block.fields, schema.BLOCK) or partial(
            _add_missing_args, block, missing, respelt
        )
        yield MISSING_ARG.at(place, message, fixer, declared(block, "inputs", next(iter(missing))))


def _respell(block: Block, name: str, meant: list[str], respelt: dict[str, str], analysis: Analysis) -> Iterator[Fix]:
    yield from change_to(block.args[name].key, meant)(analysis)
    if name in respelt and len(respelt) > 1:
        yield Fix(*respell_args(block, respelt, analysis))


def _add_missing_args(
    block: Block, missing: dict[str, Input], respelt: dict[str, str], analysis: Analysis
) -> Iterator[Fix]:
    def add(names: Iterable[str]) -> list[Edit]:
        return analysis.editor.extend(block.mapping, "args", {name: starting_value(missing[name]) for name in names})

    for name, host, node in swallowed_args(block, missing):
        yield Fix(f"Make {code(name)} an arg of its own", [release_arg(block, name, host, node, analysis)])
    if len(rest := [name for name in missing if name not in respelt.values()]) < len(missing):
        title, edits = respell_args(block, respelt, analysis)
        added = add(rest) if rest else []
        yield Fix(f"{title}, and add {listing(rest)}", edits + added) if added else Fix(title, edits)
    has_defaults = all(port.default is not None for port in missing.values())
    safe = has_defaults and not may_be_written_elsewhere(block, missing, analysis)
    yield Fix(f"Add {listing(missing)}", add(missing), safe)


def _check_blanks(block: Block, manifest: Manifest) -> Iterator[Diagnostic]:
    for name, port in manifest.parameters.items():
        node = scalar_at(block.args, name)
        if node and not node.text and port.type == "string" and not port.choices:
            need = needs_text(name, manifest)
            if need != "no":
                message = f"{code(name)} is still blank, and {code(block.type_name)} has no default for it"
                found = BLANK_ARG.at(block.args[name].value, message, related=declared(block, "inputs", name))
                yield found if need == "yes" else found._replace(severity="hint")


def _check_undeclared(value: Node) -> Iterator[Diagnostic]:
    for node in walk(value):
        if not (isinstance(node, ScalarNode) and node.is_typed):
            continue
        if isinstance(node.value, Timestamp) or (_LEADING_ZERO.fullmatch(node.text) and node.value != node.text):
            yield _misread_text(node, node, safe=False)


def _check_value(name: str, pair: Pair, port: Input) -> Iterator[Diagnostic]:
    written, node = pair.value, pair.value.resolved
    takes = f"{code(name)} takes {_WANTED[port.type]}"
    if isinstance(node, AliasNode) or (node.is_null and port.optional):
        return
    if node.is_null:
        yield ARG_TYPE.at(pair.key, f"{takes}, but has no value", partial(_fill, pair, port))
    elif not isinstance(node, ScalarNode):
        message = f"{takes}, not a {'list' if isinstance(node, SequenceNode) else 'mapping'}"
        yield ARG_TYPE.at(pair.key, message, partial(_flatten, name, pair, port) if port.type == "string" else None)
    elif "${" in node.text:
        return
    elif mistyped := _check_type(takes, written, node, port):
        yield mistyped
    elif port.choices and not any(_is_choice(node, choice, port) for choice in port.choices):
        message = f"{code(name)} must be {listing(port.choices, 'or')}, not {code(node.text)}"
        yield ARG_CHOICE.at(written, message, partial(_choose, written, node, port))


def _check_type(takes: str, written: Node, node: ScalarNode, port: Input) -> Diagnostic | None:
    value = node.value
    if port.type == "string":
        if type(value) is str:
            return None
        if _is_misread(node):
            return _misread_text(written, node, safe=True)
        message = f"{takes}, but without quotes {code(node.text)} is {_kind_of(node)}"
        return ARG_TYPE.at(written, message, partial(_convert, written, node.text, True))
    if port.type == "number" and type(value) in (int, float):
        meant = decimal_value(node.text)
        if meant is None or meant == value:
            return None
        message = f"Spade reads {code(node.text)} as {value}, because a leading zero makes it octal"
        return MISREAD_VALUE.at(written, message, partial(_convert, written, meant, False))
    if port.type == "boolean" and isinstance(value, bool):
        return None
    converted = decimal_value(node.text) if port.type == "number" else truth_value(node.text)
    # Without its quotes, an integer past 64 bits is read as a float.
    is_exact = typed_value(json.dumps(converted)) == converted
    fixer = None if converted is None else partial(_convert, written, converted, is_exact)
    return ARG_TYPE.at(written, f"{takes}, but Spade reads {code(node.text)} as {_kind_of(node)}", fixer)


def _misread_text(written: Node, node: ScalarNode, safe: bool) -> Diagnostic:
    message = f"Spade reads {code(node.text)} as {_as_spade_reads(node)}; put it in quotes to keep it"
    return MISREAD_VALUE.at(written, message, partial(_convert, written, node.text, safe))


def _is_misread(node: ScalarNode) -> bool:
    return _as_spade_reads(node) != node.text and not isinstance(node.value, bool)


def _as_spade_reads(node: ScalarNode) -> str:
    return "a timestamp" if isinstance(node.value, Timestamp) else str(node.value).removesuffix(".0")


def _kind_of(node: ScalarNode) -> str:
    return {bool: "a boolean", str: "text", Timestamp: "a timestamp"}.get(type(node.value), "a number")


def _is_choice(node: ScalarNode, choice: str, port: Input) -> bool:
    return node.text == choice if port.type == "string" else node.value == typed_choice(choice, port)


def _convert(written: Node, value: Data, safe: bool, analysis: Analysis) -> Iterator[Fix]:
    editor = analysis.editor
    rendered = editor.render(value, editor.quote)
    is_tagged = isinstance(written, ScalarNode) and written.tag is not None
    if not is_tagged:
        title = "Put it in quotes" if isinstance(value, str) else f"Change to {code(rendered)}"
        yield Fix(title, [Edit(written.start, written.end, rendered)], safe and not isinstance(written, AliasNode))


def _fill(pair: Pair, port: Input, analysis: Analysis) -> Iterator[Fix]:
    value = starting_value(port)
    yield Fix(f"Set it to {code(analysis.editor.render(value))}", [analysis.editor.replace_value(pair, value)])


def _flatten(name: str, pair: Pair, port: Input, analysis: Analysis) -> Iterator[Fix]:
    """A list or a mapping as text, in the arg's syntax if it declares one."""
    if pair.value.prefix_length:
        return
    editor, items = analysis.editor, to_data(pair.value, typed=False)
    if port.syntax in (None, "json-list", "json-records"):
        as_json = json.dumps(_as_meant(pair.value), ensure_ascii=False)
        yield Fix("Write it as JSON text", [editor.replace_value(pair, as_json)])
    if port.syntax in (None, "columns") and isinstance(items, list) and all(isinstance(item, str) for item in items):
        joined = ",".join(map(str, items))
        # A column with a comma in its name can be written only in a list.
        if port.syntax is None or len(parse_columns(ArgText.written(name, joined))) <= len(items):
            yield Fix("Join it with commas", [editor.replace_value(pair, joined)])


def _as_meant(node: Node) -> Data:
    """Plain values, in which what Spade would misread stays text."""
    node = node.resolved
    if isinstance(node, MappingNode):
        return {name: _as_meant(pair.value) for name, pair in node.fields().items()}
    if isinstance(node, SequenceNode):
        return list(map(_as_meant, node.items))
    return to_data(node, typed=not (isinstance(node, ScalarNode) and _is_misread(node)))


def _choose(written: Node, node: ScalarNode, port: Input, analysis: Analysis) -> Iterator[Fix]:
    for choice in nearest(node.text, port.choices) or port.choices:
        yield Fix(f"Change to {code(choice)}", [analysis.editor.replace(written, typed_choice(choice, port))])
