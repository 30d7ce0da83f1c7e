"""The opening of each entry, which is as much as a sentence model reads."""

from sqlite3 import Connection

from aioson.projections.search_index import DOCUMENTS, SHOWN, Scope

_LENGTH = 500
_OF_LEARNINGS = (
    f"SELECT id, title || '. ' || coalesce(substr(evidence, 1, {_LENGTH}), '') || coalesce(' ' ||"
    " (SELECT group_concat(path, ' ') FROM (SELECT path FROM learning_anchors"
    " WHERE learning = l.id AND is_known ORDER BY path LIMIT 5)), '')"
    " FROM project_learnings AS l WHERE +status != 'archived'"
)
_OF_DOCUMENTS = f"SELECT {DOCUMENTS} + d.id, title || '. ' || substr(body, 1, {_LENGTH}) {SHOWN}"


def gists(db: Connection, scope: Scope, rows: list[int], newest: int) -> dict[int, str]:
    """Of these rows of the index, and then of the newest documents and learnings."""
    values = {**scope._asdict(), "newest": newest}
    learnings = ", ".join(str(row) for row in rows if row < DOCUMENTS)
    documents = ", ".join(str(row - DOCUMENTS) for row in rows if row >= DOCUMENTS)
    queries = (
        f"{_OF_LEARNINGS} AND id IN ({learnings})",
        f"{_OF_DOCUMENTS} WHERE d.id IN ({documents})",
        f"{_OF_DOCUMENTS} ORDER BY d.id DESC LIMIT :newest / 2",
        f"{_OF_LEARNINGS} ORDER BY changed DESC LIMIT :newest",
    )
    return dict(pair for query in queries for pair in db.execute(query, values))
