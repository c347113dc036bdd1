"""The parameters that one run overrides."""

import hashlib
import re

from spade_blocks.args.path_values import file_name, percent_escaped
from spade_blocks.args.placeholders import as_text
from spade_blocks.wording import nearest
from spade_lsp.analysis.model import Analysis
from spade_lsp.analysis.wording import available, code, suggestion

_LONGEST_IN_NAME = 100
# Readers such as Polars take a path with brackets for a pattern.
_RESERVED = re.compile(r"[,=+\[\]]")


def why_unusable(analysis: Analysis) -> str | None:
    """None if each override names a parameter, and gives it a value."""
    known = analysis.params or {}
    for name in analysis.overrides:
        if name not in known:
            advice = suggestion(nearest(name, known)) or f"; {available('parameter', known)}"
            return f"the pipeline has no parameter {code(name)}{advice}"
        # An unset variable of the shell gives this, and no row would pass a comparison with null.
        if known[name] is None and not analysis.overrides[name]:
            return f"{code(name)} has no value; to make it null, write `null`"
    return None


def results_name(pipeline: str, analysis: Analysis) -> str:
    """Such as `survey@min=5,state=ME`, so that each set of overrides has its own folder."""
    if not (analysis.overrides and analysis.params):
        return pipeline
    text = ",".join(f"{_escaped(name)}={_escaped(analysis.params[name])}" for name in sorted(analysis.overrides))
    if len(encoded := text.encode()) > _LONGEST_IN_NAME:
        start = encoded[: _LONGEST_IN_NAME - 13].decode(errors="ignore")
        text = f"{start}~{hashlib.sha256(encoded).hexdigest()[:12]}"
    return f"{pipeline}@{text}"


def _escaped(value: object) -> str:
    if isinstance(value, list):
        return "+".join(map(_escaped, value))
    text = as_text(value).encode(errors="backslashreplace").decode()
    return text and percent_escaped(_RESERVED, file_name(text))
