"""`spade-lsp check`."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from spade_blocks.wording import counted, nearest
from spade_lsp.analysis.fixing import fix_all
from spade_lsp.analysis.rules.index import RULES
from spade_lsp.analysis.wording import escaped, joined, suggestion
from spade_lsp.cli import reports
from spade_lsp.cli.arguments import UsageError
from spade_lsp.cli.excerpts import print_excerpts
from spade_lsp.cli.loading import LoadedFile, library_of
from spade_lsp.cli.streams import print_annotations, print_json
from spade_lsp.workspace.data_reader import DataReader
from spade_lsp.workspace.discovery import spade_files
from spade_lsp.workspace.disk import absolute, replace_text, why_left_alone, why_unreadable

_JSON_FORMATS = {"json": reports.as_json, "sarif": reports.as_sarif}


def check(arguments: argparse.Namespace) -> int:
    with closing(arguments.data_reader) as reader:
        _check_ignored(arguments.ignore)
        return _check_files(arguments, reader)


def _check_files(arguments: argparse.Namespace, reader: DataReader) -> int:
    library = library_of(arguments, filter(os.path.isdir, arguments.paths))
    entries: list[reports.ReportEntry] = []
    counts: Counter[str] = Counter()
    checked, fixed, status = 0, 0, 0
    for name in dict.fromkeys(_file_names(arguments.paths)):
        try:
            file = LoadedFile(name, library, arguments.ignore)
        except UsageError as error:
            status = _complain(error)
            continue
        try:
            fixed += _fix(file) if arguments.fix else 0
        except UsageError as error:
            status = _complain(error)
        file.check_data(reader, reads_data=not arguments.no_data)
        checked += 1
        entries += reports.entries_of(file)
        counts.update(each.severity for each in file.analysis.all_diagnostics)
        if arguments.format == "text":
            print_excerpts(file, sys.stdout)
    if arguments.format in _JSON_FORMATS:
        print_json(_JSON_FORMATS[arguments.format](entries))
    elif arguments.format == "github":
        print_annotations(reports.as_github(entries))
    elif checked or not status:
        print(_summary(checked, counts, fixed))
    return status or int(counts["error"] > 0 or (arguments.strict and counts["warning"] > 0))


def _complain(error: UsageError) -> int:
    """Returns the exit status."""
    print(f"error: {escaped(str(error))}", file=sys.stderr)
    return 2


def _check_ignored(codes: list[str]) -> None:
    silenceable = [code for code, rule in RULES.items() if rule.severity != "error"]
    for code in codes:
        if code not in silenceable:
            raise UsageError(f"--ignore: {code} is not a warning or a hint{suggestion(nearest(code, silenceable))}")


def _file_names(paths: list[str]) -> Iterator[str]:
    for path in paths:
        if os.path.isdir(path):
            root = absolute(path)
            yield from sorted(os.path.normpath(path / found.relative_to(root)) for found, _ in spade_files(root))
        else:
            yield path


def _fix(file: LoadedFile) -> int:
    if not file.analysis.diagnostics or file.kind == "other":
        return 0
    original = file.analysis.document.source
    text, applied = fix_all(file.analysis, file.analyze)
    if applied and (reason := _save(file.path, original.text, text)):
        # The report must be about the file as it is.
        file.analyze(original)
        raise UsageError(f"cannot fix {counted(applied, 'problem')} in {file.name}: {reason}")
    return applied


def _save(path: Path, old: str, new: str) -> str | None:
    """Returns why the file was not written, if so."""
    try:
        if reason := why_left_alone(path, old):
            return reason
        replace_text(path, new)
    except OSError as error:
        return why_unreadable(error)
    return None


def _summary(checked: int, counts: Counter[str], fixed: int) -> str:
    if not checked:
        return "No pipelines or manifests found."
    found = joined([counted(counts[kind], kind) for kind in ("error", "warning", "hint") if counts[kind]])
    mended = f"Fixed {counted(fixed, 'problem')}. " if fixed else ""
    return f"{mended}{found or 'No problems'} in {counted(checked, 'file')}."
