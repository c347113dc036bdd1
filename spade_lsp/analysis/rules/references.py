"""References that name no port, do not fit, or wire nothing; and inputs left without a source."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from spade_blocks.wording import nearest
from spade_lsp.analysis import schema
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis, Block, Reference, WiringProblem
from spade_lsp.analysis.rewriting import add_reference, change_to, pin, remove_reference, unpinned
from spade_lsp.analysis.rules import ambiguity
from spade_lsp.analysis.rules.block_types import declared
from spade_lsp.analysis.rules.structure import misspelt_key_fixer
from spade_lsp.analysis.wiring import fitting, named_output, outputs_of
from spade_lsp.analysis.wording import available, code, joined, listing
from spade_lsp.catalog.manifest import Input, Manifest, Output
from spade_lsp.syntax.nodes import Data, MappingNode, fields_of, scalar_at

UNKNOWN_OUTPUT = Rule(
    "unknown-output", "error", "`output` is missing, or names no output of that block. Fix: each of its outputs."
)
UNKNOWN_INPUT = Rule("unknown-input", "error", "`as` names no input of this block. Fix: each input that fits.")
TYPE_MISMATCH = Rule(
    "type-mismatch", "error", "`as` names an input that the output does not fit. Fix: each input that fits."
)
NO_MATCHING_INPUT = Rule(
    "no-matching-input", "error", "A reference without `as` fits no input that is still free. Fix: remove it."
)
MISSING_INPUT = Rule(
    "missing-input",
    "error",
    "Nothing is wired to a required input. The message says why a listed reference did not fit. Fix: wire a block that "
    "fits and makes no cycle.",
)
UNUSED_REFERENCE = Rule(
    "unused-reference",
    "warning",
    "A bare reference wires nothing, so Spade drops its data in silence. A block may list a map just to use its item "
    "in a placeholder. Fix: remove it, or give it the input that such a map took.",
)
INPUT_WIRED_TWICE = Rule(
    "input-wired-twice",
    "warning",
    "A later `as` takes an input from an earlier reference, whose data Spade then drops. Fix: another input.",
)
FORMAT_MISMATCH = Rule(
    "format-mismatch",
    "warning",
    "A table, a raster or a vector file goes to an input that wants another of the three. An unknown format fits all.",
)

_MOST_SOURCES = 5
_READER = "table.read"
"""It takes either `uri` or `file`, which no manifest can say."""


def check(block: Block) -> Iterator[Diagnostic]:
    for reference in block.references:
        if not reference.is_bare and (outputs := outputs_of(reference)) is not None and not named_output(reference):
            yield from _unknown_output(reference, outputs)
    manifest, wiring = block.manifest, block.wiring
    if manifest is None:
        return
    for name in _missing_inputs(block, manifest):
        yield _missing_input(block, name, manifest.inputs[name], _unused_references(block))
    for problem in wiring.problems:
        yield from _explain(block, manifest, problem)
    yield from _check_formats(block, manifest)
    yield from _check_file_is_read(block)
    yield from ambiguity.check(block, manifest)


def check_unused(analysis: Analysis) -> Iterator[Diagnostic]:
    """Unlike `check`, this needs to know which maps enclose each block."""
    for block in analysis.blocks:
        manifest = block.manifest
        if not (block.wiring.problems and manifest) or block.mapping.is_truncated or _missing_inputs(block, manifest):
            continue
        for reference in _unused_references(block):
            if not (block.joins_map_by(reference) or (block.uses_item and block.context is None)):
                message = (
                    f"{code(reference.target.text)} wires nothing: {_why_no_free_input(block, manifest, reference)}"
                )
                yield UNUSED_REFERENCE.at(reference.target.node, message, partial(_use_or_remove, block, reference))


def _unused_references(block: Block) -> list[Reference]:
    return [problem.reference for problem in block.wiring.problems if problem.kind == "unused"]


def _missing_inputs(block: Block, manifest: Manifest) -> list[str]:
    accounted_for = block.wiring.wires.keys() | block.wiring.uncertain_inputs
    needs_file = block.type_name == _READER and not _has_uri(block)
    ports = manifest.wired_inputs.items()
    return [name for name, port in ports if name not in accounted_for and (needs_file or not port.optional)]


def _has_uri(block: Block) -> bool:
    uri = scalar_at(block.args, "uri")
    return uri is not None and bool(uri.text.strip())


def _check_file_is_read(block: Block) -> Iterator[Diagnostic]:
    wire = block.wiring.wires.get("file") if block.type_name == _READER and _has_uri(block) else None
    if wire and not block.uses_item:
        message = f"{code(wire.reference.target.text)} is not read, since `uri` is set; keep one of the two"
        yield UNUSED_REFERENCE.at(wire.reference.target.node, message, partial(_remove, block, wire.reference))


def _use_or_remove(block: Block, reference: Reference, analysis: Analysis) -> Iterator[Fix]:
    """A map that is listed first, for the sake of its item, takes the input that this reference was meant for."""
    for name, taker, *_ in block.wiring.wires.values():
        if block.manifest and taker.is_bare and taker.source and taker.source.kind == "map":
            for output, port in (outputs_of(reference) or {}).items() if block.uses_item else ():
                if port.feeds(block.manifest.inputs[name]):
                    edits = pin(analysis, block, [(reference, output, name)])
                    yield Fix(f"Wire {code(reference.target.text)} to {code(name)}", edits)
    yield from _remove(block, reference, analysis)


def _unknown_output(reference: Reference, outputs: dict[str, Output]) -> Iterator[Diagnostic]:
    source, written = code(reference.target.text), fields_of(reference.item).get("output")
    related = declared(reference.source, "outputs") if reference.source else []
    if reference.output and reference.output.text:
        names = dict.fromkeys([*nearest(reference.output.text, outputs), *outputs])
        message = f"{source} has no output {code(reference.output.text)}; {available('output', outputs)}"
        yield UNKNOWN_OUTPUT.at(reference.output.node, message, change_to(reference.output.node, names), related)
    elif reference.output or written is None or written.value.is_null:
        message = f"`output` must say what to take from {source}; {available('output', outputs)}"
        fixer = misspelt_key_fixer("output", fields_of(reference.item), schema.REFERENCE) or partial(
            _add_output, reference
        )
        yield UNKNOWN_OUTPUT.at((reference.output or reference.target).node, message, fixer, related)


def _add_output(reference: Reference, analysis: Analysis) -> Iterator[Fix]:
    editor, item = analysis.editor, reference.item
    if isinstance(item, MappingNode):
        for name in outputs_of(reference) or ():
            field = {"output": name}
            has_key = "output" in item.fields()
            edits = editor.set_fields(item, field) if has_key else [editor.insert_fields(item, field, after="block")]
            yield Fix(f"Take the output {code(name)}", edits)


def _explain(block: Block, manifest: Manifest, problem: WiringProblem) -> Iterator[Diagnostic]:
    reference, remove = problem.reference, partial(_remove, block, problem.reference)
    if problem.kind in ("unknown-input", "type-mismatch"):
        yield from _wrong_input(block, manifest, reference)
    elif problem.kind == "no-fit" and reference.output:
        message = (
            f"{_describe_output(reference)} has no input to go to: {_why_no_free_input(block, manifest, reference)}"
        )
        yield NO_MATCHING_INPUT.at(reference.output.node, message, remove, declared(block, "inputs"))
    elif problem.replaced_by:
        yield _wired_twice(block, manifest, problem.inputs[0], reference, problem.replaced_by)


def _wrong_input(block: Block, manifest: Manifest, reference: Reference) -> Iterator[Diagnostic]:
    if reference.input is None:
        return
    name, node = reference.input
    fits = fitting(manifest, named_output(reference))
    ranked = sorted(dict.fromkeys([*nearest(name, fits), *fits]), key=block.wiring.wires.__contains__)
    fixer, port = change_to(node, ranked), manifest.inputs.get(name)
    if port is None:
        message = f"{code(block.type_name)} has no input {code(name)}; {available('input', manifest.wired_inputs)}"
        yield UNKNOWN_INPUT.at(node, message, fixer, declared(block, "inputs"))
        return
    if name in manifest.parameters:
        message = f"{code(name)} is a {port.type}, which comes from `args` and cannot be wired"
    else:
        message = f"{_describe_output(reference)} does not fit {code(name)} ({port.type})"
    advice = f"; it fits {listing(fits)}" if fits else ""
    yield TYPE_MISMATCH.at(node, message + advice, fixer, declared(block, "inputs", name))


def _wired_twice(block: Block, manifest: Manifest, name: str, earlier: Reference, later: Reference) -> Diagnostic:
    wiring = block.wiring

    def fixes(analysis: Analysis) -> Iterator[Fix]:
        # Pinned, or they would move into the input that a fix frees.
        others = [each for each in unpinned(block) if not each[0].is_bare]
        replaces_only_one = sum(each.kind == "replaced" and each.inputs == (name,) for each in wiring.problems) == 1
        for reference in (later, earlier) if replaces_only_one else (later,):
            for free in fitting(manifest, named_output(reference)):
                if free not in wiring.wires and reference.output:
                    edits = pin(analysis, block, [(reference, reference.output.text, free), *others])
                    yield Fix(f"Wire {code(reference.target.text)} to {code(free)}", edits)
        yield from _remove(block, earlier if replaces_only_one and not others else later, analysis)

    message = f"{code(name)} is wired twice: {code(later.target.text)} replaces {code(earlier.target.text)}"
    place = (later.input or later.target).node
    return INPUT_WIRED_TWICE.at(place, message, fixes, [Related(earlier.target.node, "this reference is dropped")])


def _describe_output(reference: Reference) -> str:
    output = named_output(reference)
    if output is None or reference.output is None:
        return code(reference.target.text)
    return f"{code(reference.output.text)} of {code(reference.target.text)} ({output.type})"


def _typed(ports: dict[str, Input] | dict[str, Output]) -> str:
    return joined([f"{code(name)} ({port.type})" for name, port in ports.items()])


def _why_no_free_input(block: Block, manifest: Manifest, reference: Reference) -> str:
    only = named_output(reference)
    outputs = [only] if only else list((outputs_of(reference) or {}).values())
    fits = dict.fromkeys(name for output in outputs for name in fitting(manifest, output))
    wires = block.wiring.wires
    if not manifest.wired_inputs:
        return f"{code(block.type_name)} takes no input from other blocks"
    if not outputs:
        return "it has no outputs"
    if not fits:
        return f"{code(block.type_name)} takes only {_typed(manifest.wired_inputs)}"
    if any(name not in wires for name in fits):
        return "another reference already takes its output"
    return joined([f"{code(name)} is taken by {code(wires[name].reference.target.text)}" for name in fits])


def _remove(block: Block, reference: Reference, analysis: Analysis) -> Iterator[Fix]:
    yield Fix(f"Remove the reference to {code(reference.target.text)}", remove_reference(analysis, block, reference))


def _missing_input(block: Block, name: str, port: Input, unused: list[Reference]) -> Diagnostic:
    reasons = []
    for reference in unused[:_MOST_SOURCES]:
        outputs = outputs_of(reference) or {}
        if any(output.feeds(port) for output in outputs.values()):
            reasons.append(f"; {code(reference.target.text)} is listed again, and a bare id takes an output only once")
        else:
            gives = f"only {_typed(outputs)}" if outputs else "nothing"
            reasons.append(f"; {code(reference.target.text)} gives {gives}")
    message = f"nothing is wired to the input {code(name)} ({port.type}) of {code(block.type_name)}{''.join(reasons)}"
    message += ", and it has no `uri` either" * (block.type_name == _READER)
    place = block.fields["inputs"].key if "inputs" in block.fields else (block.name.node if block.name else block.head)
    fixer = misspelt_key_fixer("inputs", block.fields, schema.BLOCK) or partial(_wire_source, block, name, port)
    return MISSING_INPUT.at(place, message, fixer, declared(block, "inputs", name))


def _wire_source(block: Block, name: str, port: Input, analysis: Analysis) -> Iterator[Fix]:
    candidates = [
        (source, output_name, output)
        for source in analysis.usable_sources(block.key, block.entry.start)
        for output_name, output in (source.manifest.outputs if source.manifest else {}).items()
        if output.feeds(port)
    ]
    candidates.sort(key=lambda candidate: (candidate[2].clashes_with(port), candidate[0].key in analysis.mentions))
    for source, output_name, _ in islice(candidates, _MOST_SOURCES):
        reference: Data = {"block": source.label, "output": output_name, "as": name}
        edits = add_reference(analysis, block, reference)
        yield Fix(f"Wire {code(output_name)} of {code(source.label)} to {code(name)}", edits)


def _check_formats(block: Block, manifest: Manifest) -> Iterator[Diagnostic]:
    for name, reference, output_name, _, _ in block.wiring.wires.values():
        output, port = (outputs_of(reference) or {})[output_name], manifest.inputs[name]
        if output.clashes_with(port):
            message = (
                f"{code(output_name)} of {code(reference.target.text)} is a {output.family} ({output.format}), "
                f"but {code(name)} takes a {port.family} ({port.format})"
            )
            yield FORMAT_MISMATCH.at(reference.target.node, message, related=declared(block, "inputs", name))
