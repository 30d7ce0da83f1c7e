"""When each version of a rule applies, and which rules of a tree apply to what."""

from sqlite3 import Connection
from typing import NamedTuple

from aioson.projections import rows

_IN_TREE = (
    "SELECT r.document, r.slug, r.digest, always, priority, excluded, summary, {} FROM {}"
    " CROSS JOIN files AS f ON f.type = 'rule' AND f.slug = r.slug AND f.tree = :tree"
    " AND NOT f.archived AND f.digest = r.digest"
    " WHERE (:role IS NULL OR agents = '' OR instr(agents, :role)) AND {}"
    " ORDER BY {}"
)


class Route(NamedTuple):
    document: int
    slug: str
    digest: str
    always: bool
    priority: int
    excluded: str  # globs, one on each line
    summary: str
    cue: str  # the glob or phrase that found it


class Reader(NamedTuple):
    tree: str
    role: str | None


def add(db: Connection, document: int, slug: str, digest: str, text: str) -> None:
    from aioson.text.globs import loosened
    from aioson.text.routing import routing_of

    routing = routing_of(text)
    is_for_all = not routing.agents or not {"all", "*"}.isdisjoint(routing.agents)
    rows.insert(
        db,
        "routes",
        document=document,
        slug=slug,
        digest=digest,
        always=routing.always,
        priority=routing.priority,
        agents="" if is_for_all else "".join(f"\n{it}\n" for it in routing.agents),
        excluded="\n".join(routing.excluded),
        summary=routing.summary[:500],
    )
    for glob in routing.globs:
        rows.insert_new(db, "route_globs", document=document, glob=glob, loose=loosened(glob))
    for phrase in routing.phrases:
        first = phrase.partition(" ")[0]
        rows.insert_new(db, "route_phrases", document=document, phrase=phrase, first=first)


def remove(db: Connection, document: int) -> None:
    for table in ("routes", "route_globs", "route_phrases"):
        db.execute(f"DELETE FROM {table} WHERE document = ?", (document,))


def _select(
    db: Connection,
    reader: Reader,
    cue: str,
    tables: str,
    where: str,
    value: str = "",
    order: str = "priority DESC, f.since DESC",
) -> list[Route]:
    role = reader.role and f"\n{reader.role.lower()}\n"
    values = {"tree": reader.tree, "role": role, "value": value}
    return list(map(Route._make, db.execute(_IN_TREE.format(cue, tables, where, order), values)))


def leading(db: Connection, reader: Reader, most: int) -> tuple[list[Route], int]:
    """Those that always apply, then by priority and by loads; and how many there are."""
    loads = "(SELECT total(count) FROM loads WHERE type = 'rule' AND slug = r.slug)"
    order = f"always DESC, priority DESC, {loads} DESC, f.since DESC LIMIT {most}"
    found = _select(db, reader, "count(*) OVER ()", "routes AS r", "1", order=order)
    return found, int(found[0].cue) if found else 0


def named(db: Connection, reader: Reader, slug: str) -> Route | None:
    return next(iter(_select(db, reader, "''", "routes AS r", "r.slug = :value", slug)), None)


def for_file(db: Connection, reader: Reader, path: str) -> list[Route]:
    tables = "route_globs AS g CROSS JOIN routes AS r USING (document)"
    if not (found := _select(db, reader, "g.glob", tables, ":value GLOB loose", path)):
        return []
    from aioson.text.globs import matches

    return [
        route
        for route in found
        if matches(route.cue, path)
        and not any(matches(it, path) for it in route.excluded.split("\n") if it)
    ]


def for_task(db: Connection, reader: Reader, task: str) -> list[Route]:
    """Rules that name a phrase of the task among their triggers."""
    if not db.execute("SELECT 1 FROM route_phrases").fetchone():
        return []
    import orjson

    from aioson.text.routing import readings

    stemmed = f" {' '.join(readings(task))} "
    tables = "route_phrases CROSS JOIN routes AS r USING (document)"
    words = orjson.dumps(list(set(stemmed.split()))).decode()
    where = "first IN (SELECT value FROM json_each(:value))"
    return [
        it for it in _select(db, reader, "phrase", tables, where, words) if f" {it.cue} " in stemmed
    ]


def text_of(db: Connection, route: Route) -> str:
    return str(rows.column(db, "SELECT body FROM documents WHERE id = ?", route.document)[0])
