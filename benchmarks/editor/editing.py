"""What happens while a user types: latency, CPU time and memory."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median
from typing import get_args

from benchmarks.editor.connection import Message
from benchmarks.editor.documents import Document, Edit
from benchmarks.editor.figures import rounded
from benchmarks.editor.processes import cpu_seconds, megabytes, worker_megabytes
from benchmarks.editor.servers import FLOOR, OURS, Server, Session, Setup, at
from benchmarks.workloads import print_table

_BURST = 20
_SCREEN_LINES = 60
_LONG_SESSION = 10_000
_WARM_UP_SECONDS = 1
_SAMPLE_SECONDS = 2
_FEWEST_SAMPLES = 3
_EDITS: tuple[Edit, ...] = get_args(Edit)

Figures = dict[str, float | None]


class _Typing(Session):
    def __init__(self, server: Server, document: Document, folder: Path) -> None:
        super().__init__(server, document, folder)
        self.document = document

    def edit(self, edit: Edit) -> None:
        self.change(self.document.edited_lines(edit, self.version + 1))


def edits(setup: Setup) -> None:
    def measure(session: _Typing) -> Figures:
        figures: Figures = {}
        for edit in _EDITS:
            figures[edit], figures[f"{edit}, CPU time"] = _sample(session, partial(_edit_to_diagnostics, session, edit))
        return figures

    _compare("Edit to diagnostics, ms", setup, [*setup.peers, FLOOR], measure)


def burst(setup: Setup) -> None:
    """Only the last edit is faulty, so its diagnostics are known even from a server that names no version."""

    def measure(session: _Typing) -> Figures:
        def once() -> float:
            started = time.perf_counter()
            for left in reversed(range(_BURST)):
                session.edit("valid" if left else "unclosed quote")
            session.connection.diagnostics(bool)
            return time.perf_counter() - started

        first = once()
        return {
            "first edit to last diagnostics": first * 1000 if first > _SAMPLE_SECONDS else _sample(session, once)[0]
        }

    _compare(f"A burst of {_BURST} edits, ms", setup, setup.peers, measure)


def requests(setup: Setup) -> None:
    def measure(session: _Typing) -> Figures:
        document = session.document
        top = max(document.value_line - _SCREEN_LINES // 2, 0)
        asked = {
            "completion": ("completion", {"position": at(document.reference_line, len(document.open_quote))}),
            "hover": ("hover", {"position": at(document.hover_line, 6)}),
            "hints for a screen": ("inlayHint", {"range": {"start": at(top, 0), "end": at(top + _SCREEN_LINES, 0)}}),
            "hints for the file": ("inlayHint", {"range": {"start": at(0, 0), "end": at(len(document.lines), 0)}}),
        }
        return {label: _edit_to_answer(session, *request) for label, request in asked.items()}

    _compare("Edit to answer, ms", setup, setup.peers, measure)


def memory(setup: Setup) -> None:
    def measure(session: _Typing) -> Figures:
        for edit in islice(cycle(_EDITS), 10):
            _edit_to_diagnostics(session, edit)
        server, worker = _resident(session)
        return {"server": server, "worker": worker, "both": server + (worker or 0)}

    _compare("Resident memory after 10 edits, MB", setup, [*setup.peers, FLOOR], measure)
    readings = {}
    with _session(OURS, 200, setup.folder) as session:
        for done, edit in enumerate(islice(cycle(_EDITS), _LONG_SESSION), 1):
            _edit_to_diagnostics(session, edit)
            if done in (100, 1000, _LONG_SESSION // 2, _LONG_SESSION):
                readings[done] = _resident(session)
    rows = [[f"{done:,}", *chain(*map(_growth, sizes, readings[100]))] for done, sizes in readings.items()]
    print_table(
        ["Edits at 200 blocks, two thirds of them half-typed", "Server, MB", "Ratio", "Worker, MB", "Ratio"], rows
    )


def _resident(session: _Typing) -> tuple[float, float | None]:
    """Of the server and of its worker, once that has caught up with the edits."""
    session.await_idle()
    return megabytes(session.connection.process), worker_megabytes(session.connection.process)


def _growth(size: float | None, first: float | None) -> list[str]:
    return [f"{size:.1f}", f"{size / first:.2f}"] if size and first else ["n/a", "n/a"]


def _compare(title: str, setup: Setup, others: list[Server], measure: Callable[[_Typing], Figures]) -> None:
    rows = []
    for size in setup.sizes:
        figures = {}
        for server in (OURS, *others):
            with _session(server, size, setup.folder) as session:
                figures[server] = measure(session)
        for label, ours in figures[OURS].items():
            best = min((figure for peer in setup.peers if (figure := figures[peer][label])), default=None)
            cells = [*(each[label] for each in figures.values()), best / ours if best and ours else None]
            rows.append([f"{size:,} blocks, {label}", *map(rounded, cells)])
    print_table([title, OURS.name, *(server.name for server in others), "Better peer ÷ spade-lsp"], rows)


@contextmanager
def _session(server: Server, size: int, folder: Path) -> Iterator[_Typing]:
    document = server.document(size, folder)
    document.write(folder)
    with _Typing(server, document, folder) as session:
        session.expect_no_diagnostics()
        yield session


def _edit_to_diagnostics(session: _Typing, edit: Edit) -> float:
    started = time.perf_counter()
    session.edit(edit)
    session.connection.diagnostics()
    return time.perf_counter() - started


def _edit_to_answer(session: _Typing, feature: str, params: Message) -> float | None:
    def once() -> float:
        started = time.perf_counter()
        session.edit("unclosed quote" if feature == "completion" else "valid")
        session.ask(feature, params)
        seconds = time.perf_counter() - started
        session.connection.diagnostics()
        return seconds

    return _sample(session, once)[0] if session.capabilities.get(f"{feature}Provider") not in (None, False) else None


def _sample(session: _Typing, once: Callable[[], float]) -> tuple[float, float]:
    """The median of what `once` timed and the mean CPU time, with a worker's, in ms. Warming up lets Node's JIT run."""
    _repeat(once, _WARM_UP_SECONDS, 1)
    before = cpu_seconds(session.connection.process)
    samples = _repeat(once, _SAMPLE_SECONDS, _FEWEST_SAMPLES)
    return median(samples) * 1000, (cpu_seconds(session.connection.process) - before) / len(samples) * 1000


def _repeat(once: Callable[[], float], seconds: float, fewest: int) -> list[float]:
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while len(samples) < fewest or time.perf_counter() < end:
        samples.append(once())
    return samples
