"""The args of a block that its manifest declares as paths."""

from spade_blocks.args.paths import is_relative_path
from spade_lsp.analysis.model import Block, Word
from spade_lsp.analysis.reading import word_at


def relative_paths(block: Block) -> dict[str, Word]:
    """Those that start at the pipeline's folder or at `~`."""
    return {
        name: word
        for name in (block.manifest.path_args if block.manifest else ())
        if (word := word_at(block.args, name)) and is_relative_path(name, word.text)
    }


def written_files(block: Block) -> dict[str, Word]:
    ports = block.manifest.path_args if block.manifest else {}
    written = (name for name, port in ports.items() if port.syntax == "write-file")
    return {name: word for name in written if (word := word_at(block.args, name))}
