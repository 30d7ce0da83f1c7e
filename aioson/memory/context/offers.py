"""What could be told to an agent: the briefing, or what bears on a task, an error or a file."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from sqlite3 import Connection

from aioson.memory.context.layout import EVIDENCE_SHOWN, Offer
from aioson.projections import disputes, learning_queries, routes
from aioson.projections.anchors import anchored_to
from aioson.projections.learning_queries import LearningRow
from aioson.projections.routes import Reader, Route
from aioson.text import frontmatter
from aioson.text.digests import sha256
from aioson.text.fields import Notice
from aioson.text.targets import Target, target_at
from aioson.workspace.project import Project
from aioson.workspace.tree import Tree

MOST_FOR_A_TEXT = 5
_MOST_TRIGGERED = 3  # while there are other matches, so that broad triggers crowd out no lesson
_MOST_FOR_A_FILE = 50
_TRIGGERS_READ = 20_000
_SHORTEST_LINE = 40
_MOST_REPLACEMENTS = 5  # in a row: two lessons may replace each other


class Offers:
    def __init__(self, db: Connection, project: Project, role: str | None, notice: Notice) -> None:
        self._db, self._project, self._notice = db, project, notice
        self._reader = Reader(project.tree, role)

    def briefing(self, budget: int) -> tuple[list[Offer], dict[str, int]]:
        """The best of each type, as many as could fit, and how many more there are."""
        db, most = self._db, budget // _SHORTEST_LINE + 1
        rules, total = routes.leading(db, self._reader, most)
        offers = [
            self._rule(it, "it always applies") if it.always else self._listed(it) for it in rules
        ]
        confirmed = [
            it for it in learning_queries.leading(db, "frequency", most) if it.sessions > 1
        ]
        confirmed.sort(key=lambda it: (it.sessions, it.updated_at), reverse=True)
        newest = learning_queries.leading(db, "updated_at", most)
        newest.sort(key=lambda it: (it.updated_at, it.changed), reverse=True)
        in_turn = filter(None, (it for pair in zip_longest(confirmed, newest) for it in pair))
        best = list(dict.fromkeys(in_turn))[:most]
        sound = (it for it in best if not disputes.of_learning(db, it.row))
        notes = [self._note(row, "", listed=True) for row in sound]
        more = {
            "rule": total - len(offers),
            "learning": learning_queries.count_unruled(db) - len(best),
        }
        return offers + notes, more

    def for_text(self, text: str, *, is_error: bool) -> list[Offer]:
        triggered = (
            [] if is_error else routes.for_task(self._db, self._reader, text[:_TRIGGERS_READ])
        )
        named = distinct(self._rule(it, "the task has one of its triggers") for it in triggered)
        matching = list(self._matching(text, is_error))
        return distinct([*named[:_MOST_TRIGGERED], *matching, *named])[:MOST_FOR_A_TEXT]

    def _matching(self, text: str, is_error: bool) -> Iterator[Offer]:
        from aioson.memory.context.relevance import bearing_on

        db, why = self._db, f"it bears on the {'error' if is_error else 'task'}"
        for entry in bearing_on(db, self._project, text, is_error=is_error, notice=self._notice):
            if entry.type == "brain":
                version = sha256(f"{entry.title}\n{entry.body}".encode())
                yield Offer("brain", entry.id, why, version, entry.title, entry.body)
            elif entry.type == "rule":
                if route := routes.named(db, self._reader, entry.id):
                    yield self._rule(route, why)
            elif row := learning_queries.by_id(db, entry.id):
                yield from self._lesson(row, why)

    def for_file(self, path: str) -> Iterator[Offer]:
        for route in routes.for_file(self._db, self._reader, path):
            yield self._rule(route, f"it governs {path}")
        for row in anchored_to(self._db, path, _MOST_FOR_A_FILE):
            if learning := learning_queries.by_row(self._db, row):
                yield from self._lesson(learning, f"it is about {path}")

    def _lesson(self, row: LearningRow, why: str, steps: int = 0) -> Iterator[Offer]:
        """A promoted lesson comes as its rule, unless this tree has never had that rule.

        A disputed one comes as its newest replacement, or not at all.
        """
        if rule := target_at(row.promoted_to or ""):
            if route := routes.named(self._db, self._reader, rule.slug):
                yield self._rule(route, why)
            if route or self._is_withheld(rule):
                return
        if not (objections := disputes.of_learning(self._db, row.row)):
            yield self._note(row, why)
        elif founders := [it.replacement for it in objections if it.replacement]:
            new = learning_queries.by_founder(self._db, founders[-1])
            if new and new.status != "archived" and steps < _MOST_REPLACEMENTS:
                yield from self._lesson(new, why, steps + 1)

    def _is_withheld(self, rule: Target) -> bool:
        """It is archived, unreadable, or for other roles."""
        from aioson.memory.files.lookup import is_rule_archived

        tree = Tree(self._project.root)
        return tree.is_plain_file(rule.path) or is_rule_archived(self._db, tree, rule.path)

    def _rule(self, route: Route, why: str) -> Offer:
        body = frontmatter.split(routes.text_of(self._db, route), ())[1]
        return self._objected(Offer("rule", route.slug, why, route.digest, route.summary, body))

    def _listed(self, route: Route) -> Offer:
        why = "it is a rule of the project"
        offer = Offer("rule", route.slug, why, route.digest, route.summary, "", listed=True)
        return self._objected(offer)

    def _objected(self, rule: Offer) -> Offer:
        """A new objection is news, so it is part of the version."""
        if not (objections := disputes.of_rule(self._db, rule.id)):
            return rule
        last = objections[-1]
        return rule._replace(version=f"{rule.version}+{last.id}", objection=last.reason)

    def _note(self, row: LearningRow, why: str, *, listed: bool = False) -> Offer:
        evidence = (
            None if listed else learning_queries.evidence_of(self._db, row.row, 0, EVIDENCE_SHOWN)
        )
        return note(row, evidence or "", why or _standing(row))._replace(listed=listed)


def _standing(row: LearningRow) -> str:
    return "it is well confirmed" if row.sessions > 1 else "it is new"


def note(row: LearningRow, evidence: str, why: str) -> Offer:
    """One more sighting is no change worth telling again."""
    version = sha256(f"{row.title}\n{evidence[:EVIDENCE_SHOWN]}".encode())[:16]
    return Offer(
        "learning", row.id, why, version, row.title, evidence, False, row.sessions, row.updated_at
    )


def distinct(offers: Iterable[Offer]) -> list[Offer]:
    found: dict[str, Offer] = {}
    for offer in offers:
        found.setdefault(offer.target, offer)
    return list(found.values())
