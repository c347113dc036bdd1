"""The sensible ways to assign a block's inputs to ambiguous references."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from spade_lsp.analysis.model import Reference, WiringProblem
from spade_lsp.analysis.rewriting import Pin
from spade_lsp.analysis.wiring import outputs_of
from spade_lsp.catalog.manifest import Manifest

_MOST_TRIED = 5000
_MOST_OFFERED = 6
_MOST_INPUTS = 50


def assignments(manifest: Manifest, ambiguities: list[WiringProblem]) -> list[list[Pin]]:
    """Those that wire the most, ranked by format, then by similarity of names, then by order."""
    wanted = {name for ambiguity in ambiguities for name in ambiguity.inputs}
    inputs = [name for name in manifest.inputs if name in wanted][:_MOST_INPUTS]
    candidates = [(ambiguity.reference, output) for ambiguity in ambiguities for output in ambiguity.outputs]
    options = [
        [
            (reference, output, name)
            for reference, output in candidates
            if _fit(manifest, (reference, output, name)) >= 0
        ]
        for name in inputs
    ]
    found = list(islice(_choose(options, []), _MOST_TRIED))
    most = max(map(_coverage, found))
    places = {candidate: place for place, candidate in enumerate(candidates)}

    def rank(pins: list[Pin]) -> tuple[int, int, int]:
        swaps = sum(places[first[:2]] > places[second[:2]] for first, second in combinations(pins, 2))
        return -sum(_fit(manifest, pin) for pin in pins), -sum(map(_name_similarity, pins)), swaps

    ranked = sorted((pins for pins in found if _coverage(pins) == most), key=rank)
    # Two references to one block can be swapped with no change of meaning.
    distinct = {tuple((pin[0].key, *pin[1:]) for pin in pins): None for pins in ranked}
    by_meaning = {tuple((pin[0].key, *pin[1:]) for pin in pins): pins for pins in reversed(ranked)}
    return [by_meaning[meaning] for meaning in islice(distinct, _MOST_OFFERED)]


def _choose(options: list[list[Pin]], chosen: list[Pin]) -> Iterator[list[Pin]]:
    if not options:
        yield chosen
        return
    taken = {pin[:2] for pin in chosen}
    for pin in options[0]:
        if pin[:2] not in taken:
            yield from _choose(options[1:], [*chosen, pin])
    yield from _choose(options[1:], chosen)


def _coverage(pins: list[Pin]) -> tuple[int, int]:
    return len(pins), len({reference for reference, _, _ in pins})


def _fit(manifest: Manifest, pin: Pin) -> int:
    """Negative where the types do not fit; otherwise, higher where the formats agree better."""
    reference, name, input_name = pin
    output, port = (outputs_of(reference) or {})[name], manifest.inputs[input_name]
    if not output.feeds(port):
        return -1
    if output.clashes_with(port):
        return 0
    same_format = output.format is not None and output.format.lower() == (port.format or "").lower()
    return 4 + same_format + (output.family is not None and output.family == port.family)


def _name_similarity(pin: Pin) -> int:
    reference, output, name = pin
    return len(_words(name) & (_source_words(reference) | _words(output)))


def _source_words(reference: Reference) -> set[str]:
    return _words(reference.target.text) if reference.target.text.startswith("@") else set()


def _words(name: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}
