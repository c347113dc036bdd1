"""Tells faults that the user can mend from bugs of ours, and words both."""

from spade_platform.errors import describe_os_error


class RunError(Exception):
    """A fault that the user can mend. Its text is the whole message."""


class InternalError(Exception):
    """A bug of ours, as text, so that it can pass from a worker to the runner with its traceback."""

    def __init__(self, message: str, traceback: str) -> None:
        super().__init__(message, traceback)
        self.message, self.traceback = message, traceback


def describe(error: BaseException) -> str:
    if isinstance(error, RunError):
        return str(error)
    if isinstance(error, OSError):
        return describe_os_error(error)
    if isinstance(error, MemoryError):
        return "the machine ran out of memory"
    if isinstance(error, InternalError):
        return error.message
    summary = ": ".join([type(error).__name__, *str(error).splitlines()[:1]])
    return f"internal error in spade-lsp, not a fault of your pipeline ({summary})"


def traceback_of(error: BaseException) -> str:
    """Empty unless the error is a bug of ours."""
    if isinstance(error, RunError | OSError | MemoryError):
        return ""
    if isinstance(error, InternalError):
        return error.traceback
    import traceback  # Each worker imports this module, and almost none needs that one.

    return "".join(traceback.format_exception(error))


def encodable(text: str) -> str:
    """File names and YAML escapes can hold surrogates, which UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
