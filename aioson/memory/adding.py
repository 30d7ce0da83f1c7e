"""Adds learnings: one, or a file of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from aioson.errors import InvalidInput
from aioson.events.event import Data
from aioson.memory import actors, capture, finding, lessons
from aioson.memory.session import Session
from aioson.memory.survey import Surveyor
from aioson.memory.unit import Unit
from aioson.text import jsonl
from aioson.text.titles import default_id
from aioson.workspace.targets import Target


@dataclass
class Added:
    """The learning that a lesson went to, and how many sessions have seen it."""

    id: str
    status: str
    sessions: int
    outcome: str  # added, reinforced or unchanged


@dataclass
class Tally:
    """How many lessons had each outcome."""

    added: int
    reinforced: int
    unchanged: int

    @classmethod
    def of(cls, outcomes: Iterable[str]) -> "Tally":
        counts = Counter(outcomes)
        return cls(counts["added"], counts["reinforced"], counts["unchanged"])


def add_learning(
    session: Session,
    title: str,
    *,
    evidence: str | None = None,
    type: str = "process",
    id: str | None = None,
    feature: str | None = None,
    session_id: str | None = None,
    agent: str | None = None,
) -> Added:
    """Record a lesson. The same lesson again is the same learning, seen in one more session."""
    given = {"title": title, "evidence": evidence, "type": type, "id": id, "feature": feature}
    lesson = lessons.from_fields({**given, "session": session_id, "agent": agent}, session.notice)
    act = actors.acting(session.project, lesson.agent, ask_git=False)
    with session.write() as unit:
        _record_namesakes(unit, lesson.id or default_id(lesson.title))
        id, outcome = capture.capture_and_link(unit, lesson, act)
        learning = finding.learning(unit.db, id)
    return Added(id, learning.status, learning.sessions, outcome)


def _record_namesakes(unit: Unit, slug: str) -> None:
    """A pull may have brought this lesson's rule or snapshot. A close looks at all the others."""
    surveyor = Surveyor(unit.db, unit.project)
    for type in ("rule", "learning"):
        if (survey := surveyor.target(Target(type, slug))).differs:
            from aioson.memory.inventory import record

            record(unit, survey)


def add_learnings(
    session: Session,
    file: IO[bytes],
    *,
    type: str = "process",
    feature: str | None = None,
    session_id: str | None = None,
    agent: str | None = None,
) -> Tally:
    """Record the lessons of a JSONL file, all or none. The options fill keys that a line lacks."""
    import pickle
    from tempfile import TemporaryFile

    from aioson.memory.inventory import record_kinds

    defaults = {"type": type, "feature": feature, "session": session_id, "agent": agent}
    notices: set[str] = set()
    with session.explained(), TemporaryFile() as spool:
        total = 0
        for lesson in _checked(file, defaults, notices):  # all of it, before the lock
            pickle.dump(lesson, spool)
            total += 1
        if not total:
            return Tally(0, 0, 0)
        spool.seek(0)
        person = actors.acting(session.project)
        with session.write() as unit:
            unit.notices += sorted(notices)
            record_kinds(unit, ("rule", "learning"))
            spooled = session.progress((pickle.load(spool) for _ in range(total)), "adding", total)
            return Tally.of(
                capture.capture_and_link(
                    unit, it, actors.acting(session.project, it.agent) if it.agent else person
                )[1]
                for it in spooled
            )


def _checked(file: IO[bytes], defaults: Data, notices: set[str]) -> Iterator[lessons.Lesson]:
    for number, written in jsonl.objects(file):
        try:
            yield lessons.from_fields(defaults | written, notices.add)
        except InvalidInput as error:
            raise InvalidInput(error.reason, f"line {number}: {error}; nothing was added") from None
