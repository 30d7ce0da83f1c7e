"""Which entries bear on a task or an error."""

from collections.abc import Iterator
from sqlite3 import Connection

from aioson.projections import search_index
from aioson.projections.search_index import Entry, Scope
from aioson.text import queries
from aioson.text.fields import Notice
from aioson.workspace.project import Project


def bearing_on(
    db: Connection, project: Project, text: str, *, is_error: bool, notice: Notice
) -> Iterator[Entry]:
    """Best first, and nothing that is only loosely related."""
    scope = Scope(project.tree, "all", False)
    if queries.content_words(text[:2000]):
        for row, _ in search_index.ranked(db, queries.any_word(text[:2000]), scope, 15):
            yield search_index.entry(db, row, scope)
