"""Starts a fork server for each of the product's modules that is run as a process."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager

from tests.forking import popen
from tests.forking.imports import IMPORTS
from tests.tools import ROOT


@contextmanager
def fork_servers():
    # The path of a socket must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        addresses = {module: f"{folder}/{number}" for number, module in enumerate(IMPORTS)}
        for module, address in addresses.items():
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
                listener.bind(address)
                listener.listen()
                command = [sys.executable, "-m", "tests.forking.server", module, json.dumps(addresses)]
                server = subprocess.Popen(command, cwd=ROOT, env=os.environ, stdin=subprocess.PIPE, stdout=listener)
                servers.enter_context(server)
        popen.install(addresses, os.environ)
        yield
