"""Opens the team's server, and checks its rows, which are other people's input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from aioson.errors import Refused, ServerError
from aioson.events import catalog, lines
from aioson.events.catalog import BadRow
from aioson.events.event import Data
from aioson.text.jsonl import parse_line
from aioson.workspace import team_files
from aioson.workspace.project import Project

if TYPE_CHECKING:
    from aioson.server.table import Row, Table

_CARRIED = catalog.SHARED | catalog.ACTIVITY


def team_id(project: Project) -> str:
    if not project.is_shared:
        raise Refused("not_shared", "this project has no team; `aioson init --team` starts one")
    return team_files.settings(project).id


def opened(project: Project, *, may_create: bool = False) -> "AbstractContextManager[Table]":
    id = team_id(project)
    if not project.team_url:
        raise ServerError("no_team_url", "set AIOSON_TEAM_URL to the team's PostgreSQL database")
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        raise ServerError("extra_missing", "AIOSON_TEAM_URL needs the extra `aioson[postgres]`")
    from aioson.server.table import connected

    return connected(project.team_url, id, may_create=may_create)


def sound(rows: Iterable["Row"], skipped: list[BadRow]) -> Iterator[tuple["Row", Data]]:
    """A bad row goes to `skipped`, and blocks none after it."""
    from aioson.server.table import channel_of

    for row in rows:
        try:
            if problem := lines.flaw(line := parse_line(row.line), _CARRIED):
                raise ValueError(problem)
            if (row.id, row.channel) != (line["id"], channel_of(line["type"])):
                raise ValueError("its columns do not agree with its event")
        except ValueError as error:
            skipped.append(BadRow(position=row.position, message=str(error)[:300]))
        else:
            yield row, line


def note_outcome(project: Project, failure: str | None) -> None:
    """For status and doctor, since a sync in the background has nobody to tell."""
    with suppress(OSError):
        if failure:
            with open(project.beside_store("sync-failure"), "wb") as file:
                file.write(failure.encode())
        else:
            os.unlink(project.beside_store("sync-failure"))


def last_failure(project: Project) -> str | None:
    with suppress(OSError), open(project.beside_store("sync-failure"), "rb") as file:
        return file.read(1000).decode(errors="replace")
    return None
