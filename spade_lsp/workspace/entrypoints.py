"""Whether a source collection holds the code that a manifest would start."""

from pathlib import Path

from spade_lsp.catalog.block_type import BlockType
from spade_platform.paths import is_on_another_server
from spade_runner.errors import RunError
from spade_runner.preparation.commands import entry_files, find_collection


def missing_entry(block_type: BlockType) -> str | None:
    """The file that should be there and is not."""
    manifest = block_type.manifest
    if manifest is None or block_type.source.path is None:
        return None
    path = Path(block_type.source.path)
    folder, entry = path.parent.parent, manifest.entrypoint or path.stem
    try:
        files = entry_files(find_collection(folder), entry)
        if any(is_on_another_server(file, folder) for file in files):
            return None
        return files[0] if files and not any((folder / file).is_file() for file in files) else None
    except (RunError, OSError, ValueError):
        return None
