"""Wiring that the file leaves open, so that Spade refuses it, picks at random, or goes by order."""

from collections.abc import Iterator
from functools import partial

from spade_lsp.analysis.assignments import assignments
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis, Block, Reference, Wire, WiringProblem
from spade_lsp.analysis.rewriting import Pin, pin, unpinned
from spade_lsp.analysis.wiring import fitting, named_output, outputs_of
from spade_lsp.analysis.wording import code, joined, listing
from spade_lsp.catalog.manifest import Manifest

AMBIGUOUS_MATCH = Rule(
    "ambiguous-match",
    "error",
    "A bare reference fits several inputs. Fix: pin every reference with `as`; there is an action for each sensible "
    "assignment, ranked by format, name and order.",
)
AMBIGUOUS_OUTPUT = Rule(
    "ambiguous-output",
    "error",
    "Several outputs of a bare reference fit one input, and Spade picks one at random on each run. Fix: each output.",
)
ORDER_DEPENDENT_WIRING = Rule(
    "order-dependent-wiring",
    "warning",
    "A reference with `output` and no `as` fits several inputs. Spade gives it the first free one by name, so "
    "reordering the list swaps the sides of a join in silence. Fixes: pin it as now wired; swap.",
)


def check(block: Block, manifest: Manifest) -> Iterator[Diagnostic]:
    problems = block.wiring.problems
    if ambiguities := [problem for problem in problems if problem.kind == "many-inputs"]:
        yield _ambiguous_match(block, manifest, ambiguities)
    for problem in problems:
        if problem.kind == "many-outputs":
            message = (
                f"{listing(problem.outputs)} of {code(problem.reference.target.text)} each fit "
                f"{code(problem.inputs[0])}, and Spade picks one at random; say which with `output`"
            )
            yield AMBIGUOUS_OUTPUT.at(problem.reference.target.node, message, partial(_pick_output, block, problem))
    for wire in block.wiring.wires.values():
        if wire.reason == "first-fit":
            message = (
                f"{_source(wire.reference, wire.output)} goes to {code(wire.input)} only by its place in the list; "
                f"it also fits {listing(wire.alternatives)}, so say which with `as`"
            )
            fixer = partial(_pin_or_swap, block, manifest, wire)
            yield ORDER_DEPENDENT_WIRING.at(wire.reference.target.node, message, fixer)


def _ambiguous_match(block: Block, manifest: Manifest, ambiguities: list[WiringProblem]) -> Diagnostic:
    first, *others = ambiguities
    message = (
        f"ambiguous type match: {code(first.reference.target.text)} fits the inputs {listing(first.inputs)} of "
        f"{code(block.type_name)}; say which with `as`"
    )
    related = [Related(other.reference.target.node, f"this fits {listing(other.inputs)} too") for other in others]

    def fixes(analysis: Analysis) -> Iterator[Fix]:
        for pins in assignments(manifest, ambiguities):
            yield Fix(f"Wire {_describe(pins)}", pin(analysis, block, [*unpinned(block), *pins]))

    return AMBIGUOUS_MATCH.at(first.reference.target.node, message, fixes, related)


def _pick_output(block: Block, problem: WiringProblem, analysis: Analysis) -> Iterator[Fix]:
    reference = problem.reference
    also_wired = [(reference, wire.output, wire.input) for wire in block.wiring.of(reference)]
    for output in problem.outputs:
        chosen = (reference, output, problem.inputs[0])
        yield Fix(f"Wire {_describe([chosen])}", pin(analysis, block, [chosen, *also_wired]))


def _pin_or_swap(block: Block, manifest: Manifest, wire: Wire, analysis: Analysis) -> Iterator[Fix]:
    pins = unpinned(block)
    yield Fix(f"Pin as now wired: {_describe(pins)}", pin(analysis, block, pins))
    for name in wire.alternatives:
        occupant = block.wiring.wires.get(name)
        if occupant is None or (occupant.reason != "named" and _could_take(manifest, occupant, wire.input)):
            traded = {wire.input: name, name: wire.input}
            swapped = [(reference, output, traded.get(taken, taken)) for reference, output, taken in pins]
            yield Fix(f"Swap: {_describe(swapped)}", pin(analysis, block, swapped))


def _could_take(manifest: Manifest, wire: Wire, name: str) -> bool:
    output = named_output(wire.reference) or (outputs_of(wire.reference) or {})[wire.output]
    return name in fitting(manifest, output)


def _describe(pins: list[Pin]) -> str:
    return joined([f"{_source(reference, output)} as {code(name)}" for reference, output, name in pins])


def _source(reference: Reference, output: str) -> str:
    which = f"{code(output)} of " if len(outputs_of(reference) or ()) > 1 else ""
    return which + code(reference.target.text)
