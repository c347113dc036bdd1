"""Whether a source collection holds the code that a manifest would start."""

from pathlib import Path

from spade_lsp.catalog.block_type import BlockType
from spade_runner.errors import RunError
from spade_runner.recipes.commands import find_collection


def missing_entry(block_type: BlockType) -> str | None:
    """The file that should be there and is not. An executable's entries cannot be known without running it."""
    manifest = block_type.manifest
    if manifest is None or block_type.source.path is None:
        return None
    path = Path(block_type.source.path)
    folder, entry = path.parent.parent, manifest.entrypoint or path.stem
    try:
        collection = find_collection(folder)
        if collection.kind == "r":
            files = [entry if entry.endswith((".R", ".r")) else f"R/{entry}.R"]
        elif collection.kind == "python":
            files = _python_files(folder, collection.name, entry)
        else:
            return None
        return files[0] if files and not any((folder / file).is_file() for file in files) else None
    except (RunError, OSError, ValueError):
        return None


def _python_files(folder: Path, project: str, entry: str) -> list[str]:
    if entry.endswith(".py"):
        return [entry]
    module = entry.split(".") if "." in entry else [project.replace("-", "_"), entry]
    roots = ["src/", ""] if (folder / "src").is_dir() else [""]
    if "." in entry and not any((folder / root / module[0]).exists() for root in roots):
        return []  # It may be a module of a dependency.
    return [root + "/".join(module) + ending for root in roots for ending in (".py", "/__main__.py")]
