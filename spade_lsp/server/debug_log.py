"""The server's log, on stderr. It always takes the tracebacks of our bugs, and on request each step."""

import logging

from pygls.exceptions import JsonRpcException

from spade_runner.debug_log import LOG_FORMAT, versions

_ours = logging.getLogger("spade_lsp")


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_is_worth_logging)
    logging.basicConfig(level=logging.ERROR, format=LOG_FORMAT, handlers=[handler])


def set_verbose(is_verbose: bool) -> None:
    """pygls stays quiet, since its own debug log repeats every document."""
    if is_verbose != _ours.isEnabledFor(logging.DEBUG):
        _ours.setLevel(logging.DEBUG if is_verbose else logging.ERROR)
        _ours.debug("%s", versions())


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Refusing a rename, or a malformed message, is an answer to the client and needs no traceback."""
    is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return not is_refusal and record.funcName != "structure_message"
