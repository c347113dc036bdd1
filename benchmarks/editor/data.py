"""From an edit that misspells a column to the diagnostic that names it, beside SQLMesh."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.editor.chains import MIDDLE, STEPS, Draft, middle_model, pipeline, write_project
from benchmarks.editor.documents import File
from benchmarks.editor.figures import rounded
from benchmarks.editor.processes import worker_peak_megabytes
from benchmarks.editor.servers import OURS, SQLMESH, Server, Session, Setup
from benchmarks.editor.tables import write_trees
from benchmarks.workloads import print_table

_SOURCES = {"10 kB": 10**4, "10 MB": 10**7, "1 GB": 10**9}
_STARTS = 3
_WARM_UPS = 2
_SAMPLES = 20
_PAUSE_SECONDS = 0.2
_COLUMN = "volume"
# Each draft has its own, so that no cache has met it. They are of one length, so that no name holds another.
_numbers = count(1000)


@dataclass(frozen=True)
class _Subject:
    server: Server
    folder: Path
    document: Callable[[Draft], File]
    code: str
    """Of the awaited diagnostic."""
    needs_saving: bool = False


class _Figures(NamedTuple):
    """Times are in ms."""

    median: float
    worst: float
    start: float
    upstream: float | None = None
    worker_megabytes: float | None = None


def data(setup: Setup) -> None:
    peer = _measure_sqlmesh(setup.folder / "sqlmesh") if setup.peers else None
    rows = []
    for label, size in _SOURCES.items():
        ours = _measure_ours(setup.folder / str(size), size)
        rows.append(_row(f"{OURS.name}, {label}", ours, peer.median / ours.median if peer else None))
    if peer:
        rows.append(_row(f"{SQLMESH.name}, from declared columns", peer, None))
    header = [
        f"Misspelt column to its diagnostic at {STEPS} steps",
        "Median, ms",
        "Worst, ms",
        f"{SQLMESH.name} ÷ {OURS.name}",
        f"Renamed {MIDDLE} steps upstream, ms",
        "From the server's start, ms",
        "Worker's peak memory, MB",
    ]
    print_table(header, rows)


def _measure_ours(folder: Path, size: int) -> _Figures:
    folder.mkdir()
    write_trees(source := folder / "trees.csv", size)
    # Otherwise the kernel would be writing the file out while we time.
    os.sync()
    subject = _Subject(OURS, folder, partial(pipeline, source), "unknown-column")
    start = median(_start(subject) for _ in range(_STARTS))
    with _open_valid(subject) as session:
        direct = _sample(subject, session, _misspelling)
        upstream = _sample(subject, session, _renaming)
        peak = worker_peak_megabytes(session.connection.process)
    return _Figures(median(direct), max(direct), start, median(upstream), peak)


def _measure_sqlmesh(folder: Path) -> _Figures:
    write_project(folder, _valid())
    subject = _Subject(SQLMESH, folder, middle_model, "ambiguousorinvalidcolumn", needs_saving=True)
    start = median(_start(subject) for _ in range(_STARTS))
    with _open_valid(subject) as session:
        samples = _sample(subject, session, _misspelling)
    return _Figures(median(samples), max(samples), start)


def _valid() -> Draft:
    return Draft(_COLUMN, _COLUMN, next(_numbers))


def _misspelling() -> tuple[Draft, Draft]:
    """A valid draft, and the faulty one that follows it."""
    valid = _valid()
    return valid, valid._replace(used=f"volme{valid.number}")


def _renaming() -> tuple[Draft, Draft]:
    """The diagnostic names the column as it was, so that name has to be new too."""
    number = next(_numbers)
    valid = Draft(f"{_COLUMN}{number}", f"{_COLUMN}{number}", number)
    return valid, valid._replace(made=f"volme{number}")


def _start(subject: _Subject) -> float:
    _, faulty = _misspelling()
    (document := subject.document(faulty)).write(subject.folder)
    started = time.perf_counter()
    with Session(subject.server, document, subject.folder) as session:
        _await_column(subject, session, faulty.used)
        return (time.perf_counter() - started) * 1000


def _open_valid(subject: _Subject) -> Session:
    (document := subject.document(_valid())).write(subject.folder)
    return Session(subject.server, document, subject.folder)


def _sample(subject: _Subject, session: Session, drafts: Callable[[], tuple[Draft, Draft]]) -> list[float]:
    session.expect_no_diagnostics()
    samples = []
    for _ in range(_WARM_UPS + _SAMPLES):
        valid, faulty = drafts()
        document = subject.document(faulty)
        _restore(subject, session, valid)
        started = time.perf_counter()
        _change(subject, session, document)
        _await_column(subject, session, faulty.used)
        samples.append((time.perf_counter() - started) * 1000)
    _restore(subject, session, _valid())
    return samples[_WARM_UPS:]


def _restore(subject: _Subject, session: Session, valid: Draft) -> None:
    _change(subject, session, subject.document(valid))
    session.connection.diagnostics(lambda found: not found)
    session.connection.settle(_PAUSE_SECONDS)


def _change(subject: _Subject, session: Session, document: File) -> None:
    session.change(dict(enumerate(document.lines)))
    if subject.needs_saving:
        session.save()


def _await_column(subject: _Subject, session: Session, name: str) -> None:
    session.connection.diagnostics(
        lambda found: any(name in each["message"] and each.get("code") == subject.code for each in found)
    )


def _row(label: str, figures: _Figures, ratio: float | None) -> list[str]:
    cells = (figures.median, figures.worst, ratio, figures.upstream, figures.start, figures.worker_megabytes)
    return [label, *map(rounded, cells)]
