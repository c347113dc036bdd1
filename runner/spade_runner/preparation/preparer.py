"""Makes the job template of each block of a run, and lists what its results depend on."""

import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from spade_blocks.args.placeholders import uses_item
from spade_blocks.conventions.yaml_text import yaml_text
from spade_platform.paths import normal, real, slashed
from spade_runner import bundled
from spade_runner.errors import RunError
from spade_runner.executors.pool import Pool
from spade_runner.jobs import BlockWarning, Command, JobTemplate
from spade_runner.plan import Plan, PlannedBlock
from spade_runner.preparation import offline_keys
from spade_runner.preparation.arguments import ArgResolver, declared_destinations, with_absolute_paths
from spade_runner.preparation.code import bundled_digest
from spade_runner.preparation.collections import Collections
from spade_runner.preparation.commands import find_command
from spade_runner.preparation.legacy_keys import legacy_template_key
from spade_runner.preparation.recipes import item_paths, read_paths
from spade_runner.preparation.sources import Sources, bundled_sources, named_paths, named_sources, named_urls
from spade_runner.preparation.variables import keyed_variables, passed_variables
from spade_runner.state.dependencies import Dependencies, Fingerprint, dependencies_digest
from spade_runner.system import files

_log = logging.getLogger(__name__)


class PreparedBlock(NamedTuple):
    template: JobTemplate
    dependencies: Dependencies
    digest: str
    """Of the dependencies. It is the block's share of each cache key."""
    sources: Sources
    why_uncached: str | None
    legacy_key: str | None
    warnings: list[BlockWarning]
    undeclared_paths: list[str]
    """Those that a user's block may read or write, for all that its manifest says."""
    item_paths: dict[str, str]


class Preparer:
    def __init__(self, plan: Plan, args: ArgResolver, pool: Pool, notify: Callable[[str, str], None]) -> None:
        """`notify` takes a message and a block, from any thread."""
        self._plan, self._args, self._pool, self._notify = plan, args, pool, notify
        self._collections = Collections(plan, pool, notify)
        self._commands: dict[str, Command | None] = {}
        self._offline_keys: dict[str, str | None] = {}
        self._destinations: set[str] = set()

    @property
    def collection_folders(self) -> list[str]:
        return sorted({command.collection for command in self._commands.values() if command})

    def locate(self, block: PlannedBlock) -> None:
        """Quick, so that a block with nothing to execute is refused before any other has run."""
        collection = self._collections.of(block)
        try:
            self._commands[block.id] = find_command(collection, block.entrypoint or block.manifest.stem)
        except RunError:
            if not bundled.has_block(block.name):
                raise
            self._commands[block.id] = None
            if not collection.folder.is_relative_to(bundled.FOLDER):
                folder = block.manifest.parent.parent
                self._notify(f"{folder} has nothing to execute, so the bundled {block.name} runs instead", block.id)

    def prepare(self, block: PlannedBlock, args: dict[str, Any]) -> PreparedBlock:
        """May install packages and ask servers. Call it once the block is ready: earlier ones may write its sources."""
        command, base, options = self._commands[block.id], self._plan.folder.resolve(), self._plan.options
        args = with_absolute_paths(args, block.declarations, base) if command else args
        paths = named_paths(args) if command else []
        urls = named_urls(args) if block.network else []
        self._destinations.update(normal(base / path) for path in (*paths, *declared_destinations(block, args)))
        variables = passed_variables(block, options)
        ready = self._collections.make_ready(block, command) if command else None
        if command is None:
            sources = self._pool.call(bundled_sources, block.name, args, base)
        else:
            watched = sorted({*paths, *named_paths({"": variables.explicit.get("PYTHONPATH", "").split(os.pathsep)})})
            sources = self._pool.call(named_sources, watched, urls, base) if watched or urls else Sources([])
        if block.id not in self._offline_keys:
            self._set_offline_key(block, ready.code.digest if ready else "", sources)
        why_uncached = "its packages must be installed" if ready and not ready.is_installed else sources.why_uncached
        template = JobTemplate(
            block=block.id,
            name=block.name,
            command=command,
            manifest=real(block.manifest),
            base=slashed(base),
            params=yaml_text(args),
            outputs={name: output.type for name, output in block.outputs.items()},
            is_map=block.kind == "map",
            network=block.network,
            secrets=block.secrets,
            variables=variables,
            named_paths=paths,
            absent_paths=list(sources.absent_paths),
            is_cacheable=why_uncached is None,
            witness=ready.witness if ready else "",
        )
        keyed = keyed_variables(block, variables) if ready else _variables_of_bundled_blocks()
        dependencies: Dependencies = {
            "block": self._identity(block, template),
            "arg": _hashed(args),
            "source": sources.fingerprint,
            "variable": _hashed(keyed),
        }
        if ready:
            dependencies |= {"code": ready.code.files, "package": ready.code.packages, "program": ready.programs}
        digests = ", ".join(f"{kind} {each.digest:.12}" for kind, each in dependencies.items())
        _log.debug("%s is %s: command %s, %s", block.id, block.name, command, digests)
        legacy_code = ready.legacy_digest if ready and not urls else None
        legacy_key = legacy_code and legacy_template_key(block, template, legacy_code, keyed)
        warnings = [BlockWarning(ready.build_notice)] if ready and ready.build_notice else []
        undeclared = read_paths(block, args, base)[1] if command else []
        digest, of_item = dependencies_digest(dependencies), item_paths(block, args, base)
        return PreparedBlock(
            template, dependencies, digest, sources, why_uncached, legacy_key, warnings, undeclared, of_item
        )

    def recheck_code(self) -> tuple[list[str], list[Path]]:
        return self._collections.recheck(self._destinations)

    def latest_key(self, block: PlannedBlock) -> str | None:
        """Under which to note a prepared block's outputs. None for one that an editor computes by itself."""
        is_needed = self._commands.get(block.id) or offline_keys.names_url(self._args.of_block(block))
        return self._offline_keys.get(block.id) if is_needed else None

    def _identity(self, block: PlannedBlock, template: JobTemplate) -> Fingerprint:
        declared = [block.version, block.kind, block.entrypoint, template.outputs, files.file_digest(template.manifest)]
        parts: dict[str, object] = {"its type": block.name, "its manifest": declared, "`secrets`": block.secrets}
        if template.command:
            return _hashed(parts | {"the use of the sandbox": self._plan.options.sandbox})
        return _hashed(parts | {"spade-lsp or a library of it": bundled_digest()})

    def _set_offline_key(self, block: PlannedBlock, code: str, sources: Sources) -> None:
        base, args = self._plan.folder.resolve(), self._args.of_block(block)
        args = with_absolute_paths(args, block.declarations, base) if code else args
        if uses_item(args) or offline_keys.names_url(args) or (block.network and named_urls(args)):
            local = self._pool.call(offline_keys.local_sources, block.name, args, base, not code)
        else:
            local = offline_keys.sources_digest(sources)
        inputs = {port: (wire.block, wire.output) for port, wire in block.inputs.items()}
        self._offline_keys[block.id] = offline_keys.offline_key(
            block.name, block.manifest, code, args, local, inputs, block.depends_on, self._offline_keys
        )


def _hashed(values: Mapping[str, object]) -> Fingerprint:
    return Fingerprint.of({name: files.digest_of(value)[:32] for name, value in values.items()})


def _variables_of_bundled_blocks() -> dict[str, str]:
    """They run in our own environment, where SQL can ask for the local time."""
    return {"TZ": os.environ["TZ"]} if "TZ" in os.environ else {}
