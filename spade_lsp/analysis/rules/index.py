"""Every rule, by code."""

from spade_lsp.analysis.diagnostics import Rule
from spade_lsp.analysis.rules import (
    ambiguity,
    arguments,
    block_types,
    data,
    formats,
    identity,
    manifests,
    nesting,
    placeholders,
    portability,
    references,
    structure,
    syntax,
)

_FAMILIES = (
    syntax,
    structure,
    identity,
    block_types,
    references,
    ambiguity,
    formats,
    arguments,
    placeholders,
    nesting,
    portability,
    manifests,
    data,
)

RULES = {rule.code: rule for family in _FAMILIES for rule in vars(family).values() if isinstance(rule, Rule)}
