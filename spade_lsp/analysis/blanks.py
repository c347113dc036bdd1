"""Tells an arg that was left empty, as completion leaves it, from one that is empty on purpose."""

import re
from typing import Literal

from spade_lsp.catalog.manifest import Manifest

# Spade wants a key for every arg, so its manifests say in words which of them may be empty.
_MAY_BE_EMPTY = re.compile(
    r"""(?i)optional|(?<!non-)empty|blank|default|omit|unset|ignored|unused|exclusive|\bonly\b"""
    r"""|required (?:for|if|when)|\b(?:if|when) (?:set|given|provided|any)|""|''"""
)
_OFTEN_EMPTY = re.compile(
    r"(?i)(?:^|_)(?:prefix|suffix|sep|separator|fill|missing|na|null|replacement|comment|note|label|title|extra|options)"
    r"s?(?:_|$)"
)


def needs_text(name: str, manifest: Manifest) -> Literal["yes", "perhaps", "no"]:
    """It is "perhaps" if the manifest says nothing about the arg."""
    port = manifest.parameters[name]
    if port.optional or port.default is not None or _MAY_BE_EMPTY.search(port.description or ""):
        return "no"
    # As in "Mutually exclusive with `state`".
    others = [manifest.description, *(each.description for each in manifest.inputs.values())]
    if any(text and f"`{name}`" in text and _MAY_BE_EMPTY.search(text) for text in others):
        return "no"
    if port.syntax:
        return "yes"
    if _OFTEN_EMPTY.search(name):
        return "no"
    return "yes" if port.description else "perhaps"
