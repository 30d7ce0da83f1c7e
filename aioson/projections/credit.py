"""Gives a change that git brought to a rule or brain the name and reason of who made it."""

from sqlite3 import Connection

import orjson

from aioson.events import catalog
from aioson.events.event import Event
from aioson.projections import rows
from aioson.projections.batch import Batch, on
from aioson.text.targets import target_at

_CHAIN = "FROM evolution_log WHERE target_type = ? AND target_id = ?"
_WHO = ("account", "git_user")


@on(catalog.ARCHIVED, catalog.RESTORED, catalog.LEARNING_PROMOTED, team=True)
def on_moved(batch: Batch, event: Event) -> None:
    data, target, what = event.data, event.subject, event.type.removeprefix(catalog.PREFIX)
    if event.type == catalog.LEARNING_PROMOTED:
        target, what = str(target_at(data["dest"]) or ""), "created"
    if event.origin and "intent" in data and target.startswith(("rule:", "brain:")):
        act = {key: data[key] for key in ("actor", "reason", *_WHO) if key in data}
        rows.insert(
            batch.db,
            "team_moves",
            target=target,
            sequence=event.sequence,
            id=event.id,
            what=what,
            dest=data.get("dest"),
            time=event.time,
            act_json=orjson.dumps(act).decode(),
        )
        give(batch.db, target)


def give(db: Connection, target: str) -> None:
    """The file and the event may come in either order, so each arrival calls this."""
    query = "SELECT id, what, dest, act_json FROM team_moves WHERE target = ? ORDER BY time DESC"
    if not (moves := db.execute(query, (target,)).fetchall()):
        return
    query = f"SELECT id, event_type, reason, payload_json {_CHAIN} ORDER BY place DESC"
    if not (chain := db.execute(query, target.split(":", 1)).fetchall()):
        return
    row, step, reason, _ = chain[0]
    payload, *earlier = (orjson.loads(it[3]) for it in chain)
    used = {it.get("teammate") for it in earlier}
    for id, what, dest, act_json in moves:
        is_found = (reason or "").startswith("found ") and "teammate" not in payload
        if is_found and (what, dest) == (step, payload.get("path")) and id not in used:
            act = orjson.loads(act_json)
            payload |= {key: act[key] for key in _WHO if key in act}
            payload |= {"teammate": id, "found": reason}
            _set(db, row, act["actor"], act.get("reason"), payload)


def take_back(db: Connection, sequence: int) -> None:
    query = "SELECT target, id FROM team_moves WHERE sequence = ?"
    for target, id in db.execute(query, (sequence,)).fetchall():
        for row, text in db.execute(f"SELECT id, payload_json {_CHAIN}", target.split(":", 1)):
            if (payload := orjson.loads(text)).get("teammate") == id:
                own = {key: it for key, it in payload.items() if key not in (*_WHO, "teammate")}
                _set(db, row, "auto", own.pop("found"), own)


def _set(db: Connection, row: int, actor: str, reason: str | None, payload: object) -> None:
    text = orjson.dumps(payload).decode()
    rows.update(db, "evolution_log", row, actor=actor, reason=reason, payload_json=text)


def credited(db: Connection, target: str) -> set[int]:
    """The sequences of the found changes that a teammate's event explains."""
    query = f"SELECT sequence {_CHAIN} AND json_extract(payload_json, '$.teammate') IS NOT NULL"
    return set(rows.column(db, query, *target.split(":", 1)))


def promotions(db: Connection, target: str) -> list[int]:
    query = "SELECT sequence FROM team_moves WHERE target = ? AND what = 'created'"
    return rows.column(db, query, target)
