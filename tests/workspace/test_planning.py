from uuid import UUID

import pytest
import yaml

from spade_lsp.syntax.source import Source
from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.library import Library
from spade_lsp.workspace.planning import CannotRun, make_plan
from spade_runner.plan import Options
from tests.sources import COLLECTIONS, block, pipeline

CHAIN = block("b", "geo.image") + block("a", "geo.smooth", '["@b"]') + block("c", "geo.train")
BOUND = "0198c5a0-1111-7222-8333-000000000001"


def plan_of(folder, blocks, until=None):
    path = folder / "p.yaml"
    analysis = Checker(path).analyze(Source(pipeline(blocks), str(path)), "pipeline", Library(COLLECTIONS))
    return make_plan(analysis, folder, Options(), until)


def test_a_new_lockfile_is_in_spades_format_and_its_ids_last(tmp_path):
    first = plan_of(tmp_path, CHAIN)
    lockfile = yaml.safe_load((tmp_path / "p.lock.yaml").read_text())
    assert (lockfile["pipeline"], lockfile["version"], list(lockfile["bindings"])) == (
        "test",
        "1.0",
        ["@a", "@b", "@c"],
    )
    assert {UUID(each).version for each in lockfile["bindings"].values()} == {7}
    assert {each.id: each.uuid for each in first.blocks} == lockfile["bindings"]
    assert plan_of(tmp_path, CHAIN) == first


@pytest.mark.parametrize(
    "existing",
    [
        f'# Ours.\r\nbindings:\r\n    "@b": {BOUND}\r\n    "@gone": {BOUND[:-1]}2\r\n',
        "# Ours.\n",
        "# Ours.\nbindings: {}\n",
    ],
)
def test_a_lockfile_is_extended_in_order_and_loses_nothing(tmp_path, existing):
    (tmp_path / "p.lock.yaml").write_bytes(existing.encode())
    plan_of(tmp_path, CHAIN)
    text = (tmp_path / "p.lock.yaml").read_bytes().decode()
    bindings = yaml.safe_load(text)["bindings"]
    assert list(bindings) == ["@a", "@b", "@c", "@gone"][: 3 + ("@gone" in existing)]
    assert set(existing.replace(" {}", "").splitlines(keepends=True)) <= set(text.splitlines(keepends=True))


def test_a_uuid_in_the_lockfile_refers_to_its_short_code(tmp_path):
    (tmp_path / "p.lock.yaml").write_text(f'bindings: {{"@b": {BOUND}}}')
    plan = plan_of(tmp_path, block("b", "geo.image") + block("a", "geo.smooth", f"[{BOUND}]"))
    assert plan.blocks[1].depends_on == ["@b"]


def test_until_keeps_what_a_block_needs(tmp_path):
    assert [each.id for each in plan_of(tmp_path, CHAIN, until="a").blocks] == ["@b", "@a"]


def test_args_arrive_as_they_were_meant(tmp_path):
    blocks = block("a", "data.read", args="{uri: 01003, format: 1.10, more: [on, 1e3, 2024-01-02]}")
    plan = plan_of(tmp_path, blocks + block("b", "t.src_many", args="{limit: 010}"))
    assert [each.args for each in plan.blocks] == [
        {"uri": "01003", "format": "1.10", "more": ["on", 1000.0, "2024-01-02"]},
        {"limit": 10},
    ]


def test_a_refusal_says_why_and_writes_nothing(tmp_path):
    with pytest.raises(CannotRun, match="the pipeline has 1 error"):
        plan_of(tmp_path, block("a", "geo.smooth"))
    assert list(tmp_path.iterdir()) == []
