"""Search."""

import os
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection

from aioson.errors import FileError, InvalidInput, StoreError
from aioson.events import catalog
from aioson.events.event import PROJECT
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.files.catch_up import catch_up
from aioson.projections import search_index
from aioson.projections.search_index import Entry, Scope
from aioson.text import fields, queries
from aioson.text.snippets import Snippets
from aioson.text.targets import Target
from aioson.text.vocabulary import MATCHES, SURFACES, TARGET_TYPES
from aioson.waiting import SEARCH_WAIT
from aioson.workspace.tree import Tree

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
    disputed: bool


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
    session = actors.session(session_id)
    if not (sanitized := queries.sanitized(query)):
        raise InvalidInput("query_unparseable", "the query holds only operators; add a word")
    exists = core.project.exists
    failure = catch_up(core, _TYPES_IN[scope.surface], SEARCH_WAIT) if exists else None
    with core.read(as_writer=True, wait=0) as db:
        results, closest = find(db, Tree(core.project.root), query, scope, limit, match)
        if not results and (unread := _unread_devlogs(db, core.project.root)):
            core.notice(f"devlogs that wait: {unread}; `aioson devlog:process` reads their lessons")
    if exists and not failure:
        data: catalog.Search = {
            "query": logged,
            "surface": scope.surface,
            "session": session,
            "results": len(results),
            "closest": len(closest),
            "found": [f"{hit.type}:{hit.id}" for hit in results + closest],
        }
        try:
            with core.write(wait=SEARCH_WAIT, durable=False) as unit:
                unit.append(catalog.SEARCHED, PROJECT, **data)
        except (StoreError, FileError) as error:
            failure = error
    if failure:
        core.notice(f"answered from the index as it stands, and not logged: {failure}")
    return Found(query, sanitized, results, len(results), closest)


def _unread_devlogs(db: Connection, root: str) -> int:
    """By name alone, which is quick; doctor also finds those that were edited."""
    if not os.path.isdir(f"{root}/aioson-logs"):
        return 0
    from aioson.projections import intake

    names = (it for it in os.listdir(f"{root}/aioson-logs") if it.lower().startswith("devlog-"))
    return sum(not intake.versions_read(db, f"aioson-logs/{name}") for name in islice(names, 1000))


def find(
    db: Connection, tree: Tree, query: str, scope: Scope, limit: int, match: str = "all"
) -> tuple[list[Hit], list[Hit]]:
    expression = queries.every_word(query) if match == "all" else queries.any_word(query)
    results, closest = best(db, tree, query, expression, scope, limit), {}
    if match == "all" and len(results) < limit:
        closest = best(db, tree, query, queries.any_word(query), scope, limit)
    snippets = Snippets(query)

    def hit(entry: Entry, score: float) -> Hit:
        type, id, title, body, status, sessions, path = entry
        if type == "rule":
            from aioson.text import frontmatter

            _, body = frontmatter.split(body, ())
        snippet = snippets.best(body, title) if title == id else snippets.best(title, body)
        shown = float(f"{score:.4g}")
        return Hit(id, title, status, shown, snippet, type, sessions, path, _is_disputed(db, entry))

    others = [pair for row, pair in closest.items() if row not in results][: limit - len(results)]
    return [hit(*pair) for pair in results.values()], [hit(*pair) for pair in others]


def best(
    db: Connection, tree: Tree, query: str, expression: str, scope: Scope, limit: int
) -> dict[int, tuple[Entry, float]]:
    """Each learning once, and none whose rule is archived."""
    found: dict[int, tuple[Entry, float]] = {}
    seen, asked = 0, limit
    while True:
        ranked = search_index.ranked(db, expression, scope, asked, lambda: queries.narrower(query))
        for row, score in ranked[seen:]:
            if len(found) < limit and search_index.whole(row) not in found:
                entry = search_index.entry(db, row, scope)
                if entry.type == "learning" and entry.path and _is_out(db, tree, entry.path):
                    entry = entry._replace(status="archived")
                if scope.archived or entry.status != "archived":
                    found[search_index.whole(row)] = entry, score
        if len(found) == limit or len(ranked) < asked:
            return found
        seen, asked = asked, asked * 8


def _is_disputed(db: Connection, entry: Entry) -> bool:
    if not db.execute("SELECT 1 FROM disputes").fetchone():  # spares most searches an import
        return False
    from aioson.projections import disputes

    return bool(disputes.of_target(db, Target(entry.type, entry.id)))


def _is_out(db: Connection, tree: Tree, rule_path: str) -> bool:
    from aioson.memory.files.lookup import is_rule_archived

    return is_rule_archived(db, tree, rule_path)
