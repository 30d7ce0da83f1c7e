"""The cache of vectors. A key is a digest of the model and the text, so none can be stale."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from hashlib import sha256

import numpy as np

from aioson.errors import FileError, sqlite_code
from aioson.memory.context.model import Model, Vector

_MOST_KEPT = 10_000
_WAIT = 0.2  # seconds
_UNREAD = np.zeros(0, np.float32)  # for a text in a language that the model does not know

# The vectors of this process's last call, for as long as their file is the same.
_last: tuple[object, dict[str, Vector]] = (None, {})

# Chooses which of the texts that lack a vector get one now.
Pace = Callable[[list[str]], Iterable[str]]


def of(path: str, mode: int, model: Model, texts: dict[int, str], pace: Pace) -> dict[int, Vector]:
    global _last
    try:
        if not os.path.exists(path):  # closing a file would drop this process's locks on it
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode & 0o666))
        file = os.stat(path)
        if file.st_mode & 0o066 & ~mode:
            os.chmod(path, file.st_mode & mode)
        source, known = _last
        if source != (identity := (path, file.st_ino, file.st_size > 0, model.files.version)):
            known = {}
        known = {text: known[text] for text in texts.values() if text in known}
        if missing := [text for text in dict.fromkeys(texts.values()) if text not in known]:
            known |= _stored_or_made(path, model, missing, pace)
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, sqlite3.Error) and _is_damage(error):
            with suppress(OSError):
                os.remove(path)
        raise FileError("file_error", f"cannot use {path}: {error}") from error
    _last = identity, known
    return {row: known[text] for row, text in texts.items() if len(known.get(text, _UNREAD))}


def _stored_or_made(path: str, model: Model, texts: list[str], pace: Pace) -> dict[str, Vector]:
    keys = {text: sha256(f"{model.files.version}\n{text}".encode()).digest()[:16] for text in texts}
    with closing(sqlite3.connect(path, timeout=_WAIT)) as db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
        query = f"SELECT key, vector FROM vectors WHERE key IN ({', '.join('?' * len(keys))})"
        stored = dict(db.execute(query, list(keys.values())))
        read = ((text, _decoded(stored.get(key), model)) for text, key in keys.items())
        found = {text: vector for text, vector in read if vector is not None}
        missing = [text for text in texts if text not in found]
        # What cannot be kept would be made again by every hook.
        if not missing or not all(os.access(it, os.W_OK) for it in (path, os.path.dirname(path))):
            return found
        made = {it: model.embed(it) if model.files.reads(it) else _UNREAD for it in pace(missing)}
        with db:
            pairs = [(keys[text], vector.tobytes()) for text, vector in made.items()]
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", pairs)
            oldest = "(SELECT max(rowid) FROM vectors) - ?"
            db.execute(f"DELETE FROM vectors WHERE rowid <= {oldest}", (_MOST_KEPT,))
    return found | made


def _decoded(blob: object, model: Model) -> Vector | None:
    """None unless it is what we could have stored."""
    if not isinstance(blob, bytes) or len(blob) not in (0, model.size * 4):
        return None
    vector = np.frombuffer(blob, np.float32)
    return vector if not blob or abs(np.vdot(vector, vector) - 1) < 0.001 else None


def _is_damage(error: sqlite3.Error) -> bool:
    codes = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
    return sqlite_code(error) in codes
