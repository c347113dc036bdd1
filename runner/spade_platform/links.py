"""What symbolic links do for us. On Windows only an administrator may make one, so other things stand in."""

import os
import shutil
import stat
import sys

from spade_platform.disk import patiently
from spade_platform.paths import AnyPath

ARE_SYMBOLIC = sys.platform != "win32"


def link(source: str, path: str) -> None:
    """Shows a file or a folder at `path` too. On Windows each file is a hard link, or else a copy."""
    if ARE_SYMBOLIC:
        os.symlink(source, path)
    elif os.path.isdir(source):
        shutil.copytree(source, path, copy_function=link)
    else:
        try:
            os.link(source, path)
        except FileExistsError:
            raise
        except OSError:  # Another drive, a file system without hard links, or over 1,023 of them.
            shutil.copy2(source, path)


def link_folder(source: str, path: str, needed: str) -> None:
    """Where that would take a link for each file, only those in the folder `needed` of it are shown."""
    if ARE_SYMBOLIC:
        link(source, path)
    else:
        link(f"{source}/{needed}", f"{path}/{needed}")


def is_link(path: AnyPath) -> bool:
    try:
        return is_status_of_link(os.lstat(path))
    except OSError:
        return False


def is_status_of_link(status: os.stat_result) -> bool:
    """A junction counts, which anyone may make on Windows, and which Python takes for a folder."""
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(status.st_mode)


def target_of(path: str) -> str | None:
    """None for what is no link. Python raises `ValueError` for a file that Windows keeps in OneDrive."""
    try:
        return os.readlink(path)
    except (OSError, ValueError):
        return None


def create_pointer(target: str, path: str) -> None:
    """Only `read_pointer` follows it. It appears whole, or raises `FileExistsError`."""
    if ARE_SYMBOLIC:
        os.symlink(target, path)
        return
    with open(partial := f"{path}.{os.urandom(4).hex()}", "wb") as stream:
        stream.write(os.fsencode(target))
    try:
        patiently(os.rename, partial, path)  # On Windows it replaces nothing.
    except OSError:
        os.unlink(partial)
        raise


def read_pointer(path: str) -> str:
    """Either kind on any system, since a project may be copied from another."""
    if (target := target_of(path)) is not None:
        return target
    with open(path, "rb") as stream:
        return stream.read().decode(errors="replace")
