"""Whether a source collection holds the code that a manifest would start."""

from pathlib import Path

from spade_lsp.analysis.wording import code, escaped
from spade_lsp.catalog.block_type import BlockType
from spade_platform.paths import is_on_another_server
from spade_runner.errors import RunError
from spade_runner.preparation.commands import entry_files, find_collection, language_conflict


def entry_fault(block_type: BlockType) -> str | None:
    """Why the block could not start."""
    manifest = block_type.manifest
    if manifest is None or block_type.source.path is None:
        return None
    path = Path(block_type.source.path)
    folder, entry = path.parent.parent, manifest.entrypoint or path.stem
    try:
        collection = find_collection(folder)
        if conflict := language_conflict(collection, entry):
            return escaped(conflict)
        files = entry_files(collection, entry)
        if not files or any(is_on_another_server(file, folder) or (folder / file).is_file() for file in files):
            return None
    except (RunError, OSError, ValueError):
        return None
    return f"the collection has no {code(files[0])} for this block to start"
