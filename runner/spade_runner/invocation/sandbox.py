"""Confines a block with bubblewrap."""

import functools
import os
import shutil
import subprocess

from spade_platform.paths import is_within
from spade_platform.programs import HAS_NAMESPACES
from spade_runner.invocation import needed_paths
from spade_runner.jobs import Command, Job

_BASE = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
_BASE += ["--unshare-pid", "--die-with-parent"]
_APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"


@functools.cache
def works() -> bool:
    """Being installed is not enough: containers and hardened kernels refuse it."""
    if not _bwrap():
        return False
    trial = [_bwrap(), *_BASE, "--unshare-net", "true"]
    return subprocess.run(trial, capture_output=True, check=False).returncode == 0


@functools.cache
def why_unavailable() -> str | None:
    if works():
        return None
    if not HAS_NAMESPACES:
        return "blocks run unconfined, since the sandbox needs Linux"
    if not _bwrap():
        return "bubblewrap is not installed, so blocks run unconfined"
    if _apparmor_restricts():
        return (
            f"AppArmor keeps bubblewrap from starting, so blocks run unconfined: give {_bwrap()} a profile that allows "
            "`userns`, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
        )
    return "bubblewrap cannot start here, so blocks run unconfined"


def confine(
    arguments: list[str], job: Job, command: Command, variables: dict[str, str], folder: str, cache_home: str
) -> list[str]:
    template = job.template
    options = [*_BASE] if template.network else [*_BASE, "--unshare-net"]
    hidden = needed_paths.hidden_libraries(
        arguments[0], command.collection, command.prefix, (template.base, job.store), tuple(variables.values())
    )
    for link, text in (hidden.links | needed_paths.hidden_links(template.named_paths)).items():
        options += ["--symlink", text, link]
    for path in hidden.paths:
        options += ["--ro-bind-try", path, path]
    if template.named_paths:
        options += _named_mounts(template.named_paths, command, job.store)
    options += ["--bind", folder, folder, "--bind", cache_home, cache_home]
    return [_bwrap(), *options, "--chdir", folder, "--", *arguments]


@functools.cache
def _bwrap() -> str:
    return (shutil.which("bwrap") or "") if HAS_NAMESPACES else ""


def _apparmor_restricts() -> bool:
    try:
        with open(_APPARMOR_SWITCH) as switch:
            return switch.read().strip() == "1"
    except OSError:
        return False


def _named_mounts(named: list[str], command: Command, store: str) -> list[str]:
    """Later mounts cover earlier ones. So a folder around the code does not open it, and nothing opens the cache."""
    code = [command.collection, *([os.path.realpath(command.prefix)] if command.prefix else [])]
    writable = {path for each in named for path in _writable_for(each, code)}
    mounts = {path: "--ro-bind" for path in code if any(is_within(path, other) for other in writable)}
    mounts |= dict.fromkeys(writable, "--bind")
    return [*(word for path in sorted(mounts) for word in (mounts[path], path, path)), "--ro-bind", store, store]


def _writable_for(named: str, code: list[str]) -> list[str]:
    path = os.path.realpath(named)
    beside = []
    if os.path.isfile(path):
        # SQLite keeps its journal beside the file, and GDAL its `.aux.xml` beside the name that it was given.
        folders = (os.path.dirname(path), os.path.realpath(os.path.dirname(named)))
        beside = [folder for folder in folders if not any(is_within(folder, each) for each in code)]
    # A path that does not exist yet can be created only in its nearest folder.
    while not os.path.exists(path):
        path = os.path.dirname(path)
    # A file that is mounted by itself cannot be replaced.
    paths = beside if os.path.dirname(path) in set(beside) - {"/"} else [path, *beside]
    return [each for each in paths if each != "/" and each.split("/")[1] not in ("dev", "proc")]
