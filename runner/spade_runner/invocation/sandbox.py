"""Confines a block with bubblewrap."""

import functools
import os
import shutil
import subprocess
import sys

from spade_runner.jobs import Job
from spade_runner.system import files

_BASE = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
_BASE += ["--unshare-pid", "--die-with-parent"]


@functools.cache
def works() -> bool:
    """Being installed is not enough: containers and hardened kernels refuse it."""
    if not _bwrap():
        return False
    trial = [_bwrap(), *_BASE, "--unshare-net", "true"]
    return subprocess.run(trial, capture_output=True, check=False).returncode == 0


def confine(arguments: list[str], job: Job, collection: str, folder: str, cache_home: str) -> list[str]:
    options = [*_BASE] if job.template.network else [*_BASE, "--unshare-net"]
    for path in _hidden_by_private_tmp(arguments[0], collection, job.template.base):
        options += ["--ro-bind", path, path]
    for path in filter(None, map(_writable_for, job.template.named_paths)):
        options += ["--bind", path, path]
    # Later mounts cover earlier ones, so no argument can open the cache to writing.
    options += ["--ro-bind", job.store, job.store, "--bind", folder, folder, "--bind", cache_home, cache_home]
    return [_bwrap(), *options, "--chdir", folder, "--", *arguments]


@functools.cache
def _bwrap() -> str:
    return shutil.which("bwrap") or ""


@functools.cache
def _hidden_by_private_tmp(program: str, collection: str, base: str) -> list[str]:
    installation = os.path.dirname(os.path.dirname(os.path.realpath(program)))
    needed = {collection, base, sys.prefix, sys.base_prefix, *os.get_exec_path(), os.environ.get("HOME", "")}
    needed.add(os.path.realpath(f"{collection}/.venv"))
    if not files.is_within(os.path.realpath(program), collection):
        needed.add(installation)
    hidden = sorted(path for path in needed if path.startswith("/tmp/") and os.path.isdir(path))
    return [path for path in hidden if not any(path.startswith(f"{other}/") for other in hidden)]


def _writable_for(path: str) -> str | None:
    """A path that does not exist yet can be created only in its nearest folder."""
    path = os.path.realpath(path)
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return None if path == "/" or path.split("/")[1] in ("dev", "proc") else path
