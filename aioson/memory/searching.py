"""Search."""

from dataclasses import dataclass
from sqlite3 import Connection

from aioson.errors import FileError, InvalidInput, StoreBusy, StoreError, StoreReadOnly
from aioson.events import names
from aioson.events.event import PROJECT, Data
from aioson.memory import preparation
from aioson.memory.session import Session
from aioson.memory.survey import Surveyor
from aioson.projections import search_index
from aioson.projections.search_index import Scope
from aioson.text import fields, queries
from aioson.text.snippets import Snippets
from aioson.waiting import SEARCH_WAIT

SURFACES = {"learnings": ("learning",), "rules": ("rule",), "all": ("rule", "brain", "learning")}

_CANNOT_WRITE = (StoreBusy, StoreReadOnly, FileError)


@dataclass
class Hit:
    """A lower score is better. `path` is the file, or the rule that a learning became."""

    id: str
    title: str
    status: str
    score: float
    snippet: str
    type: str
    sessions: int | None
    path: str | None


@dataclass
class Found:
    """`results` hold every word of the query and `total` counts them; `closest` hold some."""

    query: str
    sanitized_query: str
    results: list[Hit]
    total: int
    closest: list[Hit]


def search(
    session: Session,
    query: str,
    *,
    limit: int = 5,
    surface: str = "learnings",
    include_archived: bool = False,
    match: str = "all",
    session_id: str | None = None,
) -> Found:
    """Entries with every word of the query, and then the closest of those with any."""
    logged = fields.text("query", query, session.notice)
    scope = Scope(
        session.project.tree, fields.choice("surface", surface, SURFACES), include_archived
    )
    match = fields.choice("match", match, ("all", "any"))
    fields.limit(limit)
    if not (sanitized := queries.sanitized(query)):
        raise InvalidInput("query_unparseable", "the query holds only operators; add a word")
    failure = _catch_up(session, SURFACES[scope.surface]) if session.project.exists else None
    with session.preview(dry_run=True) as db:
        results, closest = find(db, query, scope, limit, match)
    if session.project.exists and not failure:
        data: Data = {"query": logged, "surface": scope.surface, "session": session_id}
        data |= {"results": len(results), "closest": len(closest)}
        try:
            with session.write(wait=SEARCH_WAIT, durable=False) as unit:
                unit.append(names.SEARCHED, PROJECT, data)
        except (StoreError, FileError) as error:
            failure = error
    if failure:
        session.notice(f"answered from the index as it stands, and not logged: {failure}")
    return Found(query, sanitized, results, len(results), closest)


def _catch_up(session: Session, kinds: tuple[str, ...]) -> Exception | None:
    """Bring the index up to date with the files, locking only if they differ."""
    try:
        with session.explained():
            if (store := session.existing()) and preparation.is_prepared(store, session.project):
                with store.reading() as db:
                    if not Surveyor(db, session.project).everything(kinds, thorough=False).differs:
                        return None
        from aioson.memory.inventory import record_kinds

        with session.write(wait=SEARCH_WAIT, durable=False) as unit:
            record_kinds(unit, kinds)
    except _CANNOT_WRITE as error:
        return error
    return None


def find(
    db: Connection, query: str, scope: Scope, limit: int, match: str = "all"
) -> tuple[list[Hit], list[Hit]]:
    expression = queries.every_word(query) if match == "all" else queries.any_word(query)
    results = dict(search_index.ranked(db, expression, scope, limit))
    closest = []
    if match == "all" and len(results) < limit:
        loose = search_index.ranked(db, queries.any_word(query), scope, limit)
        closest = [pair for pair in loose if pair[0] not in results][: limit - len(results)]
    snippets = Snippets(query)

    def hit(row: int, score: float) -> Hit:
        type, id, title, body, status, sessions, path = search_index.entry(db, row, scope)
        snippet = snippets.best(body, title) if title == id else snippets.best(title, body)
        return Hit(id, title, status, float(f"{score:.4g}"), snippet, type, sessions, path)

    return [hit(*pair) for pair in results.items()], [hit(*pair) for pair in closest]
