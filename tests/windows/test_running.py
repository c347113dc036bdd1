"""Python blocks, the cache, and the end of their processes."""

import os
import subprocess
import sys

from spade_lsp.run_model.error_line import error_line
from tests.runner.project import wait_for
from tests.sources import block, pipeline
from tests.tools import SPADE_LSP, spade_lsp
from tests.windows.project import ENDLESS, LETTERS, running

PRESS_CTRL_C = """
import ctypes, sys
windows = ctypes.windll.kernel32
windows.FreeConsole()
assert windows.AttachConsole(int(sys.argv[1])) and windows.SetConsoleCtrlHandler(None, True)
assert windows.GenerateConsoleCtrlEvent(0, 0)
"""


def test_a_python_block_in_a_map_its_cache_and_clean(project):
    project.use(LETTERS)
    assert project.run() == ["all", "each", "files", "sign.0", "sign.1"]
    assert [project.read(f"all/result/00{number}.txt") for number in (1, 2)] == ["Tschüß, Łucja", "Adieu, Łucja"]

    *_, started = (each for each in project.attempt() if each["event"] == "started")
    assert sorted(name for name in os.listdir(started["logs"]) if name[0] != ".") == ["sign.0", "sign.1"]
    with open(f"{started['logs']}/sign.0/logs/stdout.log", encoding="utf-8") as log:
        assert log.read() == "signing as Łucja\n"

    before = (letter := project.folder / "letters/b.txt").stat()
    letter.write_text("Salut")
    os.utime(letter, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.run() == ["all", "each", "files", "sign.1"]
    assert project.read("all/result/002.txt") == "Salut, Łucja"

    keys = set(os.listdir(project.folder / ".spade/v1/keys"))
    assert spade_lsp("clean", "--unused", cwd=project.folder).returncode == 0
    assert len(keys - set(os.listdir(project.folder / ".spade/v1/keys"))) == 4
    assert project.run() == []

    assert spade_lsp("clean", cwd=project.folder).returncode == 0
    assert not (project.folder / ".spade").exists()


def test_a_failure_can_be_repeated(project):
    project.use(LETTERS)
    project.write({"letters/b.txt": ""})
    failure = project.fail()
    assert failure["stderr_tail"].endswith("ValueError: b.txt is empty,\nŁucja")
    assert error_line(failure["stderr_tail"].split("\n")) == "ValueError: b.txt is empty, (sign.py, line 10)"
    (code := project.folder / "kit/kit/sign.py").write_text(code.read_text().replace("letter.read_text()", "'mended'"))
    folder, script = os.path.split(failure["repeat"])
    assert subprocess.run(rf".\{script}", shell=True, cwd=folder).returncode == 0
    with open(f"{folder}/outputs/out/signed.txt", encoding="utf-8") as signed:
        assert signed.read() == "mended, Łucja"


def test_what_a_block_leaves_running_is_ended(project):
    project.use(block("spawn", "kit.spawn", args="{stays: false}"))
    project.run()
    assert running(project.spawned()) == []


def start(project, **options):
    project.file.write_text(pipeline(ENDLESS))
    return subprocess.Popen([*SPADE_LSP, "run", project.file, "--no-data"], stdout=subprocess.DEVNULL, **options)


def test_ctrl_c_ends_the_whole_tree(project):
    with start(project, creationflags=subprocess.CREATE_NO_WINDOW) as run:
        processes = project.spawned()
        assert len(running(processes)) == 2
        subprocess.run([sys.executable, "-c", PRESS_CTRL_C, str(run.pid)], check=True)
        assert (run.wait(120), running(processes)) == (130, [])


def test_so_does_killing_the_run(project):
    with start(project) as run:
        processes = project.spawned()
        run.kill()
    assert wait_for(lambda: not running(processes))
