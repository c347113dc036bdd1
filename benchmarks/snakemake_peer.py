"""The jobs of a fan-out as a Snakemake workflow."""

import shutil
import sys
from pathlib import Path

from benchmarks.workloads import FanOut, Measured, measure

SNAKEMAKE = Path(__file__).parent / "peers" / "snakemake" / ".venv" / "bin" / "snakemake"

# Snakemake makes the folder of each output, and the block makes `out` itself, so that is the output.
_SNAKEFILE = """
rule gather:
    input: expand("each/{item}/outputs/out", item=range(config["items"]))
    output: directory("all/outputs/out")
    shell: "{config[block]:q} all all"

rule each:
    output: directory("each/{item}/outputs/out")
    shell: "{config[block]:q} each each/{wildcards.item}"
"""


def run_snakemake(fan_out: FanOut, cores: int, is_tuned: bool) -> Measured:
    """The whole command, in a fresh folder."""
    shutil.rmtree(folder := fan_out.folder / ".snakemake-run", ignore_errors=True)
    folder.mkdir()
    (snakefile := folder / "Snakefile").write_text(_SNAKEFILE)
    places = (f"--snakefile={snakefile}", f"--directory={folder}")
    config = ("--config", f"items={fan_out.items}", f"block={fan_out.executable}")
    # By default it solves a linear program to choose jobs, and prints several lines for each.
    options = [f"--cores={cores}", "--scheduler=greedy", "--quiet=all"]
    if is_tuned:
        # The jobs are all alike, so it need not weigh more of them than it can start, nor start only 100 a second.
        options += [f"--scheduler-subsample={cores}", "--max-jobs-per-timespan=1000000/1s"]
    measured = measure(SNAKEMAKE, *places, *options, *config)
    if len(list(folder.glob("**/outputs/out/x"))) != fan_out.items + 1:
        sys.exit("Snakemake did not run every job")
    return measured
