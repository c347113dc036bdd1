"""Refuses a plan whose ids, ports or parameters cannot be the names of folders on this disk."""

from collections.abc import Iterable
from pathlib import Path

from spade_platform.names import NameClashes, other_spellings, why_refused
from spade_runner.errors import RunError
from spade_runner.plan import Plan


def check_folder_names(plan: Plan) -> None:
    # The other blocks count too, since they share the results folder.
    _check([*(block.id for block in plan.blocks), *plan.left_out], "block", "", plan.folder)
    for block in plan.blocks:
        _check(block.inputs, "input", f" of {block.name}", plan.folder)
        _check(block.outputs, "output", f" of {block.name}", plan.folder)
    if plan.overridden:
        _check_results_folder(plan.out.absolute())


def _check_results_folder(out: Path) -> None:
    """Its name says which values its results are for."""
    if others := other_spellings(out, (each.name for each in out.parent.glob("*@*"))):
        raise RunError(
            f"this disk takes {out.name} for {out.with_name(others[0])}, which holds the results of other values; "
            "rename that folder, or choose another with --out"
        )


def _check(names: Iterable[str], kind: str, owner: str, folder: Path) -> None:
    clashes = NameClashes(folder.absolute())
    for name in names:
        if reason := why_refused(name.removeprefix("@")):
            raise RunError(f"the {kind} {name}{owner} needs a folder of its name, but {reason}; rename it")
        if clash := clashes.add(name):
            raise RunError(
                f"the {kind}s {' and '.join(clash)}{owner} differ only by case, "
                "so this disk would give them one folder; rename one"
            )
