"""Hostile input, under caps on memory and CPU time that a quadratic or exponential step would break."""

import json
import random

import pytest

from tests.forking.popen import Caps
from tests.sources import HEADER, block
from tests.tools import FIXTURES, spade_lsp

IMAGE = '  - {id: "@a", name: geo.image}\n'


def aliases(link):
    levels = [f"a{n}: &a{n} {link(', '.join([f'*a{n - 1}'] * 9))}\n" for n in range(1, 10)]
    return "a0: &a0 {k: v}\n" + "".join(levels) + HEADER + '  - {id: "@a", name: geo.image, args: {x: *a9}}\n'


def chain(count, source=lambda number: number - 1):
    links = (block(f"b{n}", "geo.smooth", f'["@b{source(n)}"]') for n in range(1, count))
    return HEADER + block("b0", "geo.image") + "".join(links)


REFUSED = {
    "brackets": lambda: "blocks: " + "[" * 100_000,
    "brackets in an entry": lambda: HEADER + IMAGE + "  - " + "[" * 100_000,
    "dashes": lambda: HEADER + "- " * 100_000,
    "alias bomb": lambda: aliases(lambda nine: f"[{nine}]"),
    "merge bomb": lambda: aliases(lambda nine: f"{{<<: [{nine}]}}"),
    "alias chain": lambda: "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 5000)),
    "100 MB": lambda: "#" * 100_000_000,
    "many values": lambda: "blocks: [" + "1," * 1_000_000 + "]",
    "many entries": lambda: HEADER + "- a\n" * 1_000_000,
    "many faults": lambda: chain(20_000, lambda number: f"{number}x"),
}
FAULTY = {
    "binary": (lambda: random.Random(0).randbytes(1_000_000), "yaml-syntax"),
    "an escaped lone surrogate": (lambda: HEADER + '  - {id: "@a", name: "\\ud800"}\n', "yaml-syntax"),
    "an encoded lone surrogate": (lambda: HEADER.encode() + b"  - \xed\xa0\x80\n", "yaml-syntax"),
    "a huge word": (lambda: HEADER + f'  - {{id: "@a", name: {"x" * 5_000_000}}}\n', "unknown-block"),
    "a huge number": (lambda: HEADER + IMAGE.replace("}", f", args: {{x: 0{'7' * 1_000_000}}}}}"), "unknown-arg"),
    "a long cycle": (lambda: chain(20_000, lambda number: number % 19_999 + 1), "cycle"),
    "many spaces": (lambda: HEADER + IMAGE + " " * 5_000_000 + "x\n", "yaml-syntax"),
}
FINE = {
    "a chain of 20,000": lambda: chain(20_000),
    "the same, backwards": lambda: chain(20_000, lambda number: (number + 1) % 20_000),
    "a single line": lambda: json.dumps(
        {"name": "é", "version": "1", "blocks": [{"id": f"@b{n}", "name": "geo.image"} for n in range(20_000)]}
    ),
    "many blank lines": lambda: HEADER + "\n" * 3_000_000 + IMAGE,
}


def check(tmp_path, content, form="json"):
    caps = Caps(RLIMIT_AS=2**30, RLIMIT_CPU=60)
    path = tmp_path / "p.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    done = spade_lsp("check", path, "--blocks", FIXTURES / "collections", "--format", form, preexec_fn=caps)
    path.unlink()
    assert (done.returncode in (0, 1), done.stderr) == (True, "")
    assert len(done.stdout) < 1_000_000
    return {each["code"] for each in json.loads(done.stdout)} if form == "json" else done.stdout


@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit(tmp_path, name):
    assert "limit-exceeded" in check(tmp_path, REFUSED[name]())


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_in_hostile_input_is_shown(tmp_path, name):
    content, code = FAULTY[name]
    assert f"[{code}]" in check(tmp_path, content(), "text")


@pytest.mark.parametrize("name", FINE)
def test_below_the_limits(tmp_path, name):
    assert check(tmp_path, FINE[name]()) == set()
