"""Reads and writes the footer of a Parquet file, a struct in Thrift's compact protocol.

Values stay encoded, so no field needs to be known. Thrift's own library decodes them all, which takes most of the time
that copying row groups saves.
"""

from pathlib import Path
from typing import Any, NamedTuple

MAGIC = b"PAR1"

Struct = dict[int, tuple[int, Any]]
"""For the id of each field, its kind and its value: a `Struct`, a `List`, or else bytes."""

_POLARS_SIGNATURE = b"Polars (python) version "
# The writer's name is followed by three bytes for each column, and the end of the file.
_TAIL_BYTES = 2**12
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_FIXED_SIZES = {_TRUE: 0, _FALSE: 0, _BYTE: 1, _DOUBLE: 8}


class List(NamedTuple):
    kind: int
    items: list[Any]


def is_written_by_polars(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        tail = stream.read()
    footer_length = int.from_bytes(tail[-8:-4], "little")
    return tail.endswith(MAGIC) and _POLARS_SIGNATURE in tail[-8 - footer_length :]


def read_footer(path: Path) -> tuple[Struct, int]:
    """Also gives the offset at which it begins. Raises `LookupError` or `OSError` if it is damaged."""
    with path.open("rb") as stream:
        end = stream.seek(-8, 2)
        start = stream.seek(end - int.from_bytes(stream.read(4), "little"))
        return _decode(stream.read(end - start), 0, _STRUCT)[0], start


def file_ending(footer: Struct) -> bytes:
    _encode(encoded := bytearray(), _STRUCT, footer)
    return bytes(encoded) + len(encoded).to_bytes(4, "little") + MAGIC


def count_in(struct: Struct, field: int) -> int:
    """For an integer that is never negative."""
    return _varint(struct[field][1], 0)[0] >> 1


def set_count(struct: Struct, field: int, count: int) -> None:
    struct[field] = _I64, _encode_varint(count << 1)


def structs_in(struct: Struct, field: int) -> list[Struct]:
    items: list[Struct] = struct[field][1].items
    return items


def _decode(data: bytes, start: int, kind: int) -> tuple[Any, int]:
    """The value that begins there, and its end."""
    if _I16 <= kind <= _I64:
        end = start
        while data[end] & 128:
            end += 1
        return data[start : end + 1], end + 1
    if kind == _STRUCT:
        return _decode_struct(data, start)
    if kind == _LIST:
        return _decode_list(data, start)
    end = sum(_varint(data, start)) if kind == _BINARY else start + _FIXED_SIZES[kind]
    return data[start:end], end


def _decode_struct(data: bytes, at: int) -> tuple[Struct, int]:
    struct, field = Struct(), 0
    while header := data[at]:
        field, at = field + (header >> 4), at + 1
        if header < 16:
            doubled, at = _varint(data, at)
            field = doubled >> 1
        value, at = _decode(data, at, header & 15)
        struct[field] = header & 15, value
    return struct, at + 1


def _decode_list(data: bytes, at: int) -> tuple[List, int]:
    (size, kind), items = divmod(data[at], 16), []
    size, at = (size, at + 1) if size < 15 else _varint(data, at + 1)
    for _ in range(min(size, len(data))):
        item, at = _decode(data, at, max(kind, _BYTE))  # In a list, a boolean takes a byte.
        items.append(item)
    return List(kind, items), at


def _encode(out: bytearray, kind: int, value: Any) -> None:
    if kind == _STRUCT:
        last = 0
        for field, (inner, item) in value.items():
            if 0 < field - last < 16:
                out.append((field - last) << 4 | inner)
            else:
                out += bytes([inner]) + _encode_varint(field << 1)
            _encode(out, inner, item)
            last = field
        out.append(0)
    elif kind == _LIST:
        size = len(value.items)
        out += bytes([min(size, 15) << 4 | value.kind]) + (_encode_varint(size) if size >= 15 else b"")
        for item in value.items:
            _encode(out, value.kind, item)
    else:
        out += value


def _varint(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while data[at] & 128:
        number, shift, at = number | (data[at] & 127) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def _encode_varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    return bytes([*encoded, number])
