"""Object stores, and whatever else fsspec has a driver for."""

import os
import posixpath
import uuid
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from io import BufferedIOBase
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, unquote

import fsspec

from spade_blocks.findings import BlockError
from spade_blocks.storage.resource import PARTIAL, FileSystemResource, ResourceInfo, is_our_bug
from spade_blocks.wording import cause_of

_SYNONYMS = {"gcs": "gs", "az": "azblob", "googledrive": "gdrive"}
_PACKAGES = {"s3": "s3fs", "gs": "gcsfs", "azblob": "adlfs", "sftp": "paramiko", "webdav": "webdav4"}
# These have no folders to make, and show an object only once all of it has arrived.
_OBJECT_STORES = {"s3", "gs", "azblob"}
# From a driver's option to the variable that Spade reads it from.
_SETTINGS = {
    "s3": {
        "key": "AWS_ACCESS_KEY_ID",
        "secret": "AWS_SECRET_ACCESS_KEY",
        "token": "AWS_SESSION_TOKEN",
        "endpoint_url": "AWS_ENDPOINT_URL",
    },
    "azblob": {"account_name": "AZURE_STORAGE_ACCOUNT", "account_key": "AZURE_STORAGE_KEY"},
    "sftp": {"username": "SFTP_USER"},
    "dropbox": {"token": "DROPBOX_ACCESS_TOKEN"},
}


class RemoteResource(FileSystemResource):
    def __init__(self, system: Any, scheme: str, host: str, key: str, path: str, *, names_folder: bool = False) -> None:
        self._system, self._scheme, self._host, self._path = system, scheme, host, path
        self.key, self.names_folder = key, names_folder

    @classmethod
    def at(cls, scheme: str, host: str, rest: str) -> Self:
        scheme, key = _SYNONYMS.get(scheme, scheme), unquote(rest).strip("/")
        try:
            system, path = _connect(scheme, host, key)
        except ImportError as error:
            remedy = f"pip install '{_PACKAGES[scheme]}'" if scheme in _PACKAGES else error
            message = f"{scheme}:// needs a driver that is not installed beside spade-lsp: {remedy}"
            raise BlockError("storage-error", message) from error
        except Exception as error:
            if isinstance(error, BlockError) or is_our_bug(error):
                raise
            # Some drivers connect here, and each refuses an address or an option in its own way.
            raise BlockError("storage-error", f"cannot open {scheme}://{host}: {cause_of(error)}") from error
        return cls(system, scheme, host.rpartition("@")[2], key, path, names_folder=rest.endswith("/") or not key)

    def __str__(self) -> str:
        return f"{self._scheme}://{self._host}/{self.key}"

    @property
    def uri(self) -> str:
        return f"{self._scheme}://{self._host}/{quote(self.key)}"

    @property
    def parent(self) -> "RemoteResource":
        return self._with_path(posixpath.dirname(self.key), posixpath.dirname(self._path))

    def child(self, name: str) -> "RemoteResource":
        return self._with_path(posixpath.join(self.key, name), posixpath.join(self._path, name))

    def stat(self) -> ResourceInfo:
        return self._info(self._system.info(self._path))

    def entries(self, prefix: str = "") -> list[ResourceInfo]:
        # Drivers list a file as itself, and the marker that some programs leave for a folder as one of its files.
        found = (
            (posixpath.basename(info["name"].rstrip("/")), info) for info in self._system.ls(self._path, detail=True)
        )
        return [
            self.child(name)._info(info)
            for name, info in found
            if name.startswith(prefix)
            and not name.startswith(PARTIAL)
            and info["name"].strip("/") != self._path.strip("/")
        ]

    def download(self, target: Path) -> Path:
        self._system.get_file(self._path, str(target))
        return target

    def open(self) -> AbstractContextManager[BufferedIOBase]:
        file: BufferedIOBase = self._system.open(self._path, "rb")
        return file

    def prepare(self) -> None:
        if self._scheme not in _OBJECT_STORES:
            self._system.makedirs(self._path, exist_ok=True)

    def upload(self, source: Path, *, overwrite: bool) -> None:
        if self._scheme in _OBJECT_STORES:
            self._system.put_file(str(source), self._path)
            return
        partial = self.parent.child(f"{PARTIAL}{uuid.uuid4().hex}")._path
        try:
            self._system.put_file(str(source), partial)
            self._system.mv(partial, self._path)
        except Exception:
            with suppress(Exception):
                self._system.rm_file(partial)
            raise

    def _with_path(self, key: str, path: str) -> "RemoteResource":
        return RemoteResource(self._system, self._scheme, self._host, key, path)

    def _info(self, info: dict[str, Any]) -> ResourceInfo:
        modified = _first(info, "LastModified", "last_modified", "mtime", "modified")
        if isinstance(modified, int | float):
            modified = datetime.fromtimestamp(modified, UTC)
        modified = modified.astimezone(UTC) if isinstance(modified, datetime) else None
        etag, size = _first(info, "ETag", "etag"), info.get("size")
        content_type = _first(info, "ContentType", "contentType", "content_type")
        version = f"{etag} {size} {modified}" if etag else None
        return ResourceInfo(self, info["type"] == "directory", size, modified, etag, content_type, version)

    def _cause(self, error: Exception) -> str:
        if type(error).__name__ == "NoCredentialsError":
            return (
                "no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, "
                "or AWS_NO_SIGN_REQUEST=YES for a public bucket"
            )
        if isinstance(error, PermissionError) and _is_anonymous(self._scheme):
            return "access denied; AWS_NO_SIGN_REQUEST is set, so no credentials were sent"
        return super()._cause(error)


def _connect(scheme: str, host: str, key: str) -> tuple[Any, str]:
    """fsspec reuses a connection that has the same options, but must not reuse what it listed there."""
    protocol = "az" if scheme == "azblob" else scheme
    if protocol not in fsspec.available_protocols() and protocol not in fsspec.registry:
        message = f"no fsspec driver is installed for {scheme}://; paths, http(s):// and s3:// are supported"
        raise BlockError("storage-error", message)
    options: dict[str, Any] = {
        option: value for option, variable in _SETTINGS.get(scheme, {}).items() if (value := os.environ.get(variable))
    }
    if _is_anonymous(scheme):
        options = {"anon": True, "endpoint_url": options.get("endpoint_url")}
    # fsspec would take `::` or `?` in an object's key for syntax of its own.
    url = f"{protocol}://{host}/{'' if scheme in _OBJECT_STORES else key}"
    match scheme:
        case "s3" if region := os.environ.get("AWS_REGION"):
            options["client_kwargs"] = {"region_name": region}
        case "azblob" if endpoint := os.environ.get("AZURE_STORAGE_ENDPOINT"):
            options["account_host"] = endpoint.partition("://")[2] or endpoint
        case "webdav":
            user, password = os.environ.get("WEBDAV_USER"), os.environ.get("WEBDAV_PASSWORD", "")
            options = {"base_url": f"https://{host}", "auth": user and (user, password)}
            url = f"webdav://{key}"
        case "dropbox" | "gdrive":
            url = f"{protocol}:///{key}"
        case "memory":
            options = {"global_store": False, "skip_instance_cache": True}
    system, path = fsspec.url_to_fs(url, use_listings_cache=False, **options)
    return system, f"{host}/{key}".rstrip("/") if scheme in _OBJECT_STORES else path


def _is_anonymous(scheme: str) -> bool:
    """The variable is GDAL's, and so are the words for no."""
    value = os.environ.get("AWS_NO_SIGN_REQUEST", "")
    return scheme == "s3" and value.strip().lower() not in ("", "no", "false", "off", "0")


def _first(info: dict[str, Any], *names: str) -> Any:
    """Each driver has its own name for the same fact."""
    return next((info[name] for name in names if info.get(name) is not None), None)
