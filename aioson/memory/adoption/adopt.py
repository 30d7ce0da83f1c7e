"""Brings the Node tool's history into the log, each event with its original time."""

from collections import Counter
from dataclasses import dataclass
from typing import cast

from aioson.errors import NotFound
from aioson.events import catalog, log
from aioson.events.event import PROJECT
from aioson.memory.adoption import drafts
from aioson.memory.adoption.node_rows import Draft
from aioson.memory.core.core import Core
from aioson.memory.core.unit import AUTO, Unit
from aioson.memory.files import inventory
from aioson.memory.learnings import capture
from aioson.memory.learnings.lessons import Lesson
from aioson.projections import files, intake, learning_queries
from aioson.projections.learning_queries import LearningRow
from aioson.text.secrets import MASK
from aioson.text.targets import target_at
from aioson.text.titles import title_key
from aioson.workspace import node_database

_COUNTED = {
    "learnings": (catalog.LEARNING_ADDED, catalog.LEARNING_EDITED),
    "promotions": (catalog.LEARNING_PROMOTED,),
    "loads": (catalog.RULE_LOADED, catalog.BRAIN_LOADED),
    "notifications": (catalog.NOTIFIED,),
    "archives": (catalog.ARCHIVED,),
    "restores": (catalog.RESTORED,),
    "distillations": (catalog.DISTILLED, catalog.DISTILLATION_FAILED),
    "features": (catalog.FEATURE_CLOSED,),
}


@dataclass
class Adoption:
    adopted: dict[str, int]
    dry_run: bool = False

    @property
    def summary(self) -> str:
        return ", ".join(f"{n} {what}" for what, n in self.adopted.items() if n) or "nothing new"


def adopt(core: Core, *, dry_run: bool = False) -> Adoption:
    """Bring in what the Node tool has recorded since the last adoption."""
    if not core.project.node_database:
        raise NotFound("nothing_to_adopt", "this project has no .aioson/runtime/aios.sqlite")
    with core.dry_run(dry_run) as core, core.write(prepare=bool(core.stored())) as unit:
        return Adoption(adopt_history(unit).adopted, dry_run)


def adopt_history(unit: Unit) -> Adoption:
    last, counts = intake.adopted(unit.db), Counter[str]()
    adopter = _Adopter(unit)
    with node_database.opened(unit.project.node_database or "", checked=True) as node:
        ordered = drafts.in_order(unit, node, last, adopter.is_first)
        for draft in unit.progress(ordered, "adopting", None):
            unit.adopted_at = draft.time
            counts[adopter.take(draft)] += 1
        unit.adopted_at = None
        marks = node.marks()
    adopted = {what: sum(counts[type] for type in types) for what, types in _COUNTED.items()}
    if marks != last or any(adopted.values()):
        unit.append(catalog.HISTORY_ADOPTED, PROJECT, **cast(catalog.NodeMarks, marks))
        inventory.take_inventory(unit)
    return Adoption(adopted)


class _Adopter:
    """Each method gives the type of the event that it appended, or the empty string."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.db = unit, unit.db
        self.is_first = not unit.head.sequence

    def take(self, draft: Draft) -> str:
        if draft.type not in catalog.ROUTINE and MASK in str(draft.data):
            self.unit.notices.append(
                "masked secrets in the adopted history; aios.sqlite still has them"
            )
        match draft.type:
            case catalog.LEARNING_ADDED:
                return self._capture(draft.data["lesson"])
            case catalog.LEARNING_PROMOTED | catalog.LEARNING_EDITED:
                learning = self._known(draft.data["lesson"])
                return self._update(learning, draft) if learning else ""
            case catalog.ARCHIVED | catalog.RESTORED:
                return self._move(draft)
            case catalog.FILE_PRESUMED:
                return self._presume(draft.data["path"], draft.time)
        return self._append(draft)

    def _append(self, draft: Draft) -> str:
        return self.unit.append(draft.type, draft.subject, **draft.data).type

    def _known(self, lesson: Lesson) -> LearningRow | None:
        """While both tools run, each gives its own id to a lesson from the same devlog."""
        if (known := capture.match(self.db, lesson)) or self.is_first:
            return known
        twin = capture.match(self.db, lesson._replace(id=None))
        is_same = twin and learning_queries.has_session(
            self.db, twin.row, lesson.sessions[0]["session"]
        )
        return twin if is_same else None

    def _capture(self, lesson: Lesson) -> str:
        if known := self._known(lesson):
            first = lesson.sessions[0]["session"]
            # The Node tool's count includes the devlogs that we have read ourselves.
            read = sum(
                bool(it[3]) and it[0] != first
                for it in learning_queries.sessions(self.db, known.row)
            )
            sessions = lesson.sessions[: max(1, len(lesson.sessions) - read)]
            lesson = capture.without_redacted(self.db, lesson, known)._replace(
                title=known.title, sessions=sessions
            )
        lesson = lesson._replace(status=None, promoted_to=None)
        _, outcome = capture.capture(self.unit, lesson, AUTO)
        return "" if outcome == "unchanged" else catalog.LEARNING_ADDED

    def _update(self, learning: LearningRow, draft: Draft) -> str:
        """What a person has decided here since an earlier adoption stands."""
        lesson, draft = draft.data["lesson"], draft._replace(subject=f"learning:{learning.id}")
        is_undecided = learning.status not in ("promoted", "archived")
        if draft.type == catalog.LEARNING_PROMOTED:
            if not is_undecided:
                return ""
            self._presume(lesson.promoted_to, draft.time, learning.id)
            return self._append(draft._replace(data={**AUTO, "dest": lesson.promoted_to}))
        if lesson.status == "archived":
            if learning.status == "archived" or self._is_overtaken(draft):
                return ""
            return self._append(draft._replace(type=catalog.ARCHIVED, data=AUTO))
        edit = {}
        if learning.status in ("active", "stale") and learning.status != lesson.status:
            edit["status"] = lesson.status
        title = capture.without_redacted(self.db, lesson, learning).title
        if not learning_queries.has_title(self.db, learning.row, title_key(title)):
            edit["title"] = title
        if not edit:
            return ""
        type = self._append(draft._replace(data={**AUTO, **edit}))
        return "" if self.is_first else type  # or it would be counted twice

    def _is_overtaken(self, draft: Draft) -> bool:
        return not self.is_first and any(
            it.type in (catalog.ARCHIVED, catalog.RESTORED)
            and "adopted" not in it.data
            and it.time > draft.time
            for it in log.about(self.db, draft.subject)
        )

    def _move(self, draft: Draft) -> str:
        if self._is_overtaken(draft):
            was = draft.type.removeprefix(catalog.PREFIX)
            self._append(
                draft._replace(type=catalog.MOVE_OVERTAKEN, data={**draft.data, "was": was})
            )
            return draft.type
        if draft.type == catalog.ARCHIVED:
            self._presume(draft.data["source"] or "", draft.time)
        return self._append(draft)

    def _presume(self, path: str, time: str, learning: str | None = None) -> str:
        target = target_at(path)
        if not self.is_first or not target or target.type == "learning":
            return ""
        if files.recorded_at(self.db, self.unit.project.tree, path):
            return ""
        data = {"path": path, "effect": "created", "learning": learning, **AUTO}
        return self._append(Draft(time, catalog.FILE_PRESUMED, str(target), data))
