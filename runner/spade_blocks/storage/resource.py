"""What every kind of storage offers."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from io import BufferedIOBase
from pathlib import Path

from spade_blocks.findings import BlockError, FindingCode
from spade_blocks.wording import cause_of

PARTIAL = ".spade-partial-"
"""Begins the name of a file that is still being written. Listings leave these out."""
NOT_FOUND = "not found"
_PROGRAMMING_ERRORS = (AssertionError, AttributeError, LookupError, NameError, TypeError)


@dataclass(frozen=True)
class ResourceInfo:
    resource: "Resource"
    is_folder: bool = False
    size: int | None = None
    modified: datetime | None = None
    etag: str | None = None
    content_type: str | None = None
    version: str | None = None
    """Differs whenever the content does. None if the storage cannot promise that."""


class Resource(ABC):
    """A file or a folder, which need not exist. Its methods raise what the storage raises."""

    key: str
    """The path within its bucket, host or file system, with no slash at either end."""
    names_folder: bool
    """Whether it was written with a final slash."""

    @property
    def name(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    @abstractmethod
    def uri(self) -> str:
        """In full, but without credentials or a query."""

    @abstractmethod
    def stat(self) -> ResourceInfo: ...

    @abstractmethod
    def download(self, target: Path) -> Path:
        """Returns `target`, or a file beside it if a web server gives the file another name."""

    def __str__(self) -> str:
        return self.uri

    def find(self) -> ResourceInfo | None:
        try:
            return self.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def stat_file(self) -> ResourceInfo:
        with self.explaining_errors("read"):
            info = self.stat()
        if info.is_folder:
            message = f"{self} is a folder; name a file in it, or use data.read_collection or data.list"
            raise BlockError("storage-error", message)
        return info

    @contextmanager
    def explaining_errors(self, verb: str) -> Iterator[None]:
        """Reports what the storage raises as a failure to `verb` this resource."""
        try:
            yield
        except Exception as error:
            if isinstance(error, BlockError) or is_our_bug(error):
                raise
            cause = self._cause(error)
            code: FindingCode = "missing-file" if cause == NOT_FOUND else "storage-error"
            raise BlockError(code, f"cannot {verb} {self}: {cause}") from error

    def _cause(self, error: Exception) -> str:
        if isinstance(error, FileNotFoundError):
            return NOT_FOUND
        if isinstance(error, PermissionError):
            return "access denied"
        return (isinstance(error, OSError) and error.strerror) or cause_of(error)


class FileSystemResource(Resource):
    """A resource in storage that has folders and can be written to, which the web is not."""

    @property
    @abstractmethod
    def parent(self) -> "FileSystemResource": ...

    @abstractmethod
    def child(self, name: str) -> "FileSystemResource": ...

    @abstractmethod
    def entries(self, prefix: str = "") -> list[ResourceInfo]:
        """The files and folders directly in this folder whose names begin with `prefix`."""

    def broken_links(self) -> list[str]:
        """The names in this folder that lead nowhere, such as to a drive that is not mounted."""
        return []

    @abstractmethod
    def open(self) -> AbstractContextManager[BufferedIOBase]: ...

    @abstractmethod
    def prepare(self) -> None:
        """Prepares this folder for uploads."""

    @abstractmethod
    def upload(self, source: Path, *, overwrite: bool) -> None:
        """The file appears whole or not at all. Raises FileExistsError if it finds that it would have to overwrite."""


def is_our_bug(error: Exception) -> bool:
    """A driver may raise anything, such as KeyError for a server that is not S3, so it counts where it was raised."""
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    return isinstance(error, _PROGRAMMING_ERRORS) and frame.f_globals.get("__name__", "").startswith("spade_blocks.")
