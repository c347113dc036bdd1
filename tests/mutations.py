"""Random edits of real pipelines, for the fuzz tests."""

from functools import cache

from tests.sources import conformance_cases
from tests.tools import FIXTURES

FRAGMENTS = [
    *"\"'[]{},:#-@ \n\t|>&*!?%\\\r\f\x00\x85\u2028\ufeff\ud83cé🌲",
    *["\n  - ", "\n    ", "\n      - ", "\n- ", ": ", "\r\n", "\n---\n", "\n...\n", "\nblocks:\n", " # note", "null"],
    *["&a ", "*a", "<<: *a\n", "<<: {}", "!!str ", "? ", "|\n      x\n", "s3://b/k", "01003", "2024-01-02", '"@a"'],
    *["id: ", "name: ", "inputs: ", "args: ", "block: ", "output: ", "as: ", "{}", "[]", "\n%YAML 1.1\n---\n"],
]
ANCHORED = """\
name: shared
version: "1.0"
x-read: &read
  name: data.read
  args: &a {uri: s3://b/k, format: ""}
blocks:
- id: &first "@a"
  <<: *read
- id: "@b"
  name: data.read
  args: *a
- id: "@join"
  name: base.join
  inputs: &both
  - block: *first
    output: file
  - "@b"  # right
  args: &how {on: fips, how: inner}
- {id: "@again", name: base.join, inputs: *both, args: {<<: *how, how: left}}
description: |
  - id: not a block
"""


@cache
def seed_texts():
    rules = [path.read_text() for path in sorted((FIXTURES / "rules").glob("*.yaml"))]
    return [*[ANCHORED] * 30, *rules, *(case["source"] for case in conformance_cases()[:150])]


def random_edit(text, chance):
    """A start, an end, and what goes between."""
    start = chance.randrange(len(text) + 1)
    lines = text.splitlines(keepends=True) or [""]
    line = chance.randrange(len(lines))
    line_start = sum(map(len, lines[:line]))
    return chance.choice(
        [
            (start, start, chance.choice(FRAGMENTS)),
            (start, start, chance.choice(FRAGMENTS)),
            (start, min(len(text), start + chance.randint(1, 6)), ""),
            (line_start, line_start + len(lines[line]), ""),
            (line_start, line_start, chance.choice(lines)),
            (line_start, line_start, chance.choice(FRAGMENTS)),
        ]
    )


def edits_of(original, chance, count):
    """Successive texts. It often goes back, as undo does, or they would soon all be broken."""
    text = original
    for _ in range(count):
        yield text
        if chance.random() < 0.4:
            text = original
        start, end, new = random_edit(text, chance)
        text = text[:start] + new + text[end:]
