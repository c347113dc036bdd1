"""`spade-lsp run` beside `xargs -P`, Snakemake and a plain Polars script. Figures are medians of alternating rounds."""

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.snakemake_peer import SNAKEMAKE, run_snakemake
from benchmarks.workloads import FanOut, Measured, kinds_of_block, measure, print_table, run_pipeline, write_chain
from spade_runner.invocation import sandbox

JOBS = os.cpu_count() or 1
ITEMS = 1000
CSV_FILES = 500
CSV_BYTES = 10**6
LARGE_CSV_ROWS = 13 * 10**6

POLARS_SCRIPT = """
import pathlib, sys
import polars as pl

sources, out = map(pathlib.Path, sys.argv[1:])
converted = []
for path in sorted(sources.iterdir()):
    converted.append(out / f"{path.stem}.parquet")
    pl.read_csv(path).write_parquet(converted[-1], compression="snappy")
pl.scan_parquet(converted).sink_parquet(out / "stacked.parquet", compression="snappy")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    if arguments.only in (None, "snakemake") and not SNAKEMAKE.exists():
        parser.error("install Snakemake as `make bench` does, or choose another part with --only")
    for name in [arguments.only] if arguments.only else PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            run_pipeline(FanOut(Path(scratch, "warm-up"), 2, compiled=False).folder)
            PARTS[name](Path(scratch), arguments.rounds)


def beside_xargs(scratch: Path, rounds: int) -> None:
    rows = []
    for label, compiled in kinds_of_block().items():
        fan_out = FanOut(scratch / label, ITEMS, compiled)
        ours = partial(run_pipeline, fan_out.folder, f"--jobs={JOBS}")
        bare, free, confined = _medians(rounds, partial(_xargs, fan_out), partial(ours, "--no-sandbox"), ours)
        against_bare = [cell for run in (free, confined) for cell in (_time(run), _ratio(run, bare))]
        rows.append([label, _time(bare), *against_bare[:2], *(against_bare[2:] if sandbox.works() else ["n/a"] * 2)])
    header = [f"{ITEMS:,} invocations of a", f"`xargs -P {JOBS}`", "`--no-sandbox`", "Ratio", "Sandbox", "Ratio"]
    print_table(header, rows)


def beside_snakemake(scratch: Path, rounds: int) -> None:
    run_snakemake(FanOut(scratch / "peer-warm-up", 2, compiled=False), JOBS, is_tuned=False)
    fan_out = FanOut(scratch / "fan-out", ITEMS, compiled=False)
    ours = partial(run_pipeline, fan_out.folder, f"--jobs={JOBS}")
    peers = (partial(run_snakemake, fan_out, JOBS, is_tuned) for is_tuned in (False, True))
    greedy, tuned, free, confined = _medians(rounds, *peers, partial(ours, "--no-sandbox"), ours)
    rows = [["Snakemake, greedy", _time(greedy), "", ""], ["Snakemake, tuned", _time(tuned), "", ""]]
    for label, run in [("`--no-sandbox`", free), *([("Sandbox", confined)] if sandbox.works() else [])]:
        rows.append([label, _time(run), _ratio(greedy, run), _ratio(tuned, run)])
    header = [f"{ITEMS:,} shell scripts and a gather, {JOBS} at once", "Time", "Times faster than greedy", "Than tuned"]
    print_table(header, rows)


def scaling(scratch: Path, rounds: int) -> None:
    fan_outs = [FanOut(scratch / str(items), items, compiled=False) for items in (ITEMS, 10 * ITEMS)]
    small, large = runs = _medians(rounds, *(partial(run_pipeline, each.folder, "--no-sandbox") for each in fan_outs))
    rows = [
        [f"{each.items:,}", _time(run), f"{run.megabytes:.0f} MB"] for each, run in zip(fan_outs, runs, strict=True)
    ]
    ratios = ["Ratio", _ratio(large, small), f"{large.megabytes / small.megabytes:.2f}"]
    print_table(["Invocations of a shell script", "Time", "Largest process"], [*rows, ratios])


def beside_polars(scratch: Path, rounds: int) -> None:
    _write_tables(scratch / "tables")
    write_chain(
        scratch,
        ("data.read_collection", {"uri": "tables/*.csv", "format": "CSV", "max_items": 0}),
        ("base.map_files", {}),
        ("base.csv_to_parquet", {"delimiter": ",", "has_header": True}),
        ("base.reduce_stack", {"strict": True}),
    )
    ours = partial(run_pipeline, scratch)
    bare, first, cached = _medians(rounds, partial(_polars, scratch), ours, partial(ours, cached=True))
    rows = [
        ["Polars script", _time(bare), ""],
        ["First run", _time(first), f"{_ratio(first, bare)} of the script"],
        ["Cached run", _time(cached), f"{_ratio(cached, first)} of the first run"],
    ]
    print_table([f"Converting and stacking {CSV_FILES} CSV files of 1 MB", "Time", "Ratio"], rows)


def filter_memory(scratch: Path, rounds: int) -> None:
    _write_large_table(source := scratch / "large.csv")
    conditions = {"All": "plot >= 0", "10, spread over the file": f"plot % {LARGE_CSV_ROWS // 10} = 0"}
    folders = [scratch / str(number) for number in range(len(conditions))]
    for folder, condition in zip(folders, conditions.values(), strict=True):
        folder.mkdir()
        read = ("data.read", {"uri": source.as_posix(), "format": "CSV"})
        write_chain(folder, read, ("base.filter_rows", {"expression": condition}))
    runs = _medians(rounds, *(partial(run_pipeline, folder) for folder in folders))
    rows = [[kept, _time(run), f"{run.megabytes:.0f} MB"] for kept, run in zip(conditions, runs, strict=True)]
    print_table([f"Rows kept of a {source.stat().st_size / 10**9:.1f} GB CSV file", "Time", "Largest process"], rows)


PARTS = {
    "xargs": beside_xargs,
    "snakemake": beside_snakemake,
    "scaling": scaling,
    "polars": beside_polars,
    "memory": filter_memory,
}


def _xargs(fan_out: FanOut) -> Measured:
    folders = "\0".join(fan_out.working_folders()).encode()
    return measure("xargs", "-0", "-n1", f"-P{JOBS}", fan_out.executable, "each", stdin=folders)


def _polars(scratch: Path) -> Measured:
    shutil.rmtree(out := scratch / "bare", ignore_errors=True)
    out.mkdir()
    return measure(sys.executable, "-c", POLARS_SCRIPT, scratch / "tables", out)


def _write_tables(folder: Path) -> None:
    """No two are alike, so that the cache cannot help the first run."""
    chance = random.Random(0)
    species = ["oak", "pine", "red maple", "paper birch"]
    rows = [
        f"{plot},{chance.choice(species)},{chance.uniform(1, 40):.3f},{chance.random():.5f},{1990 + plot % 35}"
        for plot in range(100_000)
    ]
    count = CSV_BYTES * len(rows) // sum(len(row) + 1 for row in rows)
    folder.mkdir()
    for number in range(CSV_FILES):
        lines = ["plot,species,height,cover,year", *chance.choices(rows, k=count), ""]
        (folder / f"{number:03}.csv").write_text("\n".join(lines))


def _write_large_table(path: Path) -> None:
    """Its texts are long, since Polars holds a short one in its row, and a long one in a shared buffer."""
    with path.open("w") as table:
        table.write("plot,species,height,remark\n")
        remark = "measured from the north side of the stem at breast height on visit"
        table.writelines(f"{plot},paper birch,{plot % 397 / 10},{remark} {plot}\n" for plot in range(LARGE_CSV_ROWS))


def _medians(rounds: int, *cases: Callable[[], Measured]) -> list[Measured]:
    by_case = zip(*([case() for case in cases] for _ in range(rounds)), strict=True)
    return [Measured(median(r.seconds for r in runs), median(r.megabytes for r in runs), b"") for runs in by_case]


def _time(run: Measured) -> str:
    return f"{run.seconds:.2f} s"


def _ratio(run: Measured, baseline: Measured) -> str:
    return f"{run.seconds / baseline.seconds:.2f}"


if __name__ == "__main__":
    main()
