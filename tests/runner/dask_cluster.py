"""A real `dask scheduler` and its workers, on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
from distributed import Client

from tests.runner.project import wait_for

ON_WORKERS_ONLY = {"SPADE_SECRET_DB": "known to workers"}
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
# Dask watches itself many times a second, which is most of the work of a cluster that waits.
QUIET = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False", "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s"}


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self._processes = []
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        self.address = wait_for(
            lambda: contact.exists() and contact.read_text().endswith("}") and json.loads(contact.read_text())
        )["address"]
        self.client = Client(self.address, set_as_default=False)

    def add_worker(self, variables=None, wrapper=()):
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", self._folder]
        return self._start("worker", self.address, *options, variables=variables, wrapper=wrapper)

    def wait_for_workers(self, count):
        wait_for(lambda: len(self.client.nthreads()) == count)

    def workers(self):
        return [psutil.Process(pid) for pid in self.client.run(os.getpid).values()]

    def close(self):
        self.client.close()
        for process in self._processes:
            self.end(process)

    @staticmethod
    def end(process):
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def _start(self, *arguments, variables=None, wrapper=()):
        command = [*wrapper, sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        environment = os.environ | QUIET | (variables or {})
        with open(self._folder / "dask.log", "ab") as log:
            process = subprocess.Popen(
                command, cwd=self._folder, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        self._processes.append(process)
        return process
