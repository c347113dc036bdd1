"""What happens while a user types: latency, CPU time and memory."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import get_args

from benchmarks.editor.connection import Message
from benchmarks.editor.documents import Edit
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


def edits(setup: Setup) -> None:
    def measure(session: Session) -> Figures:
        figures: Figures = {}
        for edit in _EDITS:
            figures[edit], figures[f"{edit}, CPU time"] = _sample(session, partial(_edit_to_diagnostics, session, edit))
        return figures

    _compare("Edit to diagnostics, ms", setup, [*setup.peers, FLOOR], measure)


def burst(setup: Setup) -> None:
    """Only the last edit is faulty, so its diagnostics are known even from a server that names no version."""

    def measure(session: Session) -> Figures:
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
    def measure(session: Session) -> Figures:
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
    def measure(session: Session) -> Figures:
        for edit in islice(cycle(_EDITS), 10):
            _edit_to_diagnostics(session, edit)
        return {"after 10 edits": session.megabytes()}

    _compare("Resident memory, MB", setup, [*setup.peers, FLOOR], measure)
    readings = {}
    with _session(OURS, 200, setup.folder) as session:
        for done, edit in enumerate(islice(cycle(_EDITS), _LONG_SESSION), 1):
            _edit_to_diagnostics(session, edit)
            if done in (100, 1000, _LONG_SESSION // 2, _LONG_SESSION):
                readings[done] = session.megabytes()
    rows = [[f"{done:,}", f"{size:.1f}", f"{size / readings[100]:.2f}"] for done, size in readings.items()]
    print_table(["Edits at 200 blocks, two thirds of them half-typed", "Resident memory, MB", "Ratio"], rows)


def _compare(title: str, setup: Setup, others: list[Server], measure: Callable[[Session], Figures]) -> None:
    rows = []
    for size in setup.sizes:
        figures = {}
        for server in (OURS, *others):
            with _session(server, size, setup.folder) as session:
                figures[server] = measure(session)
        for label, ours in figures[OURS].items():
            best = min((figure for peer in setup.peers if (figure := figures[peer][label])), default=None)
            cells = [*(each[label] for each in figures.values()), best / ours if best and ours else None]
            rows.append([f"{size:,} blocks, {label}", *map(_rounded, cells)])
    print_table([title, OURS.name, *(server.name for server in others), "Better peer ÷ spade-lsp"], rows)


@contextmanager
def _session(server: Server, size: int, folder: Path) -> Iterator[Session]:
    document = server.document(size)
    document.write(folder)
    with Session(server, document, folder) as session:
        session.connection.diagnostics()
        session.connection.settle(0.5)
        if found := session.connection.diagnostics():
            raise RuntimeError(f"{server.name} objects to the valid document: {found[0]}")
        yield session


def _edit_to_diagnostics(session: Session, edit: Edit) -> float:
    started = time.perf_counter()
    session.edit(edit)
    session.connection.diagnostics()
    return time.perf_counter() - started


def _edit_to_answer(session: Session, feature: str, params: Message) -> float | None:
    def once() -> float:
        started = time.perf_counter()
        session.edit("unclosed quote" if feature == "completion" else "valid")
        session.ask(feature, params)
        seconds = time.perf_counter() - started
        session.connection.diagnostics()
        return seconds

    return _sample(session, once)[0] if session.capabilities.get(f"{feature}Provider") not in (None, False) else None


def _sample(session: Session, once: Callable[[], float]) -> tuple[float, float]:
    """The median of what `once` timed and the server's mean CPU time, in ms. Warming up lets Node's JIT compile."""
    _repeat(once, _WARM_UP_SECONDS, 1)
    before = session.cpu_seconds()
    samples = _repeat(once, _SAMPLE_SECONDS, _FEWEST_SAMPLES)
    return median(samples) * 1000, (session.cpu_seconds() - before) / len(samples) * 1000


def _repeat(once: Callable[[], float], seconds: float, fewest: int) -> list[float]:
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while len(samples) < fewest or time.perf_counter() < end:
        samples.append(once())
    return samples


def _rounded(figure: float | None) -> str:
    return "n/a" if figure is None else f"{figure:,.{(figure < 100) + (figure < 1)}f}"
