"""A keystroke in a manifest while many pipelines are open, each in a folder of its own."""

from pathlib import Path

from benchmarks.editor.documents import File
from benchmarks.editor.figures import rounded
from benchmarks.editor.processes import cpu_seconds
from benchmarks.editor.servers import OURS, Session, Setup
from benchmarks.workloads import print_table

_OPEN_PIPELINES = 300
_BLOCKS = 20
_KEYSTROKES = 10
_PORTS = ["inputs: {}", "outputs: {}"]
_EDITED = File("words/blocks/edited.yaml", "yaml", ["id: words.edited", "version: 1.0.0", "description: A", *_PORTS])
_OTHER = File("words/blocks/other.yaml", "yaml", ["id: words.other", "version: 1.0.0", *_PORTS])
_EDITED_LINES = {"description": 2, "id": 0}


def manifests(setup: Setup) -> None:
    rows = [[f"{users} of them use it", *map(rounded, _measure(users, setup.folder))] for users in (0, 3, 30)]
    title = f"A keystroke in a manifest with {_OPEN_PIPELINES} pipelines open, CPU time in ms"
    print_table([title, *(f"In its {key}" for key in _EDITED_LINES)], rows)


def _measure(users: int, folder: Path) -> list[float]:
    pipelines = [_pipeline(number, number < users) for number in range(_OPEN_PIPELINES)]
    for file in (_EDITED, _OTHER, *pipelines):
        file.write(folder)
    with Session(OURS, _EDITED, folder) as session:
        for file in pipelines:
            # Without waiting for each answer, both ends could block on a full pipe.
            session.connection.expect(0)
            session.open(file)
            session.connection.diagnostics()
        session.await_idle()
        return [_keystroke(session, line) for line in _EDITED_LINES.values()]


def _keystroke(session: Session, line: int) -> float:
    before = cpu_seconds(session.connection.process)
    for typed in range(_KEYSTROKES):
        # Every other keystroke takes the letter back, so the id is lost and found again.
        session.change({line: _EDITED.lines[line] + "x" * (1 - typed % 2)})
        session.await_idle()
    return (cpu_seconds(session.connection.process) - before) / _KEYSTROKES * 1000


def _pipeline(number: int, uses_edited: bool) -> File:
    names = ["words.edited" if uses_edited else "words.other", *["words.other"] * (_BLOCKS - 1)]
    entries = [f'  - {{id: "@b{at}", name: {name}, inputs: [], args: {{}}}}' for at, name in enumerate(names)]
    return File(f"study{number}/pipeline.spade.yaml", "yaml", ["name: study", 'version: "1.0"', "blocks:", *entries])
