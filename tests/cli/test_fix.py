"""What `check --fix` does to the file itself."""

import os
import resource
import shutil
import subprocess

import pytest

from spade_lsp.workspace.disk import why_left_alone
from tests.sources import block, pipeline
from tests.tools import SPADE_LSP, spade_lsp

RIGHT = pipeline(block("a", "data.read", args="{uri: s3://bucket/a.csv, format: CSV}"))
WRONG = RIGHT.replace('"@a"', "@a")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "temporary").mkdir()
    (tmp_path / "project").mkdir()
    (path := tmp_path / "project/p.yaml").write_text(WRONG)
    return path


def fix(file, through=(), **options):
    """Also checks that no other file is left behind."""
    temporary, before = file.parent.parent / "temporary", sorted(os.listdir(file.parent))
    done = subprocess.run(
        [*through, *SPADE_LSP, "check", "--fix", "--no-data", file.name],
        cwd=file.parent,
        env=os.environ | {"TMPDIR": str(temporary)},
        capture_output=True,
        text=True,
        **options,
    )
    assert (sorted(os.listdir(file.parent)), os.listdir(temporary)) == (before, [])
    return done


def test_a_read_only_file_is_left_alone_and_still_checked(file):
    file.chmod(0o444)
    done = fix(file)
    assert (done.returncode, done.stderr) == (2, "error: cannot fix 1 problem in p.yaml: it is read-only\n")
    assert (file.read_text(), done.stdout.splitlines()[-1]) == (WRONG, "1 error in 1 file.")


def test_a_read_only_file_with_nothing_to_fix_is_fine(file):
    file.write_text(RIGHT)
    file.chmod(0o444)
    assert fix(file).returncode == 0


def test_a_file_that_was_saved_meanwhile_is_not_replaced(file):
    assert (why_left_alone(file, WRONG), why_left_alone(file, RIGHT)) == (None, "it changed while it was being checked")


def test_hard_links_stay_one_file(file):
    (other := file.with_name("other")).hardlink_to(file)
    assert (fix(file).returncode, other.read_text(), other.samefile(file)) == (0, RIGHT, True)


def test_the_time_moves_on_and_the_longest_name_works(file):
    file = file.rename(file.with_name("p" * 250 + ".yaml"))
    os.utime(file, (0, 0))
    assert (fix(file).returncode, file.read_text(), file.stat().st_mtime > 0) == (0, RIGHT, True)


@as_root
@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_and_the_mode_stay(file, may_give_away):
    shutil.chown(file, 1234, 5678)
    file.chmod(0o664)
    done, status = fix(file, [] if may_give_away else ["setpriv", "--bounding-set=-chown"]), file.stat()
    assert (done.stderr, file.read_text()) == ("", RIGHT)
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o664)


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_failed_write_loses_nothing(file, is_linked, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # The limit would cut that short too.
    if is_linked:
        file.with_name("other").hardlink_to(file)
    done = fix(file, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(WRONG), len(WRONG))))
    assert (done.returncode, done.stderr) == (2, "error: cannot fix 1 problem in p.yaml: File too large\n")
    assert (file.read_text(), "yaml-syntax" in done.stdout) == (WRONG, True)


def test_a_pipe_is_not_replaced_by_a_file(file):
    os.mkfifo(pipe := file.with_name("pipe.yaml"))
    with subprocess.Popen(["cp", file, pipe]):
        done = fix(pipe)
    assert (done.stderr.endswith("it is not a regular file\n"), pipe.is_fifo()) == (True, True)


def test_problems_that_are_too_many_to_show_are_fixed_and_counted(file):
    nameless = "".join(f'- id: "@n{number}"\n' for number in range(1100))
    reads = "".join(block(f"r{number}", "data.read", args="{uri: /a, format: 1.10}") for number in range(1200))
    file.write_text(pipeline(nameless + reads))
    done = spade_lsp("check", "--fix", "--no-data", file)
    assert done.stdout.splitlines()[-1] == "Fixed 1,200 problems. 1,100 errors in 1 file."
    assert file.read_text() == pipeline(nameless + reads.replace("1.10", '"1.10"'))
