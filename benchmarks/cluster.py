"""`spade-lsp run --scheduler` beside a bare `client.map` of the same commands, on two workers on loopback."""

import argparse
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.workloads import FanOut, kinds_of_block, print_table, run_pipeline
from spade_runner import events
from tests.runner.dask_cluster import Cluster

ITEMS = 1000
WORKERS = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    rows = []
    with tempfile.TemporaryDirectory() as scratch, closing(Cluster(Path(scratch))) as cluster:
        for _ in range(WORKERS):
            cluster.add_worker({"PYTHONDONTWRITEBYTECODE": ""})
        cluster.wait_for_workers(WORKERS)
        _ours(cluster, FanOut(Path(scratch, "warm-up"), 10, compiled=False))
        for label, compiled in kinds_of_block().items():
            fan_out = FanOut(Path(scratch, label), ITEMS, compiled)
            times = [(_bare(cluster, fan_out), *_ours(cluster, fan_out)) for _ in range(rounds)]
            bare, alone, whole = (median(column) * 1000 / ITEMS for column in zip(*times, strict=True))
            against_bare = [cell for each in (alone, whole) for cell in (f"{each:.2f} ms", f"{each / bare:.2f}")]
            rows.append([label, f"{bare:.2f} ms", *against_bare])
    header = [f"Each of {ITEMS:,} invocations of a", "`client.map`", "Fan-out alone", "Ratio", "Whole command", "Ratio"]
    print_table(header, rows)


def _bare(cluster: Cluster, fan_out: FanOut) -> float:
    commands = [[str(fan_out.executable), "each", folder] for folder in fan_out.working_folders()]
    started = time.perf_counter()
    cluster.client.gather(cluster.client.map(subprocess.check_call, commands, pure=False))
    return time.perf_counter() - started


def _ours(cluster: Cluster, fan_out: FanOut) -> tuple[float, float]:
    """Seconds for the fan-out, and for the whole command, which also starts, connects, maps and reduces."""
    run = run_pipeline(fan_out.folder, "--scheduler", cluster.address, "--no-sandbox", "--events")
    reports = map(events.parse_event, run.stdout.splitlines())
    seconds = {report.block: report.seconds for report in reports if isinstance(report, events.Progress)}
    return seconds[fan_out.BLOCK], run.seconds


if __name__ == "__main__":
    main()
