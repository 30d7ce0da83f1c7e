"""What an auditor asks of the team's server: any clone's sessions, and whether it is whole."""

from collections.abc import Iterator
from sqlite3 import Connection

from aioson.events import catalog, log
from aioson.events.catalog import BadRow
from aioson.events.event import Data, Event, from_cloud_event
from aioson.events.lines import key_of
from aioson.events.redactor import removed
from aioson.memory.audit.sessions import Session, SessionHistory, Sessions, told_from
from aioson.memory.audit.verify import Problem, Verification
from aioson.memory.core.core import Core
from aioson.memory.team import server
from aioson.memory.team.exchange import outgoing
from aioson.projections import rows, team
from aioson.text import fields
from aioson.text.escaping import json_bytes

_LESSONS = (catalog.LEARNING_ADDED, catalog.LEARNING_SEEN)
_SESSIONS = f"""
SELECT session, min(agent) AS agent, min(time) AS first_at, max(time) AS last_at,
  count(*) FILTER (WHERE type = '{catalog.DELIVERED}') AS deliveries,
  count(*) FILTER (WHERE type IN {tuple(catalog.LOADED.values())!r}) AS loads,
  0 AS searches, count(*) FILTER (WHERE type IN {_LESSONS!r}) AS lessons, 0 AS instructions,
  count(*) OVER () AS total
FROM public.aioson_activity
WHERE topic = ANY(%s) AND session IS NOT NULL AND NOT data ? 'delivery'
  AND time IS NOT NULL AND type != '{catalog.DISPUTED}'
GROUP BY session ORDER BY max(position) DESC LIMIT %s"""
_ASK_OWNER = "ask the database's owner how the row came to be so"


def team_sessions(core: Core, limit: int = 50) -> Sessions:
    """The sessions of every clone, newest first. Searches never leave a clone."""
    fields.limit(limit)
    with server.opened(core.project) as table:
        found = table.query(_SESSIONS, table.topics(("shared", "activity")), limit)
    totals = [it.pop("total") for it in found]
    return Sessions([Session(**it) for it in found], max(totals, default=0))


def team_session_history(core: Core, session_id: str) -> SessionHistory:
    """What a session of any clone was given, loaded and added. A sequence is a position."""
    session = fields.name("session", session_id)
    with server.opened(core.project) as table:
        found = table.holding(b'"session":' + json_bytes(session))
    skipped: list[BadRow] = []
    events = (
        from_cloud_event(line)._replace(sequence=row.position)
        for row, line in server.sound(found, skipped)
    )
    history = told_from(session, (it for it in events if _is_step(it)))
    for it in skipped:
        core.notice(f"row {it['position']} is skipped: {it['message']}")
    return history


def _is_step(event: Event) -> bool:
    return event.type in (*catalog.ACTIVITY, *_LESSONS) and "delivery" not in event.data


def team_verify(core: Core) -> Verification:
    """Check each row, and that the server still has all that this clone sent or saw."""
    result, skipped = Verification(), list[BadRow]()
    there: set[str] = set()  # hashes
    redacted: dict[tuple[str, str], tuple[int, Data]] = {}
    listed: set[tuple[str, str]] = set()
    with core.read() as db, server.opened(core.project) as table:
        from aioson.server.table import EVERYTHING

        found = (it for page in table.pages(0, EVERYTHING) for it in page)
        for row, line in server.sound(core.progress(found, "verifying", None), skipped):
            result.events, result.head = result.events + 1, line["hash"]
            there.add(line["hash"])
            if key := "datahash" in line and key_of(line):
                redacted[key.id, key.digest] = row.position, line
            if line["type"] == catalog.REDACTED:
                result.redactions += 1
                listed.update((it["event"], it["digest"]) for it in line["data"].get("lines", ()))
        for name, (position, line) in redacted.items():
            if name not in listed or not _is_only_redacted(db, line):
                skipped.append({"position": position, "message": "no redaction accounts for it"})
        missing = sum(it not in there for it in _sent_or_seen(db))
    result.problems = [
        Problem(f"row {it['position']}: {it['message']}", _ASK_OWNER, it["position"])
        for it in skipped
    ]
    if missing:
        message = f"the server lacks {missing} of the events that this clone sent or saw"
        result.problems.append(Problem(message, "aioson team:sync, in each clone that made them"))
    result.ok = not result.problems
    return result


def _is_only_redacted(db: Connection, line: Data) -> bool:
    held = (it for it in team.versions(db, line["id"]) if it.hash == line["hash"] and not it.digest)
    return all(
        removed(line["data"], team.event_at(db, it.sequence).data) is not None for it in held
    )


def _sent_or_seen(db: Connection) -> Iterator[str]:
    yield from rows.column(db, "SELECT DISTINCT hash FROM shared_events WHERE lasting")
    after, end = 0, team.cursor(db)["pushed"]
    while after < end:
        page, after = log.page(db, after, end)
        yield from (line["hash"] for line, _ in outgoing(db, page, []))
