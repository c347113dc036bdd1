"""A fork server. It imports what one of the product's modules needs, and forks for each request to run that module."""

import atexit
import fcntl
import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading
import time
from contextlib import suppress

from tests.forking import popen
from tests.forking.imports import import_for


def main(module, addresses):
    """Our stdout is the socket to listen on."""
    environment = dict(os.environ)
    del sys.path[0]  # The checkout, which only served to find this module.
    with socket.socket(fileno=os.dup(1)) as listener:
        _wait_for(listener)  # A session that runs no such process need not pay for the imports.
        gc.disable()
        import_for(module)
        gc.freeze()  # Else each fork would copy every page, as it collects.
        gc.enable()
        request, descriptors = _fork_for_each_request(listener)
    _take_descriptors(dict(zip(request["numbers"], descriptors, strict=True)))
    _take_surroundings(request)
    if request["starts_forks"]:
        popen.install(addresses, environment)
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as request:
        _exit(request.code)


def _fork_for_each_request(listener):
    """Returns only in a fork. The one who asked is sent its process id, and later its exit status."""
    connections = {}
    woken, waking = socket.socketpair()
    waking.setblocking(False)
    signal.set_wakeup_fd(waking.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        if woken in _wait_for(listener, woken):
            woken.recv(4096)
            while connections and (ended := os.waitpid(-1, os.WNOHANG))[0]:
                with connections.pop(ended[0]) as connection:
                    _tell(connection, ended[1])
            continue
        connection, _ = listener.accept()
        request, descriptors, _, _ = socket.recv_fds(connection, 2**17, 16)
        if (pid := os.fork()) == 0:
            break
        connections[pid] = connection
        _tell(connection, pid)
        for descriptor in descriptors:
            os.close(descriptor)
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for each in (woken, waking, connection, *connections.values()):
        each.close()
    return json.loads(request), descriptors


def _wait_for(*sockets):
    """Our input closes however pytest ends."""
    ready, _, _ = select.select([sys.stdin, *sockets], [], [])
    if sys.stdin in ready:
        os._exit(0)
    return ready


def _tell(connection, number):
    with suppress(OSError):  # The one who asked has ended.
        connection.send(b"%d" % number)


def _take_descriptors(by_number):
    """Moves them aside first, since one may have arrived under the number of another."""
    aside = {number: fcntl.fcntl(each, fcntl.F_DUPFD, max(by_number) + 1) for number, each in by_number.items()}
    for descriptor in by_number.values():
        os.close(descriptor)
    for number, descriptor in aside.items():
        os.dup2(descriptor, number)
        os.close(descriptor)


def _take_surroundings(request):
    if request["new_session"]:
        os.setsid()
    popen.Caps(request["caps"])()
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    time.tzset()
    tempfile.tempdir = None
    sys.argv = request["command"]
    encoding, _, errors = os.environ.get("PYTHONIOENCODING", sys.stdout.encoding).partition(":")
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", encoding=encoding, errors=errors or None, closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, encoding, "backslashreplace", closefd=False)


def _exit(status):
    """As Python does, but without freeing each module, which would cost more than most commands."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
