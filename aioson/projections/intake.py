"""What has been read from outside the log: devlogs, and the Node tool's database."""

from sqlite3 import Connection

import orjson

from aioson.events import catalog
from aioson.events.catalog import Devlog, NodeMarks
from aioson.events.event import Data, Event
from aioson.projections import rows
from aioson.projections.batch import Batch, on
from aioson.projections.schema import mark, set_mark


@on(catalog.DEVLOG_PROCESSED, team=True)
def on_devlog(batch: Batch, event: Event[Devlog]) -> None:
    path, digest = event.data["path"], event.data["digest"]
    rows.insert(batch.db, "devlogs", path=path, digest=digest, sequence=event.sequence)


@on(catalog.HISTORY_ADOPTED)
def on_adopted(batch: Batch, event: Event[NodeMarks]) -> None:
    set_mark(batch.db, "adopted", orjson.dumps(event.data, option=orjson.OPT_SORT_KEYS).decode())


def devlogs(db: Connection) -> set[tuple[str, str]]:
    """Every (path, digest) that was processed."""
    return set(db.execute("SELECT path, digest FROM devlogs"))


def versions_read(db: Connection, path: str) -> list[str]:
    return rows.column(db, "SELECT digest FROM devlogs WHERE path = ?", path)


def adopted(db: Connection) -> Data:
    """How far the Node tool's database had got at the last adoption; empty before the first."""
    return dict(orjson.loads(mark(db, "adopted") or "{}"))
