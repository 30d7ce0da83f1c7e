"""Which learnings are about a file."""

from itertools import accumulate
from sqlite3 import Connection

from aioson.projections import rows


def anchored_to(db: Connection, path: str, limit: int) -> list[int]:
    """Rows, the best-confirmed first. A folder that was given as an anchor stands for all in it."""
    folders = list(accumulate(path.split("/")[:-1], "{}/{}".format))
    query = (
        "SELECT id FROM project_learnings WHERE id IN (SELECT learning FROM learning_anchors"
        f" WHERE path = ? OR is_known AND path IN ({', '.join('?' * len(folders))}))"
        " AND +status != 'archived' ORDER BY frequency DESC, updated_at DESC LIMIT ?"
    )
    return rows.column(db, query, path, *folders, limit)
