"""Completes the names and values of args, and local paths in those that are declared as paths."""

from collections.abc import Callable, Iterator

from spade_blocks.args.paths import is_url
from spade_lsp.analysis.rewriting import starting_value, typed_choice
from spade_lsp.catalog.manifest import Input
from spade_lsp.ide.completion.items import Completion, key_item, value_item
from spade_lsp.ide.completion.slots import Slot
from spade_lsp.ide.describing import describe_port, port_traits
from spade_lsp.syntax.nodes import Data

FolderLister = Callable[[str], list[str]]
"""The names in a folder that is given as a pipeline would write it. Those of folders end in a slash."""


def names(slot: Slot) -> Iterator[Completion]:
    written = slot.written_keys
    for name, port in _parameters(slot).items():
        if name not in written:
            yield key_item(slot, name, port_traits(port), describe_port(name, port))


def values(slot: Slot, name: str, list_folder: FolderLister) -> Iterator[Completion]:
    port = _parameters(slot).get(name)
    if port:
        default = starting_value(port) if port.default else None
        known: list[Data] = [typed_choice(choice, port) for choice in port.choices]
        known = known or ([True, False] if port.type == "boolean" else [default] if port.default else [])
        for value in sorted(known, key=lambda value: value != default):
            yield value_item(slot, value, "value", "default" if value == default else "", describe_port(name, port))
    if slot.block and slot.block.manifest and name in slot.block.manifest.path_args:
        yield from _paths(slot, list_folder)


def _parameters(slot: Slot) -> dict[str, Input]:
    return slot.block.manifest.parameters if slot.block and slot.block.manifest else {}


def _paths(slot: Slot, list_folder: FolderLister) -> Iterator[Completion]:
    folder, slash, begun = slot.token.typed.rpartition("/")
    if is_url(slot.token.typed):
        return
    found = [name for name in list_folder(folder + slash) if name[0] != "." or begun.startswith(".")]
    for name in slot.narrow((folder + slash + name, name) for name in found):
        path, is_folder = folder + slash + name, name.endswith("/")
        item = value_item(slot, path, "folder" if is_folder else "file")
        yield item._replace(label=name, filter_text=path)
