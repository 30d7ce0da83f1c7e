"""Takes in, reports usage, and does what needs a person's yes."""

from collections.abc import Callable
from dataclasses import dataclass
from sqlite3 import Connection

from aioson.errors import ServerError
from aioson.events import catalog, lines, log
from aioson.events.catalog import Actor, RedactedLine
from aioson.events.event import PROJECT, person_of
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.core.unit import AUTO, Unit
from aioson.memory.log.redact import remove
from aioson.memory.team import server, writing
from aioson.memory.team.exchange import exchange
from aioson.memory.team.redactions import Following
from aioson.memory.team.status import unshared
from aioson.projections import learning_queries, learnings, rows, team, team_cache
from aioson.projections.evolve import move_of
from aioson.text import fields
from aioson.text.secrets import mask
from aioson.workspace import holders

QUESTIONS = ("redactions", "unshared")

_IN_ONE_EVENT = 100_000
_MOST_LOOKED_FOR = 20  # texts, in the project's files
_TOLD = ("title", "reason", "evidence", "notes", "residual", "path")


@dataclass
class Unshared:
    id: str
    type: str
    subject: str
    time: str
    text: str  # what it says; if it is held back, why


@dataclass
class TeamRedaction:
    id: str
    reason: str | None
    person: str | None
    time: str


@dataclass
class Synced:
    """`unshared` and `redactions` need a yes. `written` and `applied` count what had one."""

    received: int
    withdrawn: int
    unshared: list[Unshared]
    held_back: list[Unshared]
    redactions: list[TeamRedaction]
    pushed: int = 0  # to the server
    written: int = 0
    applied: int = 0


def team_sync(
    core: Core, *, yes: bool | Callable[[Synced, str], bool] = False, only: str | None = None
) -> Synced:
    """Take in, push, pull and report usage. `yes`, or a function that asks, is for people.

    `only` limits it to one question: `unshared` or `redactions`.
    """
    only = only and fields.choice("question", only, QUESTIONS)
    if yes:
        actors.require_human("team:sync --yes")
    server.team_id(core.project)
    before = log.length(store.db) if (store := core.stored()) else 0
    core.refresh(thorough=True)
    with core.write() as unit:
        writing.report_usage(unit)
    pushed, failure = _exchange(core)
    with core.read() as db:
        result, sequences = _pending(db, core, before)
        following = Following(db)
        result.redactions = pending_redactions(db, following)
    asked = (it for it in QUESTIONS if getattr(result, it) and only in (None, it))
    if agreed := [it for it in asked if yes is True or (yes and yes(result, it))]:
        actor = actors.acting(core.project)
        if "redactions" in agreed:
            _apply(core, following, actor)
            result.applied = len(result.redactions)
        if "unshared" in agreed:
            with core.write() as unit:
                _agree(unit, sequences, actor)
            with core.read() as db:
                result.written = len(set(sequences).difference(_pending(db, core, before)[1]))
        result.pushed, failure = (0, failure) if failure else _exchange(core)
    if failure:
        raise failure
    result.pushed += pushed
    return result


def _apply(core: Core, following: Following, actor: Actor) -> None:
    remove(core, following, {**actor, "reason": "a teammate's redaction", "feature": None})
    with core.write() as unit:
        writing.replace_outdated(unit)
    needles = (it.needle for it in following.redactors[:_MOST_LOOKED_FOR])
    held = (holders.files_holding(core.project, it, with_copies=False) for it in needles)
    for path in sorted({path for paths in held for path in paths}):
        core.notice(f"still holds the text: {path}")


def _exchange(core: Core) -> tuple[int, ServerError | None]:
    """A server that is down must not keep the files from being written."""
    try:
        return exchange(core) if core.project.team_url else 0, None
    except ServerError as error:
        return 0, error


def _pending(db: Connection, core: Core, before: int) -> tuple[Synced, list[int]]:
    changes = log.tail(db, before, log.Selection((catalog.TAKEN_IN,)), -1)
    received, withdrawn = (
        sum(len(it.data.get(key, ())) for it in changes) for key in ("added", "withdrawn")
    )
    result, sequences = Synced(received, withdrawn, [], [], []), []
    for sequence, is_agreed in unshared(db, core.project):
        line = writing.line_to_send(db, team.event_at(db, sequence).id)
        why = writing.obstacle(line)
        if not is_agreed and any(mask(text) != text for _, text in lines.texts(line["data"])):
            why = "it seems to hold a secret; `aioson events:redact` removes that"
        text = why or " | ".join(str(line["data"][key]) for key in _TOLD if key in line["data"])
        item = Unshared(line["id"], line["type"], line["subject"], line["time"], text)
        (result.held_back if why else result.unshared).append(item)
        sequences += [] if why else [sequence]
    return result, sequences


def pending_redactions(db: Connection, following: Following) -> list[TeamRedaction]:
    """Those whose text is still in our store, or in a team file of some tree."""
    sequences = set(following.redactions)
    for folder, name in writing.outdated_files(db):
        ids = team_cache.ids_in(db, folder, name)
        sequences.update(it for id in ids for it in team.redactions_of(db, id).values())
    events = (team.event_at(db, it) for it in sorted(sequences))
    return [
        TeamRedaction(it.id, it.data.get("reason"), person_of(it.data), it.time) for it in events
    ]


def _agree(unit: Unit, sequences: list[int], actor: Actor) -> None:
    for start in range(0, len(sequences), _IN_ONE_EVENT):
        part = sequences[start : start + _IN_ONE_EVENT]
        unit.append(catalog.SHARING_AGREED, PROJECT, **actor, sequences=part)
    if sequences:
        _list_old_redactions(unit, actor)
        _restate_found_moves(unit)


def _list_old_redactions(unit: Unit, actor: Actor) -> None:
    """A redaction from 0.1.0 names no ids, and a teammate takes only a line that one lists."""
    versions = (it for id in team.redacted_ids(unit.db) for it in team.versions(unit.db, id))
    unlisted = [
        RedactedLine(event=it.id, digest=it.digest)
        for it in versions
        if it.ours and it.digest and it.digest not in team.redactions_of(unit.db, it.id)
    ]
    if unlisted:
        reason = "redacted before it was shared"
        unit.append(catalog.REDACTED, PROJECT, **actor, reason=reason, events=[], lines=unlisted)


def _restate_found_moves(unit: Unit) -> None:
    """What was only found on the disk is not shared, so it is said again as an act."""
    query = (
        "SELECT DISTINCT target_id FROM evolution_log WHERE target_type = 'learning'"
        " AND sequence NOT IN (SELECT sequence FROM shared_events)"
    )
    for id in rows.column(unit.db, query):
        moves = list(filter(move_of, learnings.events_of(unit.db, [id])))
        if moves and moves[-1].type not in catalog.SHARED and learning_queries.by_id(unit.db, id):
            type = catalog.ARCHIVED if move_of(moves[-1]) == "archived" else catalog.RESTORED
            unit.append(type, f"learning:{id}", **AUTO, reason=moves[-1].data.get("reason"))
