"""The calls to Windows that the standard library lacks. It cannot be imported elsewhere."""

import _winapi
import ctypes
import functools
import string
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"

_DELETE = 0x10000
_FILE_READ_ATTRIBUTES = 0x80
_FILE_SHARE_ALL = 0x7
_FILE_FLAG_BACKUP_SEMANTICS = 0x02000000
_FILE_BASIC_INFO = 0
_ERROR_SHARING_VIOLATION = 32
_ERROR_MORE_DATA = 234
_TICKS_BEFORE_1970 = 116_444_736_000_000_000
_JOB_OBJECT_BASIC_PROCESS_ID_LIST = 3
_JOB_OBJECT_EXTENDED_LIMIT_INFORMATION = 9
_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x2000
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x4

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = _kernel32.CreateFileW.restype = wintypes.HANDLE


class _FileBasicInfo(ctypes.Structure):
    _fields_ = (
        ("CreationTime", ctypes.c_int64),
        ("LastAccessTime", ctypes.c_int64),
        ("LastWriteTime", ctypes.c_int64),
        ("ChangeTime", ctypes.c_int64),
        ("FileAttributes", wintypes.DWORD),
    )


class _BasicLimitInformation(ctypes.Structure):
    _fields_ = (
        ("TimeLimits", ctypes.c_int64 * 2),
        ("LimitFlags", wintypes.DWORD),
        ("WorkingSetSizes", ctypes.c_size_t * 2),
        ("ActiveProcessLimit", wintypes.DWORD),
        ("Affinity", ctypes.c_size_t),
        ("Classes", wintypes.DWORD * 2),
    )


class _ExtendedLimitInformation(ctypes.Structure):
    _fields_ = (
        ("BasicLimitInformation", _BasicLimitInformation),
        ("IoInfo", ctypes.c_uint64 * 6),
        ("MemoryLimitsAndPeaks", ctypes.c_size_t * 4),
    )


class _ProcessIdList(ctypes.Structure):
    _fields_ = (("Assigned", wintypes.DWORD), ("Listed", wintypes.DWORD), ("Ids", ctypes.c_size_t * 1024))


class JobObject:
    """Holds this process and all that it starts from now on. Windows ends them when this process ends, however."""

    def __init__(self) -> None:
        self._handle = wintypes.HANDLE(_checked(_kernel32.CreateJobObjectW(None, None)))
        limits = _ExtendedLimitInformation()
        limits.BasicLimitInformation.LimitFlags = _JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        _checked(
            _kernel32.SetInformationJobObject(self._handle, _JOB_OBJECT_EXTENDED_LIMIT_INFORMATION, *_buffer(limits))
        )
        _checked(_kernel32.AssignProcessToJobObject(self._handle, wintypes.HANDLE(_winapi.GetCurrentProcess())))

    def process_ids(self) -> list[int]:
        """Of very many, only the first."""
        ids = _ProcessIdList()
        found = _kernel32.QueryInformationJobObject(
            self._handle, _JOB_OBJECT_BASIC_PROCESS_ID_LIST, *_buffer(ids), None
        )
        _checked(found or ctypes.get_last_error() == _ERROR_MORE_DATA)
        return list(ids.Ids[: ids.Listed])


def change_time_ns(path: str) -> int:
    """Negative on a file system that has no such time, such as FAT."""
    info = _FileBasicInfo()
    with _opened(path, _FILE_READ_ATTRIBUTES) as handle:
        _checked(_kernel32.GetFileInformationByHandleEx(handle, _FILE_BASIC_INFO, *_buffer(info)))
    return int(info.ChangeTime - _TICKS_BEFORE_1970) * 100


def is_in_use(path: str) -> bool:
    """Whether a program has it open, and forbids others to replace it."""
    try:
        with _opened(path, _DELETE):
            return False
    except OSError as error:
        return error.winerror == _ERROR_SHARING_VIOLATION


@functools.cache
def mapped_drives() -> dict[str, str]:
    """The share of each, such as `\\\\nas\\maps` for `Z:`. No server is asked."""
    connection_of, share = ctypes.WinDLL("mpr").WNetGetConnectionW, ctypes.create_unicode_buffer(1024)
    drives = (f"{letter}:" for letter in string.ascii_uppercase)
    return {each: share.value for each in drives if not connection_of(each, share, ctypes.byref(wintypes.DWORD(1024)))}


def allows_long_paths() -> bool:
    """Only an administrator can turn them on."""
    are_enabled = getattr(ctypes.WinDLL("ntdll"), "RtlAreLongPathsEnabled", lambda: 0)
    return bool(are_enabled() & 0xFF)


def enable_escape_sequences(console: int) -> None:
    """Does nothing to a handle that is not a console's."""
    handle, mode = wintypes.HANDLE(console), wintypes.DWORD()
    if _kernel32.GetConsoleMode(handle, ctypes.byref(mode)):
        _kernel32.SetConsoleMode(handle, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING)


@contextmanager
def _opened(path: str, access: int) -> Iterator[wintypes.HANDLE]:
    # `_winapi.CreateFile` takes only names in the ANSI code page before Python 3.13.
    handle = _kernel32.CreateFileW(
        path, access, _FILE_SHARE_ALL, None, _winapi.OPEN_EXISTING, _FILE_FLAG_BACKUP_SEMANTICS, None
    )
    _checked(handle != wintypes.HANDLE(-1).value)
    try:
        yield wintypes.HANDLE(handle)
    finally:
        _winapi.CloseHandle(handle)


def _buffer(structure: ctypes.Structure) -> tuple[object, int]:
    return ctypes.byref(structure), ctypes.sizeof(structure)


def _checked(result: Any) -> Any:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
