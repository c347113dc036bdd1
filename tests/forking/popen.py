"""Makes `subprocess.Popen` ask a fork server, for each start of the product that a fork can stand in for."""

import inspect
import json
import os
import re
import socket
import subprocess
import sys
import weakref
from contextlib import contextmanager
from subprocess import Popen
from types import SimpleNamespace

# Python and its libraries read other variables as they load, so a change to one of those needs a new process.
_READ_LATER = re.compile(r"PATH|PYTEST_CURRENT_TEST|PYTHON_COLORS|PYTHONIOENCODING|SPADE_\w+|TMPDIR|TZ|no_proxy")
_PARAMETERS = inspect.signature(Popen._execute_child).parameters

_addresses = {}
_environment = {}
_forks = {}
"""For each process id, the connection on which its exit status will come."""
_waitpid = os.waitpid


def install(addresses, environment):
    """`addresses` has the fork server of each module, and `environment` is what they started with."""
    _addresses.update(addresses)
    _environment.update(environment)
    subprocess.Popen, os.waitpid = ForkingPopen, waitpid


@contextmanager
def without_forks():
    """A process that starts meanwhile is a new one, and so are all that it starts."""
    before, subprocess.Popen = subprocess.Popen, Popen
    try:
        yield
    finally:
        subprocess.Popen = before


class Caps(dict):
    """A `preexec_fn` that a fork can obey too. It sets the limits that it names, such as `RLIMIT_CPU`."""

    def __call__(self):
        import resource  # Windows has none.

        for name, most in self.items():
            resource.setrlimit(getattr(resource, name), (most, most))


def start_with_children(command, **options):
    """It may be a fork, but what it starts are new processes, which a test can find as its children."""
    return (_Parent if subprocess.Popen is ForkingPopen else Popen)(command, **options)


class ForkingPopen(Popen):
    _starts_forks = True

    def _execute_child(self, *arguments):
        """Popen calls this once it has made the pipes."""
        call = SimpleNamespace(**dict(zip(_PARAMETERS, [self, *arguments], strict=True)))
        command, environment = _module_and_arguments(call.args), os.environ if call.env is None else call.env
        is_plain = isinstance(call.preexec_fn, Caps | None)
        if command and is_plain and _read_at_start(environment) == _read_at_start(_environment):
            self._fork(command, dict(environment), call)
        else:
            super()._execute_child(*arguments)

    def _fork(self, command, environment, call):
        streams = call.p2cread, call.c2pwrite, call.errwrite
        descriptors = {number: number if given == -1 else given for number, given in enumerate(streams)}
        descriptors |= {number: number for number in call.pass_fds}
        request = {
            "command": command,
            "environment": environment,
            "folder": os.path.abspath(call.cwd or "."),
            "numbers": list(descriptors),
            "new_session": call.start_new_session,
            "caps": call.preexec_fn or {},
            # Only its own children inherit the caps.
            "starts_forks": self._starts_forks and not call.preexec_fn,
        }
        connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        connection.connect(_addresses[command[0]])
        socket.send_fds(connection, [json.dumps(request).encode()], list(descriptors.values()))
        self.pid, self._child_created = int(connection.recv(32)), True
        _forks[self.pid] = connection
        weakref.finalize(self, _forget, self.pid, connection)
        self._close_pipe_fds(call.p2cread, call.p2cwrite, call.c2pread, call.c2pwrite, call.errread, call.errwrite)

    def poll(self):
        """Popen's own does not go through `os.waitpid`."""
        try:
            return self.wait(0)
        except subprocess.TimeoutExpired:
            return None


class _Parent(ForkingPopen):
    _starts_forks = False


def waitpid(pid, options):
    """A fork is the child of its server, so only that can wait for it."""
    if not (connection := _forks.get(pid)):
        return _waitpid(pid, options)
    try:
        # It only peeks, since asyncio waits in one thread and polls in another.
        status = int(connection.recv(32, socket.MSG_PEEK | (socket.MSG_DONTWAIT if options & os.WNOHANG else 0)))
    except BlockingIOError:
        return 0, 0
    _forks.pop(pid, None)
    return pid, status


def _forget(pid, connection):
    if _forks.get(pid) is connection:
        del _forks[pid]
    connection.close()


def _module_and_arguments(command):
    match command:
        case [sys.executable, "-m", module, *rest] | [sys.executable, "-P", "-m", module, *rest]:
            return [module, *map(os.fspath, rest)] if module in _addresses else None


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if not _READ_LATER.fullmatch(name)}
