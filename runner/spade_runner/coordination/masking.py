"""Hides secrets in what a run writes down. People put them into args and parameters too."""

import os
import re
from typing import Any

from spade_blocks.args.placeholders import as_text, texts_in
from spade_blocks.wording import without_credentials
from spade_runner.plan import Plan

_SECRET_NAME = (
    r"pass(?:word|wd|phrase)|pwd|secret|token|credential|(?:api|access|private|account)[_-]?key|authorization"
)
_SECRET_SETTING = re.compile(
    rf"""(?i)((?:{_SECRET_NAME})["']?\s*[=:]\s*(?:bearer |basic )?)("[^"]*"|'[^']*'|[^\s;&,]+)"""
)
MASK = "***"


def masked_params(plan: Plan) -> dict[str, Any]:
    """A parameter is a secret too if an arg uses it where one would stand."""
    args = [block.args for block in plan.blocks]
    written, shown = ("\n".join(texts_in(each)) for each in (args, masked(args)))
    uses = {name: f"params.{name}}}" for name in plan.params or {}}
    hidden = {name: MASK for name, use in uses.items() if shown.count(use) < written.count(use)}
    return dict(masked(plan.params or {})) | hidden


def masked_overrides(plan: Plan) -> dict[str, str]:
    params = masked_params(plan) if plan.overridden else {}
    return {name: as_text(value) for name, value in params.items() if name in plan.overridden}


def masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: MASK if re.search(f"(?i){_SECRET_NAME}", key) else masked(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(masked, value))
    if not isinstance(value, str):
        return value
    for name, secret in os.environ.items():
        value = value.replace(secret, MASK) if secret and name.startswith("SPADE_SECRET_") else value
    return _SECRET_SETTING.sub(rf"\1{MASK}", without_credentials(value))
