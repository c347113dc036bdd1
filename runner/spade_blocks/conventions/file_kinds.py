"""Tells our files from other tools' YAML, by name and by content."""

import re
from pathlib import PurePath
from typing import Literal

FileKind = Literal["pipeline", "manifest", "other"]

SNIFFED_LENGTH = 1_000_000
_COLON = r"""["']?[ \t]{0,80}:"""
_VALUE = rf"""{_COLON}[ \t]{{0,80}}["']?"""
_LINE_START = r"(?<![^\r\n])\ufeff?"
_BLOCKS = re.compile(rf"""(?:{_LINE_START}|[{{,"']\s{{0,80}})blocks{_COLON}""")
_SHORT_CODE_ID = re.compile(rf"""\bid{_VALUE}@[\w-]{{0,200}}(?:["'\s,}}]|$)""")
_UUID_ID = re.compile(rf"\bid{_VALUE}(?:urn:uuid:|\{{)?[0-9a-fA-F]{{8}}-?[0-9a-fA-F]{{4}}")
_BLOCK_TYPE = re.compile(rf"\bname{_VALUE}[\w-]{{1,80}}\.\w")
_INPUTS, _ARGS = (re.compile(rf"\b{key}{_VALUE}") for key in ("inputs", "args"))
_MANIFEST_KEY = re.compile(rf"""{_LINE_START}["']?(id|version|kind|inputs|outputs|entrypoint){_COLON}""")
_DOTTED_ID = re.compile(rf"{_LINE_START}id{_VALUE}[\w-]{{1,80}}\.\w")


def is_yaml(name: str) -> bool:
    return name.endswith((".yaml", ".yml")) and not name.startswith(".")


def is_lockfile(path: PurePath) -> bool:
    return path.name.endswith((".lock.yaml", ".lock.yml"))


def is_named_as_pipeline(path: PurePath) -> bool:
    return path.name.endswith((".spade.yaml", ".spade.yml"))


def kind_of(path: PurePath | None, text: str) -> FileKind:
    if path and is_named_as_pipeline(path):
        return "pipeline"
    if path and is_lockfile(path):
        return "other"
    text = text[:SNIFFED_LENGTH]
    if path and path.parent.name == "blocks" and looks_like_manifest(text):
        return "manifest"
    return "pipeline" if _looks_like_pipeline(text) else "other"


def looks_like_manifest(text: str) -> bool:
    keys = set(_MANIFEST_KEY.findall(text))
    has_ports = not keys.isdisjoint(("inputs", "outputs"))
    is_just_begun = text.count(":") == 1
    return (has_ports and len(keys) > 2) or (_DOTTED_ID.search(text) is not None and (len(keys) > 1 or is_just_begun))


def may_become_manifest(text: str) -> bool:
    """Whether it holds no more than comments, and the start of a manifest's first line."""
    lines = [line for line in text[:SNIFFED_LENGTH].lstrip("\ufeff").splitlines() if line.strip()[:1] not in ("", "#")]
    lines = [line for line in lines if line.rstrip() != "---"]
    return len(lines) < 2 and all(":" not in line or line.startswith("id:") for line in lines)


def _looks_like_pipeline(text: str) -> bool:
    if "blocks" not in text or not _BLOCKS.search(text):
        return False
    if _SHORT_CODE_ID.search(text):
        return True
    return bool(_BLOCK_TYPE.search(text) and (_UUID_ID.search(text) or (_INPUTS.search(text) and _ARGS.search(text))))


def pipeline_name(path: PurePath | None) -> str:
    """What its results and logs are filed under."""
    return (path.stem.removesuffix(".spade").lstrip(".") if path else "") or "untitled"
