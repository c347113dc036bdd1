"""Hashes the sources of a run for its record. Each version of a file is read once, in whichever run."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from spade_runner.jobs import StoredFile
from spade_runner.preparation.sources import SourceFile
from spade_runner.state import layout
from spade_runner.state.store import Store
from spade_runner.system import files

_MOST_BYTES = 4 * 2**30
"""A block may name an archive, and read a small part of it."""


class SourceDigests:
    def __init__(self, store: Store) -> None:
        self._path = Path(store.folder, layout.SOURCE_DIGESTS, store.identity.pipeline)
        self._known = _read(self._path)
        self._used: dict[str, str] = {}

    def of(
        self, sources: list[SourceFile], copies: Iterable[StoredFile], is_needed: Callable[[], bool]
    ) -> dict[str, str]:
        """For those that it can tell. Among `copies`, a source's name and size find its hash."""
        copied = {(file.name, file.size): file.digest for file in copies}
        may_read = sum(source.size or 0 for source in sources) <= _MOST_BYTES
        digests = {}
        for source in sources:
            key = f"{source.stamp} {source.name}"
            digest = copied.get((os.path.basename(source.name), source.size or 0))
            digest = digest or (self._known.get(key) if source.stamp else None)
            if not digest and may_read and source.stamp:
                digest = _digest_if_unchanged(source, is_needed)
            if digest:
                digests[source.name] = self._used[key] = digest
        return digests

    def save(self, is_full_run: bool) -> None:
        kept = self._used if is_full_run else self._known | self._used
        if kept != self._known:
            with suppress(OSError):
                self._path.parent.mkdir(exist_ok=True)
                files.write_atomically(str(self._path), json.dumps(kept))


def digests_by_stamp(path: Path) -> dict[tuple[str, str], str]:
    """By a file's stamp as text and its name without the folder, which may have moved."""
    keys = ((str(key).partition(") "), digest) for key, digest in _read(path).items())
    return {(f"{stamp})", os.path.basename(name)): digest for (stamp, _, name), digest in keys}


def _read(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _digest_if_unchanged(source: SourceFile, is_needed: Callable[[], bool]) -> str | None:
    digest = hashlib.sha256()
    with suppress(OSError), open(source.name, "rb", buffering=0) as stream:
        while is_needed() and files.stamp(source.name, os.fstat(stream.fileno())) == source.stamp:
            if not (chunk := stream.read(2**20)):
                return digest.hexdigest()
            digest.update(chunk)
    return None
