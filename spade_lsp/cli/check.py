"""`spade-lsp check`."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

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
from spade_lsp.workspace.disk import absolute, replace_text, why_unreadable

_JSON_FORMATS = {"json": reports.as_json, "sarif": reports.as_sarif}


def check(arguments: argparse.Namespace) -> int:
    with closing(arguments.data_reader) as reader:
        _check_ignored(arguments.ignore)
        return _check_files(arguments, reader)


def _check_files(arguments: argparse.Namespace, reader: DataReader) -> int:
    library = library_of(arguments, filter(os.path.isdir, arguments.paths))
    entries: list[reports.ReportEntry] = []
    checked, fixed, status = 0, 0, 0
    for name in dict.fromkeys(_file_names(arguments.paths)):
        try:
            file = LoadedFile(name, library, arguments.ignore)
            fixed += _fix(file) if arguments.fix else 0
        except UsageError as error:
            print(f"error: {escaped(str(error))}", file=sys.stderr)
            status = 2
            continue
        file.check_data(reader, reads_data=not arguments.no_data)
        checked += 1
        entries += reports.entries_of(file)
        if arguments.format == "text":
            print_excerpts(file, sys.stdout)
    counts = Counter(entry.severity for entry in entries)
    if arguments.format in _JSON_FORMATS:
        print_json(_JSON_FORMATS[arguments.format](entries))
    elif arguments.format == "github":
        print_annotations(reports.as_github(entries))
    elif checked or not status:
        print(_summary(checked, counts, fixed))
    return status or int(counts["error"] > 0 or (arguments.strict and counts["warning"] > 0))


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
    text, applied = fix_all(file.analysis, file.analyze)
    if applied:
        try:
            replace_text(file.path, text)
        except OSError as error:
            raise UsageError(f"cannot write {file.name}: {why_unreadable(error)}") from None
    return applied


def _summary(checked: int, counts: Counter[str], fixed: int) -> str:
    if not checked:
        return "No pipelines or manifests found."
    found = joined([counted(counts[kind], kind) for kind in ("error", "warning", "hint") if counts[kind]])
    mended = f"Fixed {counted(fixed, 'problem')}. " if fixed else ""
    return f"{mended}{found or 'No problems'} in {counted(checked, 'file')}."
