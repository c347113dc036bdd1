"""Renames a column that the pipeline makes, or says why that could change what it computes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from string import digits

from spade_blocks.args.columns import is_pattern
from spade_blocks.findings import ArgFix, ArgLocation
from spade_lsp.analysis.arg_values import arg_edits
from spade_lsp.analysis.model import Analysis, Block
from spade_lsp.analysis.placeholders import respell
from spade_lsp.analysis.wording import code
from spade_lsp.ide.columns.navigation import column_references, uses_of
from spade_lsp.ide.columns.resolution import (
    ColumnUse,
    OutputTable,
    column_uses,
    input_tables,
    may_hide_a_column,
    origins_of,
    output_tables,
)
from spade_lsp.ide.refactoring import CannotRename
from spade_lsp.snapshot.facts import ColumnOrigin
from spade_lsp.syntax.source import Edit

Renames = dict[tuple[str, str], str]
"""The new name for the key of each origin."""


def renamable_origins(analysis: Analysis, use: ColumnUse) -> list[ColumnOrigin]:
    name, origins = code(use.mention.name), column_references(analysis, use).origins
    if not origins:
        raise CannotRename(f"Where {name} comes from is not known. Mend any problem before it, or run the pipeline.")
    for origin in origins:
        block = code(origin.block)
        if origin.naming == "file":
            maker = f"the file of {block}" if origin.path else block
            raise CannotRename(f"{name} comes from {maker}. To give it another name, copy it in base.mutate.")
        if origin.naming in ("clash", "pivot"):
            raise CannotRename(f"{block} chooses the name {name}. To give it another, copy it in base.mutate.")
    return origins


def rename_column(analysis: Analysis, use: ColumnUse, wanted: str) -> list[Edit]:
    origins, name = renamable_origins(analysis, use), wanted.strip()
    name = name[1:-1].strip() if len(name) > 2 and name[0] == name[-1] == '"' else name
    if not name or "," in name or not name.isprintable() or is_pattern(name):
        raise CannotRename(f"{code(name)} could not stand in a list of columns.")
    if analysis.document.faults:
        raise CannotRename("A YAML error may hide some uses of this column. Mend it first.")
    renames: Renames = {origin.key: name for origin in origins}
    for block in analysis.order:
        _follow(analysis, block, renames)
    _require_no_unknown_use(analysis, {name for _, name in renames})
    fixes: dict[Block, list[ArgFix]] = defaultdict(list)
    for each in uses_of(analysis, set(renames)):
        fixes[each.block].append(each.mention.changed_to(renames[origins_of(analysis, each)[0].key]))
    for origin in origins:
        if origin.naming == "summary" and (maker := analysis.find(origin.block)):
            fixes[maker].append(_added_name(origin.location or ArgLocation(""), name))
    edits = [edit for block, changes in fixes.items() for edit in _edits(analysis, block, changes)]
    return [*edits, *_item_placeholders(analysis, renames)]


def _item_placeholders(analysis: Analysis, renames: Renames) -> Iterator[Edit]:
    """The values of an item of table.split are named after its columns."""
    for block in analysis.blocks:
        map_block = block.context[-1] if block.context and block.uses_item else None
        for output in output_tables(analysis, map_block) if map_block and map_block.type_name == "table.split" else ():
            for old, new in _renamed(output, renames).items():
                uses = [(block, use) for use in block.placeholders if use.placeholder[:2] == ("item", old)]
                yield from respell(uses, new, analysis)


def _follow(analysis: Analysis, block: Block, renames: Renames) -> None:
    """Adds the names that the block derives from renamed ones, and refuses if it would give anything else."""
    arriving = {
        old: new for each in input_tables(analysis, block).values() for old, new in _renamed(each, renames).items()
    }
    if arriving:
        _require_known_uses(analysis, block, next(iter(arriving)))
    for output in output_tables(analysis, block):
        made = (
            each for column in output.table.columns.values() for each in column.origins if each.block == block.label
        )
        for origin in made:
            if origin.naming == "clash":
                _require_same_suffix(origin, {*arriving, *arriving.values()})
            if old := next((each for each in origin.made_from if each in arriving), None):
                _derive(origin, old, arriving[old], renames)
        names = _renamed(output, renames)
        taken = Counter(names.get(name, name) for name in output.table.columns)
        if repeated := next((name for name, count in taken.items() if count > 1), None):
            raise CannotRename(f"The result of {code(block.label)} already has a column {code(repeated)}.")


def _derive(origin: ColumnOrigin, old: str, new: str, renames: Renames) -> None:
    block = code(origin.block)
    if origin.naming == "summary":
        renames.setdefault(origin.key, new + origin.name.removeprefix(old))
    elif origin.naming == "clash":
        raise CannotRename(f"Both sides of {block} have {code(old)}, so {code(origin.name)} would change too.")
    elif origin.naming == "pivot" and (origin.name == "variable" or origin.name.startswith(f"{old}_")):
        raise CannotRename(f"{block} puts the name {code(old)} into the values or the names of other columns.")


def _require_same_suffix(origin: ColumnOrigin, names: set[str]) -> None:
    """A join calls a column `v_right2` because `v_right` is taken."""
    if rival := next((name for name in names if name.rstrip(digits) == origin.name.rstrip(digits)), None):
        raise CannotRename(
            f"{code(origin.block)} chose the name {code(origin.name)} by whether {code(rival)} is taken."
        )


def _require_no_unknown_use(analysis: Analysis, names: set[str]) -> None:
    """Such as one behind a fault in the wiring, or in a file that the pipeline writes and reads."""
    for use in (use for block in analysis.blocks for use in column_uses(block)):
        if use.mention.name in names and not use.is_own and not origins_of(analysis, use):
            name, label = code(use.mention.name), code(use.block.label)
            raise CannotRename(f"{label} names {name} in a table that is not known, so it may be this column.")


def _renamed(output: OutputTable, renames: Renames) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, column in output.table.columns.items():
        new = {renames.get(origin.key, name) for origin in column.origins}
        if len(new) > 1:
            raise CannotRename(
                f"{code(output.block.label)} merges {code(name)} with a column that would keep its name."
            )
        if name not in new and new:
            found[name] = new.pop()
    return found


def _require_known_uses(analysis: Analysis, block: Block, name: str) -> None:
    facts, label = analysis.facts_of(block), code(block.label)
    if facts is None or any(problem.is_failure for problem in facts.problems):
        raise CannotRename(f"{label} takes {code(name)} and has a problem, which may hide a use. Mend it first.")
    if not facts.is_bundled:
        raise CannotRename(f"{label} takes {code(name)}, and its own code may need that name.")
    if may_hide_a_column(block):
        raise CannotRename(f"{label} takes {code(name)}, and a placeholder there may name it.")
    gives_files = block.manifest and any(port.type != "json" for port in block.manifest.outputs.values())
    if gives_files and not facts.tables and analysis.mentions.get(block.key):
        raise CannotRename(f"The columns after {label} are not known, so some uses could be missed.")
    expressions = (use.mention.sql for use in column_uses(block) if use.mention.sql)
    if any("COLUMNS" in sql.calls.values() for sql in expressions):
        raise CannotRename(f"{label} chooses columns by a pattern.")


def _added_name(record: ArgLocation, name: str) -> ArgFix:
    before_brace = (record.span[1] - 1,) * 2 if record.span else None
    return ArgFix("", ArgLocation(record.arg, before_brace), f', "as": {json.dumps(name, ensure_ascii=False)}')


def _edits(analysis: Analysis, block: Block, fixes: list[ArgFix]) -> list[Edit]:
    edits = arg_edits(block, fixes, analysis.document.source)
    if not edits:
        raise CannotRename(f"{code(block.label)} names it in a YAML list. Write that arg as text first.")
    if any(analysis.editor.guard.is_shared(edit.start) for edit in edits):
        raise CannotRename(f"{code(block.label)} names it in a value that an alias shares with another block.")
    return edits
