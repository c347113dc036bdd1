"""Completes the names and values of args, and local paths in those that are declared as paths."""

from collections.abc import Callable, Iterator

from spade_blocks.args.paths import is_url
from spade_lsp.analysis.rewriting import starting_value, typed_choice
from spade_lsp.catalog.manifest import Input
from spade_lsp.ide.completion.items import Completion, Template, escaped_for_snippet, key_item, value_item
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


def first_args(slot: Slot) -> Iterator[Completion]:
    """Right after `args:`, where a mapping belongs: all that are required, and then each by itself."""
    if slot.token.quote or slot.patched.unread:
        return
    ports = _parameters(slot)
    if len(required := [name for name, port in ports.items() if not port.optional]) > 1:
        template = Template(slot)
        item = value_item(slot, ", ".join(required), "snippet", "required args", "Each with a blank to fill in.")
        yield _as_mapping(slot, item, template, {name: template.arg(ports[name]) for name in required})
    for name, port in ports.items():
        template = Template(slot)
        item = value_item(slot, name, "key", port_traits(port), describe_port(name, port))
        yield _as_mapping(slot, item, template, {name: template.arg(port)})


def values(slot: Slot, name: str, list_folder: FolderLister) -> Iterator[Completion]:
    port = _parameters(slot).get(name)
    if port:
        default = starting_value(port) if port.default else None
        known: list[Data] = [typed_choice(choice, port) for choice in port.choices]
        known = known or ([True, False] if port.type == "boolean" else [default] if port.default else [])
        for value in sorted(known, key=lambda value: value != default):
            yield value_item(slot, value, "value", "default" if value == default else "", describe_port(name, port))
    if slot.block and slot.block.manifest and name in slot.block.manifest.path_args:
        yield from _paths(slot, list_folder, with_files=slot.block.manifest.path_args[name].syntax == "read-file")


def _parameters(slot: Slot) -> dict[str, Input]:
    return slot.block.manifest.parameters if slot.block and slot.block.manifest else {}


def _as_mapping(slot: Slot, item: Completion, template: Template, args: dict[str, Data]) -> Completion:
    """In block style it starts on the next line, and takes the place of the space after the colon."""
    if slot.in_flow or slot.parent is None:
        return template.item(item, template.lines(args))
    text, column = slot.analysis.document.source.text, slot.patched.source.column(slot.parent.start)
    colon_end = text.rindex(":", 0, item.start) + 1
    item = template.item(item, ["", *template.lines(args)], column + slot.analysis.editor.step)
    return item._replace(
        start=colon_end,
        text=item.text.lstrip(" "),
        snippet=item.snippet and item.snippet.lstrip(" "),
        filter_text=text[colon_end : item.start] + item.label,
    )


def _paths(slot: Slot, list_folder: FolderLister, with_files: bool) -> Iterator[Completion]:
    """A destination is offered no file, since to accept one by accident would overwrite it."""
    if is_url(typed := slot.token.typed):
        return
    separators = "/" if slot.token.quote == '"' else "/\\"  # In double quotes a backslash begins an escape.
    folder = typed[: max(map(typed.rfind, separators)) + 1]
    begun = typed.removeprefix(folder)
    found = [name for name in list_folder(folder) if name[0] != "." or begun.startswith(".")]
    for name in slot.narrow((folder + name, name) for name in found if with_files or name.endswith("/")):
        path, is_folder = folder + name, name.endswith("/")
        item = value_item(slot, path, "folder" if is_folder else "file")._replace(label=name, filter_text=path)
        if is_folder and not item.text.endswith("/"):
            # The path goes on inside its closing quote.
            item = item._replace(snippet=f"{escaped_for_snippet(item.text[:-1])}$0{item.text[-1]}")
        yield item
