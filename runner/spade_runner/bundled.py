"""All that the engine asks of the bundled blocks. Imports are lazy, so that workers start quickly."""

import importlib.util
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import spade_blocks
from spade_runner.errors import InternalError, describe, traceback_of
from spade_runner.jobs import BlockWarning

if TYPE_CHECKING:
    from spade_blocks.fingerprints import SourceVersion

FOLDER = Path(spade_blocks.__file__).resolve().parent
MODULES = ("spade_blocks.fingerprints", "spade_blocks.running")
"""What a worker imports for any bundled block."""


def has_block(name: str) -> bool:
    from spade_blocks.registry import BLOCKS

    return name in BLOCKS


def library_files() -> list[str]:
    """A file of each library whose upgrade can change a bundled block's result."""
    specs = map(importlib.util.find_spec, spade_blocks.LIBRARIES)
    return [spec.origin for spec in specs if spec and spec.origin]


def library_versions() -> dict[str, str]:
    """From the names of their folders, since `importlib.metadata` is slow to import."""
    packages = (Path(file).parent for file in library_files())
    found = (folder.stem for each in packages for folder in each.parent.glob(f"{each.name}-*.dist-info"))
    return {name: version for name, _, version in (stem.partition("-") for stem in found)}


def run(name: str, folder: str, base: str) -> tuple[int, list[BlockWarning], str | None]:
    """The exit status, the warnings and the error."""
    from spade_blocks.running import run_block

    with _hiding_credentials():
        status, warnings, error = run_block(name, Path(folder), Path(base))
    warned = [BlockWarning(each.message, each.code, each.column) for each in warnings]
    return status, warned, error.message if error else None


def source_versions(name: str, args: Mapping[str, object], base: Path) -> "list[SourceVersion] | None":
    from spade_blocks import fingerprints

    with _hiding_credentials():
        return fingerprints.source_versions(name, args, base)


def url_version(url: str) -> "SourceVersion":
    from spade_blocks import fingerprints

    with _hiding_credentials():
        return fingerprints.url_version(url)


def can_preview(file_name: str) -> bool:
    return file_name.lower().endswith(spade_blocks.PREVIEWED_EXTENSIONS)


def preview_as_json(path: str) -> str:
    from spade_blocks.tables.preview import preview_table

    table = preview_table(Path(path))
    return json.dumps(table._asdict() if table else None)


@contextmanager
def _hiding_credentials() -> Iterator[None]:
    """The text of a bug may quote a URL from the args, and is meant to be sent with a report."""
    from spade_blocks.wording import without_credentials

    try:
        yield
    except Exception as error:
        if not (traceback := traceback_of(error)):
            raise
        raise InternalError(without_credentials(describe(error)), without_credentials(traceback)) from None
