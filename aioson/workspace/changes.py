"""Changes to files that are whole or absent after a crash, and on the disk when they return."""

import errno
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import partial


def sync_folder(folder: str) -> None:
    with suppress(OSError):  # Windows cannot open a folder, and some file systems cannot sync one
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _make_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        _make_folder(os.path.dirname(folder))
        os.makedirs(folder, exist_ok=True)
        sync_folder(os.path.dirname(folder))


def move(source: str, dest: str) -> None:
    """Never overwrites. A rename, because a link and an unlink can leave the file twice."""
    if os.path.lexists(dest):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), dest)
    _make_folder(os.path.dirname(dest))
    os.rename(source, dest)
    for folder in {os.path.dirname(dest), os.path.dirname(source)}:
        sync_folder(folder)


def _draft_of(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name[:50]}.aioson-draft")


def discard_draft(path: str) -> None:
    with suppress(OSError):
        os.unlink(_draft_of(path))


def write(path: str, chunks: Iterable[bytes], *, replace: bool = False, mode: int = 0o777) -> None:
    """Two writers of one path share a draft, so the caller holds a lock."""
    if replace:
        path = os.path.realpath(path)
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "The file is read-only", path)
    _make_folder(os.path.dirname(path))
    discard_draft(path)
    draft = _draft_of(path)
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode & 0o666)) as file:
            if replace and os.path.exists(path):
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode) & mode)
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        if replace:
            os.replace(draft, path)
            sync_folder(os.path.dirname(path))
        else:
            move(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error
    finally:
        discard_draft(path)


def append_at(path: str, end: int, chunks: Iterable[bytes], *, sync: bool) -> None:
    """Whatever followed `end` goes. Unlike the others, a crash can leave this one torn."""
    with open(path, "r+b") as file:
        file.truncate(file.seek(end))
        file.writelines(chunks)
        file.flush()
        if sync:
            os.fsync(file.fileno())


def restrict(path: str, mode: int) -> None:
    """Take away the permissions that `mode` lacks."""
    if (present := stat.S_IMODE(os.stat(path).st_mode)) & ~mode:
        os.chmod(path, present & mode)


def prune_empty_folders(path: str, keep: str) -> None:
    """Remove the folders between `keep` and `path` that hold nothing."""
    with suppress(OSError):
        while len(path := os.path.dirname(path)) > len(keep):
            os.rmdir(path)
