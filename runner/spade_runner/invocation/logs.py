"""A working folder's `stdout.log` and `stderr.log`."""

import json
import os
import re
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress

from spade_platform.disk import open_for_writing

STREAMS = ("stdout", "stderr")

_TAIL_BYTES = 4000
_TAIL_LINES = 20


@contextmanager
def opened(folder: str, secrets: Collection[str]) -> Iterator[list[int]]:
    """Descriptors for the two logs. Secrets written to them do not reach the disk."""
    with ExitStack() as stack:
        descriptors = []
        for stream in STREAMS:
            descriptor = open_for_writing(_path(folder, stream), os.O_APPEND)
            stack.callback(os.close, descriptor)
            descriptors.append(stack.enter_context(_masked(descriptor, secrets)) if any(secrets) else descriptor)
        yield descriptors


@contextmanager
def redirected(stdout: int, stderr: int) -> Iterator[None]:
    """Points this process's own output at the logs, including what native code prints."""
    saved = os.dup(1), os.dup(2)
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    try:
        yield
    finally:
        for descriptor, stream in zip(saved, (sys.stdout, sys.stderr), strict=True):
            with suppress(OSError):
                stream.flush()
            os.dup2(descriptor, stream.fileno())
            os.close(descriptor)


def any_written(folder: str) -> bool:
    return any(os.path.isfile(path := _path(folder, stream)) and os.path.getsize(path) for stream in STREAMS)


def tail(folder: str, stream: str) -> str:
    try:
        with open(_path(folder, stream), "rb") as log:
            log.seek(max(0, os.fstat(log.fileno()).st_size - _TAIL_BYTES))
            text = log.read(_TAIL_BYTES).decode(errors="replace")
    except OSError:
        return ""
    return "\n".join(re.split("\r?\n", text.rstrip())[-_TAIL_LINES:])


def _path(folder: str, stream: str) -> str:
    return f"{folder}/logs/{stream}.log"


def _quoted_forms(secret: str) -> set[str]:
    """As it is, and as it shows in `SPADE_SECRETS`, a traceback or a dump of the environment, quoted once or twice."""
    forms = {secret, secret.replace("\n", os.linesep)}
    for _ in range(2):
        forms |= {
            quoted[1:-1]
            for text in forms
            # Whether repr escapes an apostrophe depends on the text around it.
            for quoted in (json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text), repr(f'"{text}')[1:])
        }
    return forms


@contextmanager
def _masked(log: int, secrets: Collection[str]) -> Iterator[int]:
    forms = {os.fsencode(text) for secret in secrets if secret for text in _quoted_forms(secret)}
    longest_first = sorted(forms, key=len, reverse=True)
    pattern = re.compile(b"|".join(map(re.escape, longest_first)))
    read_end, write_end = os.pipe()

    def copy() -> None:
        held = b""
        with open(read_end, "rb", buffering=0) as pipe, suppress(OSError):
            while chunk := pipe.read(2**16):
                held += chunk
                # The end may be the start of a secret, so it waits for the next read.
                safe = max(0, len(held) - len(longest_first[0]) + 1)
                safe = max([safe, *(found.end() for found in pattern.finditer(held) if found.start() < safe)])
                os.write(log, pattern.sub(b"***", held[:safe]))
                held = held[safe:]
            os.write(log, pattern.sub(b"***", held))

    copier = threading.Thread(target=copy, daemon=True)
    copier.start()
    try:
        yield write_end
    finally:
        os.close(write_end)
        copier.join()
