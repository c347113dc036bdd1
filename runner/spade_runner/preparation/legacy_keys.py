"""The cache keys of release 5dfabc9, by which what users' blocks stored with it is found once more.

They cover less than ours. A block that depends on something they left out gets none, and runs again.
"""

import os
import sys
from collections.abc import Mapping

from spade_platform.paths import slashed
from spade_runner.jobs import JobTemplate
from spade_runner.plan import PlannedBlock
from spade_runner.preparation.code import Code, content_of, files_under, uses_our_python
from spade_runner.preparation.commands import BlockCollection
from spade_runner.preparation.packages import installed_packages
from spade_runner.preparation.sources import walk_source, with_sidecars
from spade_runner.scheduling.dataflow import InvocationInputs
from spade_runner.state.cache import CacheKeys
from spade_runner.system import files


def legacy_code_digest(collection: BlockCollection, code: Code, not_code: list[str]) -> str | None:
    folder = collection.folder
    if collection.kind != "python" and (folder / ".venv").exists():
        return None  # Its blocks did not run in it.
    skipped = {*not_code, *(slashed(path) for ending in ("yaml", "yml") for path in folder.glob(f"blocks/*.{ending}"))}
    skipped |= {slashed(folder / name) for name in ("node_modules", "target", "renv", "venv")}
    paths = [*files_under(slashed(folder), skipped), *([str(collection.executable)] if collection.executable else [])]
    if not set(paths).issuperset(code.stamps):
        return None
    contents = [(os.path.relpath(path, folder), content_of(path)) for path in paths]
    interpreter = sys.version if uses_our_python(collection) else None
    return files.digest_of(contents, installed_packages(collection).names, interpreter)


def legacy_template_key(
    block: PlannedBlock, template: JobTemplate, code: str, variables: Mapping[str, str]
) -> str | None:
    if template.variables.explicit or any(name.startswith(("GDAL_", "PROJ_")) for name in variables):
        return None
    trees = [walk_source(top) or [] for top in with_sidecars(template.named_paths)]
    parts = [
        files.digest_of([(path, files.stamp(path, status)) if status else path for path, status in tree])
        for tree in trees
    ]
    identity = [block.name, block.version, block.kind, block.entrypoint, template.outputs, block.secrets]
    sources = files.digest_of(parts) if parts else ""
    return files.digest_of(identity, code, files.file_digest(template.manifest), template.params, sources)


def legacy_cache_keys(template_key: str, given: InvocationInputs) -> CacheKeys:
    inputs = [(name, [(file.name, file.digest) for file in given.inputs[name]]) for name in sorted(given.inputs)]
    return CacheKeys.of(files.digest_of(template_key, inputs, given.keys, given.gathered_keys), given)
