"""The values of a block's secrets. They are read where the block runs, and never sent."""

import base64
import functools
import os
import re
import sys

from spade_platform.shell import command_to_start
from spade_runner.errors import RunError


def read_secrets(names: dict[str, str]) -> dict[str, str]:
    return {logical: _read_secret(stored) for logical, stored in names.items()}


@functools.cache
def _read_secret(stored: str) -> str:
    variable = "SPADE_SECRET_" + re.sub(r"[^A-Z0-9]", "_", stored.upper())
    if variable in os.environ:
        return os.environ[variable]
    import keyring.errors  # Slow to import, and seldom needed.

    try:
        value = keyring.get_password("spade", stored)
    except keyring.errors.KeyringError:
        raise RunError(f"the secret {stored!r} is not set, and no keychain can be opened: set {variable}") from None
    if value is None:
        command = f"{command_to_start(sys.executable)} -m keyring set spade {stored}"
        raise RunError(f"the secret {stored!r} is not set: set {variable}, or run `{command}`")
    try:
        return _decoded(value)
    except ValueError:
        raise RunError(f"the secret {stored!r} is damaged in the keychain: store it again, or set {variable}") from None


def _decoded(value: str) -> str:
    """On macOS, Spade's keychain library encodes what it stores."""
    match value.partition(":"):
        case "go-keyring-base64", ":", encoded:
            return base64.b64decode(encoded.strip(), validate=True).decode()
        case "go-keyring-encoded", ":", encoded:
            return bytes.fromhex(encoded).decode()
    return value
