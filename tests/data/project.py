"""A folder of tables, and pipelines over them that are checked with the worker's code, in this process."""

import json

import polars as pl

from spade_lsp.analysis.analyzer import Analyzer
from spade_lsp.analysis.fixing import fixes_for
from spade_lsp.data_worker.budgets import Budgets
from spade_lsp.data_worker.evaluation import Evaluator
from spade_lsp.data_worker.profiles import profile_column
from spade_lsp.snapshot.facts import Snapshot
from spade_lsp.syntax.source import Source, apply_edits
from spade_lsp.workspace.data_requests import data_request
from tests.sources import HEADER, catalog, covered

TABLES = {
    "trees.csv": """\
plot,species,age,height_m,forest acres,state,planted
1,oak,40,12.5,10,ME,2001-04-01
1,pine,9,3.0,10,ME,2015-05-02
2,oak,100,21.0,20,NH,1950-06-03
3,O'Brien's ash,,7.5,30,VT,2010-07-04
""",
    "plots.csv": "plot,county,state\n1,York,ME\n2,Coos,NH\n4,Essex,VT\n",
    "counts.csv": "site,count\na,9\nb,NA\nc,100\n",
    "semicolons.csv": "plot;age\n1;2\n3;4\n",
    "ragged.csv": "plot,age\n1,2\n3,4\n5,6,7\n",
    "wide.csv": 'plot,2020,"Pop, 1990"\n1,2,3\n',
    "boxes.parquet": pl.DataFrame({"bbox": [{"xmin": 1.0}]}),
    "mixed/a.csv": "n\n1\n",
    "mixed/b.csv": "n\n2\n3\nNA\n",
    "years/2022.csv": "plot,age,status\n1,5,live\n",
    "years/2023.csv": "plot,age,status\n1,6,dead\n",
    "years/2024.csv": "plot,age,status,crew\n1,7,live,A\n",
}


class Project:
    def __init__(self, folder, budgets=None):
        self.folder = folder
        self.file = folder / "p.spade.yaml"
        self.evaluator = Evaluator(budgets or Budgets())
        self.catalog = catalog()

    def write(self, files):
        for name, content in files.items():
            (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            content.write_parquet(path) if isinstance(content, pl.DataFrame) else path.write_bytes(content.encode())
        return self

    def analyze(self, text, reads_data=True):
        analyzer, source = Analyzer(), Source(text, str(self.file))
        request = data_request(analyzer.analyze(source, self.catalog), self.folder, reads_data)
        steps = self.evaluator.evaluate(request._replace(describes_tables=True), {})
        snapshot = Snapshot().updated(facts for progress in steps for facts in progress.facts)
        return analyzer.analyze(source, self.catalog, ignore=["not-portable"], snapshot=snapshot)

    def profile(self, query):
        return profile_column(self.evaluator.result(query.version), query, self.evaluator.budgets)

    def faults(self, text, **options):
        """Each diagnostic, as its code and the text that it underlines."""
        analysis = self.analyze(text, **options)
        return [(each.code, covered(analysis, each.span)) for each in analysis.diagnostics]

    def message(self, text):
        [diagnostic] = self.analyze(text).diagnostics
        return diagnostic.message

    def fixed(self, text):
        """By the first fix of the first diagnostic."""
        analysis = self.analyze(text)
        fixes = fixes_for(analysis, analysis.diagnostics[0])
        return apply_edits(text, fixes[0].edits) if fixes else None

    def table(self, text, block):
        analysis = self.analyze(text)
        return next(iter(analysis.facts_of(analysis.find(f"@{block}")).tables.values()), None)


def chain(*steps):
    """A pipeline in which each step takes the one before, unless it is a source or says otherwise.

    A step is its id, its type and the lines under `args`.
    """
    text, previous = HEADER, None
    for name, block_type, *args in steps:
        inputs = args.pop(0) if args and args[0].startswith("[") else None
        inputs = inputs or ("[]" if block_type.startswith("data.read") or not previous else f'["@{previous}"]')
        lines = "".join(f"\n      {line}" for arg in args for line in arg.split("\n")) or " {}"
        text += f'  - id: "@{name}"\n    name: {block_type}\n    inputs: {inputs}\n    args:{lines}\n'
        previous = name
    return text


def read(uri="trees.csv", name="trees"):
    return name, "data.read", f"uri: {uri}", "format: CSV"


def each_of(uri="years/*.csv"):
    return ("files", "data.read_collection", f"uri: {uri}", "format: CSV", "max_items: 0"), ("each", "base.map_files")


def convert(delimiter='","', name="table"):
    return name, "base.csv_to_parquet", f"delimiter: {delimiter}", "has_header: true"


def where(expression, name="kept"):
    return name, "base.filter_rows", f"expression: {expression}"


def select(columns, mode="keep", name="narrow"):
    return name, "base.select_columns", f"columns: {columns}", f"mode: {mode}"


def mutate(name="more", **formulas):
    entries = [{"name": column, "expr": formula} for column, formula in formulas.items()]
    return name, "base.mutate", f"expressions: >-\n  {json.dumps(entries, ensure_ascii=False)}"


def summarise(aggregations, by='""', name="summary"):
    return name, "base.aggregate", f"aggregations: '{aggregations}'", f"group_by: {by}"


def of(column, function="mean", **more):
    return json.dumps([{"column": column, "function": function, **more}], ensure_ascii=False)


def join(left, right, on, how="inner", name="joined"):
    def side(block, port):
        return f'{{block: "@{block.partition(".")[0]}", output: {block.partition(".")[2] or "file"}, as: {port}}}'

    return name, "base.join", f"[{side(left, 'left')}, {side(right, 'right')}]", f'"on": {on}', f"how: {how}"


def pivot(direction, ids, names='""', values='""', fill='""', name="pivoted"):
    args = f"direction: {direction}", f"id_columns: {ids}", f"names_from: {names}", f"values_from: {values}"
    return name, "base.pivot", *args, f"fill: {fill}"


STACK = ("stacked", "base.reduce_stack", "strict: false")
