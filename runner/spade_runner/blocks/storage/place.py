"""What every kind of storage offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from io import BufferedIOBase
from pathlib import Path

from spade_runner.blocks.errors import BlockError, explain

PARTIAL = ".spade-partial-"
"""Begins the name of a file that is still being written. Listings leave these out."""


@dataclass(frozen=True)
class Entry:
    place: "Place"
    is_folder: bool = False
    size: int | None = None
    modified: datetime | None = None
    etag: str | None = None
    content_type: str | None = None
    version: str | None = None
    """Differs whenever the content does. None if the storage cannot promise that."""


class Place(ABC):
    """Where a file or a folder is, or could be. Its methods raise what the storage raises."""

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
    def stat(self) -> Entry: ...

    @abstractmethod
    def download(self, target: Path) -> None: ...

    def __str__(self) -> str:
        return self.uri

    def find(self) -> Entry | None:
        try:
            return self.stat()
        except (FileNotFoundError, NotADirectoryError):
            return None

    @contextmanager
    def attempt(self, verb: str) -> Iterator[None]:
        """Reports whatever goes wrong as a failure to `verb` this place."""
        try:
            yield
        except BlockError:
            raise
        except Exception as error:
            raise BlockError(f"cannot {verb} {self}: {self._cause(error)}") from error

    def _cause(self, error: Exception) -> str:
        if isinstance(error, FileNotFoundError):
            return "not found"
        if isinstance(error, PermissionError):
            return "access denied"
        return (isinstance(error, OSError) and error.strerror) or explain(error)


class TreePlace(Place):
    """A place in storage that has folders and can be written to, which the web is not."""

    @property
    @abstractmethod
    def parent(self) -> "TreePlace": ...

    @abstractmethod
    def child(self, name: str) -> "TreePlace": ...

    @abstractmethod
    def entries(self, prefix: str = "") -> list[Entry]:
        """The files and folders directly in this folder whose names begin with `prefix`."""

    @abstractmethod
    def open(self) -> AbstractContextManager[BufferedIOBase]: ...

    @abstractmethod
    def prepare(self) -> None:
        """Readies this folder for uploads."""

    @abstractmethod
    def upload(self, source: Path, *, overwrite: bool) -> None:
        """The file appears whole or not at all. Raises FileExistsError if it finds that it would have to overwrite."""
