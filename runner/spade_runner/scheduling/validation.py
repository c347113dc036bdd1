"""Refuses a plan that contradicts itself, which would otherwise stall a run or write outside its folders."""

from spade_blocks.args.placeholders import uses_item
from spade_runner.errors import RunError
from spade_runner.plan import Plan, PlannedBlock


def validate(plan: Plan) -> None:
    if plan.options.jobs is not None and plan.options.jobs < 0:
        raise RunError(f"the number of jobs cannot be {plan.options.jobs}")
    earlier: dict[str, PlannedBlock] = {}
    for block in plan.blocks:
        for name in (block.id.removeprefix("@"), *block.inputs, *block.outputs):
            if name in ("", ".", "..") or "/" in name or "\0" in name:
                raise RunError(f"{block.id} uses the name {name!r}, which cannot be the name of a folder")
        if fault := _fault(block, earlier):
            raise RunError(f"invalid plan: {block.id} {fault}")
        earlier[block.id] = block


def _fault(block: PlannedBlock, earlier: dict[str, PlannedBlock]) -> str | None:
    if block.id in earlier:
        return "appears twice"
    if block.kind == "map" and all(output.type != "expansion" for output in block.outputs.values()):
        return "is a map with no expansion output"
    if not block.context and uses_item(block.args):
        return "uses an item outside any map"
    longest: list[str] = []
    contexts = []
    for name in block.depends_on:
        if name not in earlier:
            return f"depends on {name}, which does not come before it"
        source = earlier[name]
        contexts.append([*source.context, name] if source.kind == "map" else source.context)
        longest = max(longest, contexts[-1], key=len)
    own = [*block.context, block.closes] if block.closes else block.context
    if own != longest or any(other != longest[: len(other)] for other in contexts):
        return "has a context that does not follow from its dependencies"
    dependencies = set(block.depends_on)
    for name, wire in block.inputs.items():
        if wire.block not in dependencies or wire.output not in earlier[wire.block].outputs:
            return f"takes {name} from {wire.block}.{wire.output}, which is no output of a dependency"
    return None
