"""What both the terminal and an editor say about a failure."""

from spade_runner.events import Failure


def subject(failure: Failure) -> str:
    """Such as `@classify.1.4 (item a > t4) failed: `, or nothing when no block is to blame."""
    if not failure.block:
        return ""
    culprit = "@" * failure.block.startswith("@") + failure.invocation if failure.invocation else failure.block
    item = f" (item {' > '.join(failure.keys)})" if failure.keys else ""
    return f"{culprit}{item} failed: "


def unsaid_status(failure: Failure) -> int | None:
    """The exit status, unless the message has it."""
    status = failure.exit_status
    return status if status and status > 0 and f"status {status}" not in failure.message else None


def log_tails(failure: Failure) -> dict[str, list[str]]:
    tails = {"stdout": failure.stdout_tail, "stderr": failure.stderr_tail}
    # A progress bar redraws its line after a carriage return.
    return {
        stream: [line.rstrip("\r").rpartition("\r")[2] for line in tail.split("\n")]
        for stream, tail in tails.items()
        if tail and tail != failure.message
    }
