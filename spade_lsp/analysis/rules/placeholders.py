"""`${item.NAME}` and `${params.NAME}`, as far as the pipeline's text decides whether a run can fill them in."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from spade_blocks.args.placeholders import PlaceholderValues
from spade_blocks.args.substitution import substitute_arg
from spade_blocks.findings import BlockError
from spade_blocks.wording import nearest
from spade_lsp.analysis.arg_values import arg_span, arg_value
from spade_lsp.analysis.diagnostics import Diagnostic, Fix, Related, Rule
from spade_lsp.analysis.model import Analysis, Block, PlaceholderUse
from spade_lsp.analysis.placeholders import item_names, respell, span_of
from spade_lsp.analysis.rewriting import add_reference
from spade_lsp.analysis.wording import available, code, escaped, listing, suggestion
from spade_lsp.syntax.nodes import MappingNode

UNKNOWN_PLACEHOLDER = Rule(
    "unknown-placeholder",
    "error",
    "`${item.NAME}` stands outside any map or names no value of the item, or `${params.NAME}` names no parameter. In a "
    "pipeline without `params`, such text stays as it is, and this is a hint. Fix: the nearest name, join a map, or "
    "add the parameter.",
)
PARAM_VALUE = Rule(
    "param-value",
    "error",
    "A parameter's value cannot stand where its placeholder does, as with text for a number, a list in a path, or `..` "
    "inside a path.",
)

_MOST_MAPS = 3


def check(analysis: Analysis) -> Iterator[Diagnostic]:
    for block in analysis.blocks:
        if block.placeholders:
            unknown = [(use, fault) for use in block.placeholders if (fault := _check_name(use, block, analysis))]
            yield from (fault for _, fault in unknown)
            sound = {use.arg for use in block.placeholders} - {use.arg for use, _ in unknown}
            yield from _check_values(block, sorted(sound), analysis)


def _check_name(use: PlaceholderUse, block: Block, analysis: Analysis) -> Diagnostic | None:
    if use.placeholder.scope == "params":
        return None if use.placeholder.name in (analysis.params or ()) else _unknown_param(use, block, analysis)
    if block.context is None:
        return None
    if not block.context:
        message = f"{code(str(use.placeholder))} needs a map's item, but this block is inside no map"
        return UNKNOWN_PLACEHOLDER.at(span_of(use, block, analysis), message, partial(_join_map, block))
    name, names = use.placeholder.name, item_names(block.context[-1], analysis)
    if name == "key" or (name and (names is None or name in names)):
        return None
    return _unknown_value(use, block, ["key", *(names or ())], analysis)


def _unknown_param(use: PlaceholderUse, block: Block, analysis: Analysis) -> Diagnostic:
    name, span = use.placeholder.name, span_of(use, block, analysis)
    meant = nearest(name, analysis.params or ())

    def fixes(analysis: Analysis) -> Iterator[Fix]:
        yield from _respell(use, block, meant, analysis)
        editor, root = analysis.editor, analysis.document.root
        if name and isinstance(root, MappingNode):
            first = editor.insert_fields(root, {"params": {name: ""}}, after="version")
            edits = [first] if analysis.params is None else editor.extend(root, "params", {name: ""})
            yield Fix(f"Add the parameter {code(name)}", edits)

    if analysis.params is None:
        message = f"{code(str(use.placeholder))} stays as it is written, since the pipeline has no `params`"
        return UNKNOWN_PLACEHOLDER.at(span, message, fixes)._replace(severity="hint")
    advice = suggestion(meant) or f"; {available('parameter', analysis.params)}"
    return UNKNOWN_PLACEHOLDER.at(span, f"the pipeline has no parameter {code(name)}{advice}", fixes)


def _unknown_value(use: PlaceholderUse, block: Block, names: list[str], analysis: Analysis) -> Diagnostic:
    name, (*outer, innermost) = use.placeholder.name, block.context or ()
    if name:
        message = f"an item of {code(innermost.label)} has no {code(name)}, only {listing(names)}"
    else:
        message = f"name what to take from the item: {listing(names, 'or')}"
    if owner := next((each for each in outer if name in (item_names(each, analysis) or ())), None):
        message += f"; that is a value of {code(owner.label)}, and a placeholder sees only the innermost map"
    fixer = partial(_respell, use, block, nearest(name, names) or names[::-1])
    return UNKNOWN_PLACEHOLDER.at(span_of(use, block, analysis), message, fixer, [Related(innermost.head, "the map")])


def _check_values(block: Block, args: list[str], analysis: Analysis) -> Iterator[Diagnostic]:
    ports = block.manifest.parameters if block.manifest else {}
    for name in args if analysis.params else ():
        declaration = ports[name].declaration if name in ports else None
        try:
            substitute_arg(name, arg_value(block, name), declaration, PlaceholderValues(analysis.params))
        except BlockError as error:
            span = arg_span(block, error.finding.location, analysis.document.source)
            yield PARAM_VALUE.at(span, escaped(error.finding.message))


def _respell(use: PlaceholderUse, block: Block, names: Iterable[str], analysis: Analysis) -> Iterator[Fix]:
    for name in names:
        yield Fix(
            f"Change to {code(str(use.placeholder._replace(name=name)))}", respell([(block, use)], name, analysis)
        )


def _join_map(block: Block, analysis: Analysis) -> Iterator[Fix]:
    maps = (each for each in analysis.usable_sources(block.key, block.entry.start) if each.kind == "map")
    for map_block in islice(maps, _MOST_MAPS):
        yield Fix(f"Run it for each item of {code(map_block.label)}", add_reference(analysis, block, map_block.label))
