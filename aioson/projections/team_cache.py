"""Which team files were last seen, and which lines each holds. Folders end in a separator."""

from collections.abc import Iterable
from sqlite3 import Connection

from aioson.projections import rows

_IN_FILE = "FROM team_lines AS l JOIN team_files AS f ON f.digest = l.file"
_IN_TREE = "substr(f.folder, 1, length(:root)) = :root"
_UNLISTED = -3  # a stamp that no folder has


def is_used(db: Connection) -> bool:
    exists = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'team_folders'").fetchone()
    query = "SELECT 1 FROM team_folders WHERE stamp != ?"
    return bool(exists and db.execute(query, (_UNLISTED,)).fetchone())


def folders(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT path, stamp FROM team_folders"))


def set_folders(db: Connection, stamps: dict[str, int | None]) -> None:
    """None for a folder that is gone."""
    db.executemany("REPLACE INTO team_folders VALUES (?, ?)", stamps.items())
    db.execute("DELETE FROM team_folders WHERE stamp IS NULL")


def watch(db: Connection, folder: str) -> None:
    """We wrote into it, and it may be gone again before anyone has listed it."""
    db.execute("INSERT OR IGNORE INTO team_folders VALUES (?, ?)", (folder, _UNLISTED))


def files_in(db: Connection, folder: str) -> dict[str, str]:
    """The digest of each, by name."""
    return dict(db.execute("SELECT name, digest FROM team_files WHERE folder = ?", (folder,)))


def skipped(db: Connection) -> list[tuple[str, str, str, int]]:
    """(folder, name, problem, stamp)."""
    query = "SELECT folder, name, problem, stamp FROM team_files WHERE problem > ''"
    return sorted(db.execute(query))


def namesakes(db: Connection, name: str) -> dict[str, str]:
    """The digest of each file of this name, by folder. It is empty if the file was skipped."""
    return dict(db.execute("SELECT folder, digest FROM team_files WHERE name = ?", (name,)))


def add(
    db: Connection,
    folder: str,
    name: str,
    digest: str,
    keys: Iterable[tuple[str, str, str]],
    problem: str | None = None,
    stamp: int = 0,
) -> None:
    rows.replace(
        db, "team_files", folder=folder, name=name, digest=digest, problem=problem, stamp=stamp
    )
    db.executemany(
        "INSERT OR IGNORE INTO team_lines VALUES (?, ?, ?, ?)", ((digest, *it) for it in keys)
    )


def remove(db: Connection, folder: str, name: str) -> list[str]:
    """Gives the ids of the lines that went with it: none if another tree has the file."""
    query = "DELETE FROM team_files WHERE folder = ? AND name = ? RETURNING digest"
    for digest in rows.column(db, query, folder, name):
        if not db.execute("SELECT 1 FROM team_files WHERE digest = ?", (digest,)).fetchone():
            return rows.column(db, "DELETE FROM team_lines WHERE file = ? RETURNING id", digest)
    return []


def versions_present(db: Connection, id: str) -> set[tuple[str, str]]:
    """(hash, digest) of each version of the event that some tree has."""
    return set(db.execute("SELECT hash, digest FROM team_lines WHERE id = ?", (id,)))


def files_with(db: Connection, id: str) -> list[tuple[str, str, str, str]]:
    """(folder, name, the line's hash, its digest)."""
    query = f"SELECT folder, name, hash, l.digest {_IN_FILE} WHERE id = ? ORDER BY 1, 2"
    return db.execute(query, (id,)).fetchall()


def ids_in(db: Connection, folder: str, name: str) -> list[str]:
    return rows.column(db, f"SELECT id {_IN_FILE} WHERE folder = ? AND name = ?", folder, name)


def doubled(db: Connection) -> list[tuple[str, str]]:
    """The files that hold an event whose id another event has too: one of the two is forged."""
    ids = "SELECT id FROM team_lines GROUP BY 1 HAVING min(hash) != max(hash)"
    return sorted(set(db.execute(f"SELECT folder, name {_IN_FILE} WHERE id IN ({ids})")))


def without_file(db: Connection) -> list[str]:
    """The ids of teammates' events that are in force only as long as a file holds them."""
    return rows.column(
        db,
        "SELECT id FROM shared_events AS e WHERE in_force AND NOT ours AND NOT lasting"
        " AND NOT EXISTS (SELECT 1 FROM team_lines"
        " WHERE id = e.id AND hash = e.hash AND digest = e.digest)",
    )


def lacking(db: Connection, root: str) -> list[tuple[int, bool]]:
    """(sequence, whether it was agreed) of our events that no file below `root` holds."""
    return db.execute(
        "SELECT sequence, agreed FROM shared_events AS e WHERE ours AND reverted IS NULL"
        f" AND NOT EXISTS (SELECT 1 {_IN_FILE}"
        f" WHERE l.id = e.id AND l.hash = e.hash AND {_IN_TREE}) ORDER BY 1",
        {"root": root},
    ).fetchall()
