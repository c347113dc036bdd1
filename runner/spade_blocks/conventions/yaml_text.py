"""Writes YAML that means the same to readers of versions 1.1 and 1.2, in any language.

A YAML library would take longer over `invocation.yaml` than a small block takes to run.
"""

import functools
import math
import re
from collections.abc import Mapping

_PLAIN_KEY = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[A-Za-z_][A-Za-z0-9_]*")
_NEEDS_ESCAPE = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]')
_SHORT_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def yaml_text(mapping: Mapping[str, object]) -> str:
    return _text(mapping, "\n") + "\n"


def _text(value: object, new_line: str) -> str:
    """`new_line` begins each line but the first."""
    inner = new_line + "  "
    if isinstance(value, dict) and value:
        entries = [
            f"{_label(key)}:{inner}{_text(child, inner)}"
            if isinstance(child, dict | list) and child
            else f"{_label(key)}: {_scalar(child)}"
            for key, child in value.items()
        ]
        return new_line.join(entries)
    if isinstance(value, list) and value:
        return new_line.join([f"- {_text(child, inner)}" for child in value])
    return _scalar(value)


@functools.lru_cache
def _label(key: str) -> str:
    return key if _PLAIN_KEY.fullmatch(key) else _scalar(key)


def _scalar(value: object) -> str:
    if isinstance(value, str):
        escaped = _NEEDS_ESCAPE.sub(lambda found: _SHORT_ESCAPES.get(found[0], f"\\u{ord(found[0]):04x}"), value)
        return f'"{escaped}"'
    if isinstance(value, float):
        if not math.isfinite(value):
            return repr(value).replace("inf", ".inf").replace("nan", ".nan")
        # YAML 1.1 reads `1e+21` as text.
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    return "null" if value is None else str(value).lower()
