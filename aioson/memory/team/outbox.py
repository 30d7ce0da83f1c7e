"""Writes the team files that are due. They follow the commit, and their failure fails no verb."""

from datetime import datetime, timedelta
from sqlite3 import Connection

from aioson.errors import AiosonError
from aioson.memory.core.core import Core
from aioson.projections import executions, team
from aioson.text import times

_USAGE_ALONE_EVERY = timedelta(days=7)
_LONGEST_WAIT = 2.0


def publish(core: Core, wait: float) -> None:
    if core.is_publishing:  # this is the end of its own write
        return
    core.is_publishing = True
    try:
        with core.explained():
            if (store := core.stored()) and _is_due(store.db):
                from aioson.memory.team.writing import write_due

                write_due(core, min(wait, _LONGEST_WAIT))
    except AiosonError as error:
        core.notice(f"the team file will be written later: {error}")
    finally:
        core.is_publishing = False


def _is_due(db: Connection) -> bool:
    if team.due(db, 1):
        return True
    sequence, time = team.last_usage(db)
    week_ago = datetime.fromisoformat(times.now()) - _USAGE_ALONE_EVERY
    return time < week_ago.isoformat() and bool(executions.loaded_since(db, sequence))
