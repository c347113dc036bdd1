"""Completion, in text that is by its nature half typed."""

from collections.abc import Iterator
from itertools import islice

from spade_lsp.analysis.model import Analysis
from spade_lsp.ide.completion import arguments, block_types, keys, references
from spade_lsp.ide.completion.arguments import FolderLister
from spade_lsp.ide.completion.items import Completion
from spade_lsp.ide.completion.slots import Slot, find_slots

MAX_ITEMS = 100


def complete(analysis: Analysis, offset: int, list_folder: FolderLister) -> tuple[list[Completion], bool]:
    """The items, best first, and whether there were more than an editor needs until another letter is typed."""
    slots = find_slots(analysis, offset)
    items = list(islice((item for slot in slots for item in _items(slot, list_folder)), MAX_ITEMS + 1))
    return items[:MAX_ITEMS], len(items) > MAX_ITEMS or any(slot.is_narrowed for slot in slots)


def _items(slot: Slot, list_folder: FolderLister) -> Iterator[Completion]:
    if slot.analysis.declares:
        return keys.in_manifest(slot)
    match slot.path, slot.is_key:
        case ("blocks", int(), "args"), True:
            return arguments.names(slot)
        case ("blocks", int(), "args"), False if slot.follows_key:
            return arguments.first_args(slot)
        case ("blocks", int(), "args", str(name)), False:
            return arguments.values(slot, name, list_folder)
        case ("blocks", int()), False:
            return block_types.new_blocks(slot)
        case ("blocks", int(), "name"), False:
            return block_types.names(slot)
        case ("blocks", int(), "id"), False:
            return references.own_ids(slot)
        case ("blocks", int(), "inputs"), False if slot.follows_key:
            return references.whole_lists(slot)
        case ("blocks", int(), "inputs", int()), False:
            return references.list_items(slot)
        case ("blocks", int(), "inputs", int(), str(key)), False:
            return references.fields(slot, key)
    return keys.in_pipeline(slot)
