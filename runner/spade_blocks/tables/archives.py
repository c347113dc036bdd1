"""Unpacks a compressed file, or the table in a zip archive, into the scratch folder."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import IO

from spade_blocks.conventions.litter import is_litter
from spade_blocks.findings import BlockError, Finding
from spade_blocks.tables.choosing import choose_named, choose_only, is_documentation
from spade_blocks.tables.kinds import FileFormat, file_kind, is_table, open_compressed, unpacked_name
from spade_blocks.tables.limits import TooLarge
from spade_blocks.tables.model import TableFile
from spade_blocks.tables.options import ReadOptions
from spade_blocks.wording import cause_of, listed

_CHUNK_BYTES = 2**20
_ENCRYPTED = 0x1
_EXTENSIONS = re.compile(r"(\.[A-Za-z0-9]{1,8}){0,2}\Z")


def decompress(file: TableFile, compression: FileFormat) -> TableFile:
    with open_compressed(file.path, compression) as stream:
        return _unpack(stream, unpacked_name(file.path.name), file)


def extract_table(file: TableFile, options: ReadOptions) -> tuple[TableFile, list[Finding]]:
    with _explaining_damage(file.label):
        archive = zipfile.ZipFile(file.path)
    with archive:
        members = {info.filename.replace("\\", "/"): info for info in archive.infolist()}
        names = [name for name in members if not name.endswith("/") and not any(map(is_litter, name.split("/")))]
        name, warnings = _choose_member(names, file.label, options)
        if members[name].flag_bits & _ENCRYPTED:
            message = f"{file.label} is protected by a password; unpack it in a block of your own"
            raise BlockError("unreadable-table", message)
        with _explaining_damage(file.label):
            stream = archive.open(members[name])
        with stream:
            return _unpack(stream, name, file)._replace(label=f"{name} in {file.label}"), warnings


def _choose_member(names: Sequence[str], label: str, options: ReadOptions) -> tuple[str, list[Finding]]:
    if options.member is not None:
        in_any_folder = [name for name in names if name.endswith(f"/{options.member}")]
        if options.member not in names and len(in_any_folder) == 1:
            return in_any_folder[0], []
        return choose_named("member", options.member, names, label), []
    if not names:
        raise BlockError("unreadable-table", f"{label} is empty")
    tables = [name for name in names if is_table(name) and not is_documentation(name)]
    if not tables and len(names) > 1:
        message = f"{label} holds no file named like a table (it has {listed(names)})"
        raise BlockError("unreadable-table", f"{message}; if one is a table, name it in `member` of table.read")
    return choose_only("member", tables or names, names, label, options)


def _unpack(stream: IO[bytes], name: str, file: TableFile) -> TableFile:
    # Only the extensions are kept, since a member's own path could lead anywhere.
    extensions = _EXTENSIONS.search(name)
    path = Path(mkdtemp(dir=file.scratch), f"unpacked{extensions[0] if extensions else ''}")
    with path.open("wb") as copy:
        while chunk := _read(stream, file.label):
            copy.write(chunk)
            if file.limit and copy.tell() > file.limit.whole_bytes:
                # Only delimited text can be read from its start alone.
                copy.flush()
                if file_kind(path) != "text":
                    raise TooLarge
                break
    return file._replace(path=path)


def _read(stream: IO[bytes], label: str) -> bytes:
    with _explaining_damage(label):
        return stream.read(_CHUNK_BYTES)


@contextmanager
def _explaining_damage(label: str) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        message = f"cannot unpack {label}: {cause_of(error)}; unpack it in a block of your own"
        raise BlockError("unreadable-table", message) from error
    except Exception as error:  # Each decompressor has errors of its own.
        message = f"{label} is damaged or cut short ({cause_of(error)}); fetch it again"
        raise BlockError("unreadable-table", message) from error
