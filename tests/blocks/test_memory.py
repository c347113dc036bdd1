import os
import shutil
import subprocess
import sys

import polars as pl
import pytest

from tests.blocks.harness import command_for

ALLOWED_BYTES = 500 * 2**20
ROWS, REPEATS = 100_000, 70
# Polars sizes its buffers by the machine and not by the limit: for each thread, for reading ahead, and for the batches
# that wait for the writer, which pile up on a busy machine.
SMALL_BUFFERS = {
    "POLARS_MAX_THREADS": "1",
    "POLARS_ROW_GROUP_PREFETCH_SIZE": "2",
    "POLARS_CSV_CHUNK_PREFETCH_LIMIT": "2",
    "POLARS_CSV_CHUNK_SIZE": str(4 * 2**20),
    "POLARS_DEFAULT_DISTRIBUTOR_BUFFER_SIZE": "1",
    "POLARS_DEFAULT_LINEARIZER_BUFFER_SIZE": "1",
    "POLARS_IDEAL_MORSEL_SIZE": "20000",
    "POLARS_IDEAL_SINK_MORSEL_SIZE_ROWS": "20000",
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts mapped memory against RLIMIT_DATA")
def test_a_table_larger_than_memory_is_filtered_selected_and_converted(run, tmp_path):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({ALLOWED_BYTES}, {ALLOWED_BYTES}))"
    environment = os.environ | SMALL_BUFFERS
    n = pl.col("n")
    part = pl.DataFrame({"n": range(ROWS)}).with_columns(code=n.cast(pl.String).str.zfill(80), extra=n / 2)
    assert part.drop("extra").estimated_size() * REPEATS > ALLOWED_BYTES
    pl.concat([part.lazy()] * REPEATS).sink_parquet(file := tmp_path / "large.parquet", compression="snappy")

    try:
        for name, args in [
            ("base.filter_rows", {"expression": "n / 2 > 0"}),
            ("base.select_columns", {"columns": "n, code"}),
            ("base.parquet_to_csv", {}),
            ("base.csv_to_parquet", {}),
        ]:
            folder = run.stage({"table": {file.name: file}}, args)
            subprocess.run(command_for(name, folder, tmp_path, before=limit), env=environment, check=True)
            [file] = (folder / "outputs/result").iterdir()
        result = pl.scan_parquet(file, glob=False)
        assert result.select(pl.len(), n.sum()).collect().row(0) == (
            (ROWS - 2) * REPEATS,
            sum(range(2, ROWS)) * REPEATS,
        )
        assert result.tail(1).collect().rows() == [(ROWS - 1, f"{ROWS - 1:080}")]
    finally:
        shutil.rmtree(run.scratch)
