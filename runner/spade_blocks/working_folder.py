"""One invocation's working folder, as its block sees it."""

import copy
import json
import os
import re
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from spade_blocks.conventions.litter import without_litter
from spade_blocks.conventions.sidecars import sidecar_ending
from spade_blocks.findings import BlockError, Finding
from spade_blocks.wording import listed, quoted


class WorkingFolder:
    def __init__(self, path: Path, base: Path) -> None:
        self.path = path
        self.base = base
        """Anchors relative paths in args."""
        self.warnings: list[Finding] = []

    def warn(self, *warnings: Finding) -> None:
        self.warnings += warnings

    @cached_property
    def params(self) -> dict[str, Any]:
        return copy.deepcopy(_parse_params(self._read("params.yaml")))

    def file(self, port: str) -> Path:
        """The file of a `file` input, which sidecars may accompany."""
        files = self.files(port)
        if not files:
            raise BlockError("invalid-input", f"the input `{port}` holds no file")
        for main in files:
            if all(other == main or sidecar_ending(other, main) for other in files):
                return main
        raise BlockError(
            "invalid-input",
            f"the input `{port}` takes one file but got {listed(file.name for file in files)}; "
            "fan out over them with base.map_files",
        )

    def files(self, port: str) -> list[Path]:
        """The files of an input in byte order, which for a gathered collection is item order."""
        folder = self.path / "inputs" / port
        if not folder.is_dir():
            raise BlockError("invalid-input", f"nothing is wired to the input `{port}`")
        files, others = [], []
        for name in sorted(without_litter(os.listdir(folder)), key=os.fsencode):
            if (readable := os.fsencode(name).decode(errors="replace")) != name:
                raise BlockError("invalid-input", f"the name of {readable} is not UTF-8; rename the file")
            if (path := folder / name).is_file():
                files.append(path)
            else:
                others.append(name)
        if others:
            message = f"the input `{port}` takes only files, so these were left out: {listed(others)}"
            self.warn(Finding("skipped-files", message))
        return files

    def describe(self, file: Path) -> str:
        """A gathered file by its item's key, since its name is only a number."""
        ordinal = re.match(r"[0-9]+", file.name)
        if ordinal and (key := self._item_keys.get(int(ordinal[0]))) is not None:
            return f"item {quoted(key)} ({file.name})"
        return file.name

    def output(self, port: str) -> Path:
        folder = self.path / "outputs" / port
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def write_json(self, port: str, value: object) -> None:
        text = json.dumps(value, indent=2, sort_keys=True, ensure_ascii=False)
        (self.output(port) / f"{port}.json").write_bytes(f"{text}\n".encode(errors="backslashreplace"))

    @cached_property
    def _item_keys(self) -> dict[int, str]:
        return {int(item["ordinal"]): item["key"] for item in _parse(self._read("reduction.yaml")).get("items", [])}

    def _read(self, name: str) -> bytes:
        path = self.path / name
        return path.read_bytes() if path.exists() else b""


def _parse(content: bytes) -> dict[str, Any]:
    return YAML(typ="safe").load(content) or {}


_parse_params = lru_cache(maxsize=16)(_parse)
"""The items of a map mostly have the same."""
