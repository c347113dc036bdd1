"""Decides which output feeds which input, exactly as Spade does, and records why."""

from spade_lsp.analysis.model import Block, Reference, Wire, Wiring, WiringProblem
from spade_lsp.catalog.manifest import Manifest, Output


def wire(block: Block) -> Wiring:
    if block.manifest is None:
        return Wiring()
    resolver = _WiringResolver(block.manifest)
    if block.has_unread_references:
        resolver.mark_all_uncertain()
    for reference in block.references:
        if not reference.is_bare:
            resolver.explicit(reference)
    for reference in block.references:
        if reference.is_bare:
            resolver.bare(reference)
    return resolver.wiring


def outputs_of(reference: Reference) -> dict[str, Output] | None:
    """What the referenced block has to give; None if that is unknown."""
    source = reference.source
    return source.manifest.outputs if source and source.manifest else None


def named_output(reference: Reference) -> Output | None:
    return (outputs_of(reference) or {}).get(reference.output.text) if reference.output else None


def fitting(manifest: Manifest, output: Output | None) -> list[str]:
    """The wired inputs that the output can feed; all of them for an unknown output."""
    return [name for name, port in manifest.wired_inputs.items() if output is None or output.feeds(port)]


class _WiringResolver:
    def __init__(self, manifest: Manifest) -> None:
        self.wiring = Wiring()
        self._manifest = manifest
        self._used: set[tuple[str, str]] = set()
        self._ambiguous_inputs: set[str] = set()

    def mark_all_uncertain(self) -> None:
        self.wiring.uncertain_inputs.update(self._free(None))

    def explicit(self, reference: Reference) -> None:
        output = named_output(reference)
        if reference.output:
            self._used.add((reference.key, reference.output.text))
        if reference.input:
            self._into_named(reference, reference.input.text, output)
        elif reference.output is None or output is None:
            self.mark_all_uncertain()
        elif free := sorted(self._free(output), key=_byte_order):
            self._into_first(reference, reference.output.text, free)
        else:
            self._add_problem(WiringProblem("no-fit", reference), self._free(None))

    def bare(self, reference: Reference) -> None:
        outputs = outputs_of(reference)
        if outputs is None:
            self.mark_all_uncertain()
            return
        unused = {name: port for name, port in outputs.items() if (reference.key, name) not in self._used}
        wanted = {name: free for name, port in unused.items() if (free := self._free(port))}
        inputs = [name for free in wanted.values() for name in free]
        distinct = tuple(dict.fromkeys(inputs))
        if not wanted:
            self._add_problem(WiringProblem("unused", reference), [])
        elif len(inputs) > len(wanted) or self._ambiguous_inputs.intersection(inputs):
            if self._ambiguous_inputs or self.wiring.uncertain_inputs.isdisjoint(inputs):
                self._add_problem(WiringProblem("many-inputs", reference, distinct, tuple(wanted)), inputs)
                self._ambiguous_inputs.update(inputs)
            self.wiring.uncertain_inputs.update(inputs)
        else:
            self._into_only(reference, {output: free[0] for output, free in wanted.items()})

    def _into_named(self, reference: Reference, name: str, output: Output | None) -> None:
        port = self._manifest.inputs.get(name)
        if port is None:
            self._add_problem(WiringProblem("unknown-input", reference), self._free(output))
        elif name not in fitting(self._manifest, output):
            self._add_problem(WiringProblem("type-mismatch", reference), [name, *self._free(output)])
        elif reference.output is None or output is None:
            self.wiring.uncertain_inputs.add(name)
        else:
            if earlier := self.wiring.wires.get(name):
                self._add_problem(WiringProblem("replaced", earlier.reference, (name,), replaced_by=reference), [])
            self.wiring.wires[name] = Wire(name, reference, reference.output.text, "named")

    def _into_first(self, reference: Reference, output: str, free: list[str]) -> None:
        first, *others = [name for name in free if name not in self.wiring.uncertain_inputs] or free[:1]
        self.wiring.wires[first] = Wire(first, reference, output, "first-fit" if others else "only-fit", tuple(others))

    def _into_only(self, reference: Reference, inputs: dict[str, str]) -> None:
        for name in dict.fromkeys(inputs.values()):
            output, *other_outputs = (output for output, wanted in inputs.items() if wanted == name)
            if not other_outputs:
                self.wiring.wires[name] = Wire(name, reference, output, "only-fit")
                self._used.add((reference.key, output))
            elif name not in self.wiring.uncertain_inputs:
                self._add_problem(WiringProblem("many-outputs", reference, (name,), (output, *other_outputs)), [name])

    def _free(self, output: Output | None) -> list[str]:
        return [name for name in fitting(self._manifest, output) if name not in self.wiring.wires]

    def _add_problem(self, problem: WiringProblem, uncertain_inputs: list[str]) -> None:
        self.wiring.problems.append(problem)
        self.wiring.uncertain_inputs.update(uncertain_inputs)


def _byte_order(name: str) -> bytes:
    return name.encode(errors="surrogatepass")
