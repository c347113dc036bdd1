"""Makes the plan of a run from the buffer, the settings and the request."""

from spade_lsp.analysis.diagnostics import CheckedAnalysis
from spade_lsp.analysis.model import Analysis
from spade_lsp.server.core import Server
from spade_lsp.server.documents import OpenDocument
from spade_lsp.server.runs.request import RunArguments, RunRequest
from spade_lsp.workspace.checking import Checker
from spade_lsp.workspace.overrides import why_unusable
from spade_lsp.workspace.planning import CannotRun, make_plan
from spade_lsp.workspace.selecting import BadSelection, blocking_errors, find_block
from spade_runner.limits import CACHE_BYTES
from spade_runner.plan import Options, Plan


def prepare_plan(server: Server, document: OpenDocument, request: RunRequest) -> Plan:
    """Raises `CannotRun`."""
    folder = server.folder_of(document)
    if not server.is_trusted:
        raise CannotRun("this workspace is not trusted")
    if folder is None:
        raise CannotRun("save the pipeline first, so that its results have a folder")
    server.library.refresh(search_again=True)
    server.recheck_all()
    document.analysis = None
    asked, analysis = request.arguments, analysis_for(server, document, request)
    if request.overrides and not blocking_errors(analysis, request.until) and (reason := why_unusable(analysis)):
        raise CannotRun(reason)
    # A setting serves all pipelines, so it may name a block that this one lacks.
    timeouts = [each for each in server.settings.run.timeout if each[0] is None or _has_block(analysis, each[0])]
    timeouts += asked.timeout
    try:
        return make_plan(analysis, folder, _options(server, asked), request.until, items=asked.items, timeouts=timeouts)
    except BadSelection as error:
        raise CannotRun(str(error)) from None


def analysis_for(server: Server, document: OpenDocument, request: RunRequest) -> CheckedAnalysis:
    if not request.overrides:
        return server.analysis_of(document)
    return Checker(document.path, request.overrides).analyze(document.source, document.kind, server.library)


def _options(server: Server, asked: RunArguments) -> Options:
    settings = server.settings.run
    wanted = settings.model_copy(update={name: getattr(asked, name) for name in asked.model_fields_set})
    # `allowPartial` keeps going too, so the setting yields to a run that is asked not to.
    must_stop = "keep_going" in asked.model_fields_set and not (asked.keep_going or asked.allow_partial)
    return Options(
        jobs=settings.jobs or None,
        cache=settings.cache,
        sandbox=settings.sandbox,
        scheduler=settings.scheduler or None,
        preview_all=True,
        debug=server.is_debugging,
        env=dict(settings.env + asked.env),
        cache_size=CACHE_BYTES if settings.cache_size is None else settings.cache_size,
        keep_going=wanted.keep_going,
        allow_partial=wanted.allow_partial and not must_stop,
        retries=wanted.retries,
        dry_run=asked.dry_run,
    )


def _has_block(analysis: Analysis, label: str) -> bool:
    try:
        find_block(analysis, label, "timeout")
    except BadSelection:
        return False
    return True
