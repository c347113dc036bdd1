"""The worker is held to real runs of the blocks, on random pipelines and tables, whole and sampled."""

import json
import random

import polars as pl
import pytest

from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.certainty import ABOUT_ALL_ROWS
from tests.blocks.harness import Blocks
from tests.data.project import Project, chain, each_of, join, read

SMALL = Budgets(source_bytes=150, sample_bytes=90, sample_rows=4, table_cells=400, items=2)
NAMES = ["k", "a", "b", "s", "t", "two words"]
# Each kind of column begins as one thing, and may turn into another after the sample has ended.
KINDS = [
    (["1", "2", "3", "7"], []),
    (["1", "2", "3"], ["2.5"]),
    (["1", "2", "10"], ["NA"]),
    (["1", "2"], ["01"]),
    (["x", "y", "X", ""], ["z"]),
    (["1", "2", "x"], []),
    ([""], ["4"]),
    ([""], ["x"]),
    (["true", "false"], ["maybe"]),
    (["0.5", "2.0", ""], []),
]
CONDITIONS = ["{0} > 1", "{0} = 'x'", "{0} = 'z'", "{0} IS NULL", "{0} / 2 = 1", "{0} > AVG({0})", "{0}", "{0} = {1}"]
CONDITIONS += ["{0} IN (1, 2)", "LENGTH({0}) = 1", "CAST({0} AS INT) < 3", "{0} != 'x' LIMIT 2", "{0} IS NOT NULL"]
FORMULAS = ["{0} + {1}", "{0} / {1}", "CAST({0} AS DOUBLE)", "CAST({0} AS VARCHAR)", "UPPER({0})", "{0} || 'x'", "{0}"]
FORMULAS += ["COALESCE({0}, '0')", "{0} - MIN({0})", "TRY_CAST({0} AS INT)", "IF({0} = 'x', 1, 2)", "{0} IS NULL"]


def random_table(chance, names):
    kinds, height = [chance.choice(KINDS) for _ in names], chance.choice([3, 25])
    rows = [[chance.choice(first + later * 3 * (row > 15)) for first, later in kinds] for row in range(height)]
    return "\n".join(",".join(row) for row in [names, *rows]) + "\n"


def random_step(chance, columns):
    def column():
        return chance.choice(columns if chance.random() < 0.93 else [*NAMES, "nope", "K"])

    def sql(templates):
        return chance.choice(templates).format(f'"{column()}"', f'"{column()}"')

    def some():
        return ", ".join(dict.fromkeys(column() for _ in range(chance.randint(1, 3))))

    function = chance.choice(["sum", "mean", "max", "count", "mode"])
    wider = {"direction": "wider", "id_columns": column(), "names_from": column(), "values_from": column()}
    return chance.choice(
        [
            ("base.filter_rows", {"expression": sql(CONDITIONS)}),
            ("base.filter_rows", {"expression": sql(CONDITIONS)}),
            (
                "base.mutate",
                {"expressions": json.dumps([{"name": chance.choice(["m", column()]), "expr": sql(FORMULAS)}])},
            ),
            ("base.mutate", {"expressions": json.dumps([{"name": n, "expr": sql(FORMULAS)} for n in ("m", "n")])}),
            ("base.select_columns", {"columns": some(), "mode": chance.choice(["keep", "drop"])}),
            (
                "base.aggregate",
                {"aggregations": json.dumps([{"column": column(), "function": function}]), "group_by": column()},
            ),
            ("base.pivot", {**wider, "fill": chance.choice(["", "0"])}),
            (
                "base.pivot",
                {"direction": "longer", "id_columns": column(), "names_from": "", "values_from": "", "fill": ""},
            ),
            ("table.read", {}),
            ("table.expect", chance.choice([{"unique": some()}, {"filled": column()}, {"condition": sql(CONDITIONS)}])),
            ("base.parquet_to_csv", {"delimiter": ",", "include_header": True}),
            ("base.join", {"on": column(), "how": chance.choice(["inner", "left", "right", "outer"])}),
        ]
    )


class RandomPipeline:
    """Runs each step as it is drawn, so that the next can name real columns. It ends at the first failure."""

    def __init__(self, chance, project, run):
        self._chance, self._project, self._run = chance, project, run
        self.results = {}
        """For each step, its outcome for each item."""
        is_mapped, names = chance.random() < 0.4, chance.sample(NAMES, 4)
        files = {
            f"in/{n}.csv": random_table(chance, names[: chance.choice([3, 4, 4, 4])])
            for n in range(3 if is_mapped else 1)
        }
        if not is_mapped and chance.random() < 0.3:
            files = {"in/0.parquet": run("base.csv_to_parquet", {"table": files["in/0.csv"]}).table}
        project.write({**files, "other.csv": random_table(chance, chance.sample(NAMES, 5))})
        self.steps = [read("other.csv", "other"), *(each_of("in/*.csv") if is_mapped else [read(*files, "each")])]
        self._output, self._files, self._columns = (
            "manifest" if is_mapped else "file",
            [project.folder / name for name in files],
            names,
        )
        reduce_at = chance.randint(0, 2) if is_mapped else None
        for number in range(5):
            reduces = [
                ("base.reduce_stack", {"strict": False}),
                ("base.reduce_join", {"on": self._columns[0], "how": "left"}),
            ]
            if not self._add(
                f"s{number}", *(chance.choice(reduces) if number == reduce_at else random_step(chance, self._columns))
            ):
                break

    def _add(self, name, block, args):
        if block == "base.join":
            self.steps.append(
                join(f"{self.steps[-1][0]}.{self._output}", "other", json.dumps(args["on"]), args["how"], name)
            )
            given = [
                {"left": {file.name: file}, "right": {"other.csv": self._project.folder / "other.csv"}}
                for file in self._files
            ]
        else:
            self.steps.append((name, block, *(f'"{key}": {json.dumps(value)}' for key, value in args.items())))
            gathered = {"tables": {f"{number:03}{file.suffix}": file for number, file in enumerate(self._files, 1)}}
            port = "file" if block == "table.read" else "table"
            given = [gathered] if "reduce" in block else [{port: {file.name: file}} for file in self._files]
        outcomes = self.results[name] = [self._run(block, inputs, **args) for inputs in given]
        if any(outcome.status for outcome in outcomes):
            return False
        self._output, self._files = "result", [next(outcome.output("result").iterdir()) for outcome in outcomes]
        self._columns = list(schema_of(self._files[0]))
        return True


def schema_of(file):
    return pl.read_csv(file, infer_schema=False).schema if file.suffix == ".csv" else pl.read_parquet_schema(file)


@pytest.mark.parametrize("seed", range(6))
def test_predicted_columns_are_the_runs_and_a_predicted_failure_fails(seed, tmp_path_factory):
    chance, compared, failures = random.Random(seed), 0, 0
    for _ in range(25):
        folder = tmp_path_factory.mktemp("random")
        pipeline = RandomPipeline(chance, Project(folder), Blocks(folder, folder))
        text = chain(*pipeline.steps)
        whole, sampled = (Project(folder, budgets).analyze(text) for budgets in (Budgets(), SMALL))
        for name, outcomes in pipeline.results.items():
            has_failed = any(outcome.status for outcome in outcomes)
            failures += has_failed
            exact, rough = (analysis.facts_of(analysis.find(f"@{name}")) for analysis in (whole, sampled))
            assert any(problem.is_failure for problem in exact.problems) == has_failed, text
            assert has_failed or not any(problem.is_failure for problem in rough.problems), text
            if has_failed:
                continue
            files = [next(outcome.output("result").iterdir()) for outcome in outcomes]
            columns = list(dict.fromkeys(column for file in files for column in schema_of(file)))
            assert list(exact.tables["result"].columns) == columns, text
            if table := rough.tables.get("result"):
                compared += 1
                assert list(table.columns) == columns, text
                assert table.is_sample or table.rows in (None, exact.tables["result"].rows), text
            said, foreseen = ({problem.finding.code for problem in facts.problems} for facts in (rough, exact))
            assert {finding.code for outcome in outcomes for finding in outcome.findings} <= foreseen, text
            assert said & ABOUT_ALL_ROWS <= foreseen, text
    assert min(compared, failures) > 10
