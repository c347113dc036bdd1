"""Small file operations that several parts share."""

import hashlib
import json
import os
import shutil
import stat

_CHUNK = 2**18


def digest_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def file_digest(path: str) -> str:
    # hashlib.file_digest clears a large buffer for each file, which dominates when files are small.
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as stream:
        while chunk := stream.read(_CHUNK):
            digest.update(chunk)
    return digest.hexdigest()


def write(path: str, text: str) -> None:
    # `open` makes twice the system calls, and each invocation writes several small files.
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
    try:
        data = text.encode()
        while data:
            data = data[os.write(descriptor, data) :]
    finally:
        os.close(descriptor)


def write_atomically(path: str, text: str) -> None:
    partial = f"{path}.{os.urandom(4).hex()}"
    try:
        write(partial, text)
        os.replace(partial, path)
    except OSError:
        remove(partial)
        raise


def remove(path: str) -> None:
    """Removes whatever is there, even folders that a block left read-only. Follows no link."""
    if os.path.islink(path) or os.path.isfile(path):
        os.unlink(path)
    elif os.path.isdir(path):
        try:
            shutil.rmtree(path)
        except PermissionError:
            _make_writable(path)
            shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _make_writable(top: str) -> None:
    os.chmod(top, stat.S_IRWXU)
    for folder, children, _ in os.walk(top):
        for child in children:
            if not os.path.islink(path := os.path.join(folder, child)):
                os.chmod(path, stat.S_IRWXU)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
