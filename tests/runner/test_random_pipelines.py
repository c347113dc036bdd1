"""Random nested pipelines give what a plain recursive evaluation gives."""

import functools
import random
import subprocess

import pytest

from tests.runner.project import tree

# Each block makes a number of its name and of its inputs' contents, in order.
NUMBER = (
    'n=$( (echo {name}; for i in inputs/*; do echo $i; cat $i/* 2> /dev/null || true; done) | cksum | cut -d" " -f1)'
)
SCRIPTS = {
    "standard": f"{NUMBER}\necho $n | result",
    "reduce": f"{NUMBER}\necho $n | result",
    "map": f"{NUMBER}\nset --; for i in 0 1 2; do [ $i -ge $((n % 7 % 4)) ] || set -- $@ $n-$i; done; expand_words $@",
}


@pytest.mark.parametrize("seed", range(12))
def test_the_result_is_that_of_a_recursive_evaluation(project, seed):
    chance = random.Random(seed)
    grow(project, chance, seed, depth=1 + seed % 4)
    expected = evaluate(project.blocks, seed)
    cold = project.run(jobs=chance.choice([1, 2, 5]))
    assert results(project) == expected
    project.out = project.folder / "again"
    assert project.run(jobs=chance.choice([1, 2, 5])).ran == []
    assert results(project) == expected
    links = sorted((project.folder / ".spade/v1/keys").iterdir())
    for link in chance.sample(links, len(links) // 2):
        link.unlink()
    project.out = project.folder / "partly"
    assert set(project.run(jobs=3).ran) < set(cold.ran)
    assert results(project) == expected


def grow(project, chance, salt, depth):
    """Goes down through maps and up through reduces, with side branches and broadcasts on the way."""

    def offer(block):
        return [*block.context, block.id] if block.kind == "map" else block.context

    def add(kind, main):
        name = f"b{len(project.blocks)}"
        longest = offer(project.blocks[main]) if main else []
        fitting = [other.id for other in project.blocks.values() if offer(other) == longest[: len(offer(other))]]
        sources = [main, *chance.sample(fitting, min(len(fitting), chance.randrange(3)))] if main else []
        wires = {f"in{number}": source[1:] for number, source in enumerate(sources)}
        project.add(name, SCRIPTS[kind].format(name=f"{name}-{salt}"), kind=kind, **wires)
        return f"@{name}"

    tip = add("standard", None)
    for kind in ["map"] * depth + ["reduce"] * depth:
        tip = add(kind, tip)
        if chance.random() < 0.3:
            add("standard", tip)
        if chance.random() < 0.2 and len(offer(project.blocks[tip])) < depth:
            tip = add("reduce", add("map", tip))
        if chance.random() < 0.5:
            tip = add("standard", tip)


def evaluate(blocks, salt):
    @functools.cache
    def value(name, indices):
        block = blocks[name]
        text = f"{name[1:]}-{salt}\n" + ("" if block.inputs else "inputs/*\n")
        for port, wire in sorted(block.inputs.items()):
            places = [(*indices, at) for at in range(len(value(block.closes, indices)))] if block.closes else []
            source = blocks[wire.block]
            is_gathered = len(source.context) + (source.kind == "map") > len(indices)
            text += f"inputs/{port}\n" + "".join(offered(source, at) for at in (places if is_gathered else [indices]))
        number = int(subprocess.run("cksum", input=text, capture_output=True, text=True).stdout.split()[0])
        return [f"{number}-{at}" for at in range(number % 7 % 4)] if block.kind == "map" else f"{number}\n"

    def offered(source, indices):
        made = value(source.id, indices[: len(source.context)])
        return made[indices[len(source.context)]] if source.kind == "map" else made

    def places(context):
        if not context:
            return [()]
        return [(*outer, at) for outer in places(context[:-1]) for at in range(len(value(context[-1], outer)))]

    consumed = {source for block in blocks.values() for source in block.depends_on}
    return {
        "/".join([block.id[1:], "out", *(f"{at + 1:03}" for at in indices), "result.txt"]): value(block.id, indices)
        for block in blocks.values()
        if block.id not in consumed
        for indices in places(block.context)
    }


def results(project):
    return {name: data.decode() for name, data in tree(project.out).items() if name.endswith("result.txt")}
