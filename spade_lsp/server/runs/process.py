"""The runner as a child process: a plan in, events out."""

import asyncio
import logging
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress

from pydantic import ValidationError

from spade_platform.spawning import WITHOUT_WINDOW
from spade_runner import events
from spade_runner.plan import Plan

EventHandler = Callable[[events.Event], None]

_LONGEST_EVENT = 2**26
_STDERR_BYTES = 20_000

_log = logging.getLogger(__name__)


async def run_in_subprocess(plan: Plan, on_event: EventHandler, cancel: asyncio.Event) -> events.Finished:
    """Passes on every event but the last, which it returns. If the runner dies, that is a failure too."""
    began = time.monotonic()
    with tempfile.TemporaryFile() as stderr:
        try:
            finished = await _relay(await _start(stderr.fileno()), plan, on_event, cancel)
        except OSError as error:
            finished, printed = None, str(error)
        else:
            stderr.seek(max(stderr.seek(0, 2) - _STDERR_BYTES, 0))
            printed = stderr.read().decode(errors="replace").strip()
    if printed:
        is_clean = finished is not None and finished.status != "failed"
        _log.log(logging.DEBUG if is_clean else logging.ERROR, "the runner printed:\n%s", printed)
    if finished is None:
        cause = printed.rpartition("\n")[2][-500:]
        on_event(events.Failure(message=f"the runner ended unexpectedly{': ' if cause else ''}{cause}"))
    return finished or events.Finished(status="failed", seconds=time.monotonic() - began)


async def _start(stderr: int) -> asyncio.subprocess.Process:
    # -P keeps a `spade_runner` in the current folder from standing in for ours.
    command, pipe = [sys.executable, "-P", "-m", "spade_runner"], asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=stderr, limit=_LONGEST_EVENT, creationflags=WITHOUT_WINDOW
    )


async def _relay(
    process: asyncio.subprocess.Process, plan: Plan, on_event: EventHandler, cancel: asyncio.Event
) -> events.Finished | None:
    """The runner cancels when its input closes, which also happens if this server dies."""
    assert process.stdin
    assert process.stdout
    plan_input, finished = process.stdin, None
    plan_input.write(plan.model_dump_json().encode() + b"\n")
    closer = asyncio.ensure_future(cancel.wait())
    closer.add_done_callback(lambda _: plan_input.close())
    try:
        async for line in process.stdout:
            with suppress(ValidationError):  # The last line of a runner that was killed may be cut short.
                event = events.parse_event(line)
                if isinstance(event, events.Finished):
                    finished = event
                else:
                    on_event(event)
            await asyncio.sleep(0)  # Lets edits through, however many events are waiting.
    finally:
        closer.cancel()
    await process.wait()
    return finished
