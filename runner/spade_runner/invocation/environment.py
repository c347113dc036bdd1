"""The variables that a block is given, secrets among them. They are read where the block runs, and never sent."""

import functools
import json
import os
import re

from spade_runner.errors import RunError
from spade_runner.jobs import JobTemplate

_ALWAYS = re.compile(r"HOME|PATH|LANG|LANGUAGE|LC_\w+|TZ|LD_LIBRARY_PATH|R_LIBS(_USER|_SITE)?")
_WITH_NETWORK = re.compile(
    r"(AWS|AZURE|GOOGLE|GDRIVE|ONEDRIVE|DROPBOX|SFTP|WEBDAV|SSL_CERT)_\w+|\w+_CA_BUNDLE|(?i:(https?|ftp|all|no)_proxy)"
)


def block_environment(
    template: JobTemplate, secrets: dict[str, str], cache_home: str, confined: bool
) -> dict[str, str]:
    return _inherited(template.network, confined) | {
        "SPADE_BLOCK_MANIFEST": template.manifest,
        "SPADE_SECRETS": json.dumps(secrets),
        "XDG_CACHE_HOME": cache_home,
    }


def read_secrets(names: dict[str, str]) -> dict[str, str]:
    return {logical: _read_secret(stored) for logical, stored in names.items()}


@functools.cache
def _inherited(network: bool, confined: bool) -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if _ALWAYS.fullmatch(name) or (network and _WITH_NETWORK.fullmatch(name)) or (name == "TMPDIR" and not confined)
    }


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
        raise RunError(f"the secret {stored!r} is not set: set {variable}, or run `keyring set spade {stored}`")
    return value
