"""Search."""

from dataclasses import dataclass
from sqlite3 import Connection

from aioson.errors import FileError, InvalidInput, StoreError
from aioson.events import catalog
from aioson.events.event import PROJECT
from aioson.memory.core.core import Core
from aioson.memory.files.catch_up import catch_up
from aioson.projections import search_index
from aioson.projections.search_index import Scope
from aioson.text import fields, queries
from aioson.text.snippets import Snippets
from aioson.text.vocabulary import MATCHES, SURFACES, TARGET_TYPES
from aioson.waiting import SEARCH_WAIT

_TYPES_IN = {"learnings": ("learning",), "rules": ("rule",), "all": TARGET_TYPES}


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
    core: Core,
    query: str,
    *,
    limit: int = 5,
    surface: str = "learnings",
    include_archived: bool = False,
    match: str = "all",
    session_id: str | None = None,
) -> Found:
    """Entries with every word of the query, and then the closest of those with any."""
    logged = fields.text("query", query, core.notice)
    scope = Scope(core.project.tree, fields.choice("surface", surface, SURFACES), include_archived)
    match = fields.choice("match", match, MATCHES)
    fields.limit(limit)
    if not (sanitized := queries.sanitized(query)):
        raise InvalidInput("query_unparseable", "the query holds only operators; add a word")
    exists = core.project.exists
    failure = catch_up(core, _TYPES_IN[scope.surface], SEARCH_WAIT) if exists else None
    with core.read(as_writer=True, wait=0) as db:
        results, closest = find(db, query, scope, limit, match)
    if exists and not failure:
        data: catalog.Search = {
            "query": logged,
            "surface": scope.surface,
            "session": session_id,
            "results": len(results),
            "closest": len(closest),
        }
        try:
            with core.write(wait=SEARCH_WAIT, durable=False) as unit:
                unit.append(catalog.SEARCHED, PROJECT, **data)
        except (StoreError, FileError) as error:
            failure = error
    if failure:
        core.notice(f"answered from the index as it stands, and not logged: {failure}")
    return Found(query, sanitized, results, len(results), closest)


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
