"""Brings the Node tool's history into the log, each event with its original time."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aioson.errors import NotFound
from aioson.events import log, names
from aioson.events.event import PROJECT, Data
from aioson.memory import capture, inventory, node_drafts, preparation
from aioson.memory.lessons import Lesson
from aioson.memory.node_history import Draft
from aioson.memory.unit import AUTO, Unit
from aioson.projections import files, learning_queries, progress
from aioson.projections.learning_queries import LearningRow
from aioson.text.secrets import MASK
from aioson.text.titles import title_key
from aioson.workspace import node_database
from aioson.workspace.targets import target_at

if TYPE_CHECKING:
    from aioson.memory.session import Session

_COUNTED = {
    "learnings": (names.LEARNING_ADDED, names.LEARNING_EDITED),
    "promotions": (names.LEARNING_PROMOTED,),
    "loads": (names.RULE_LOADED, names.BRAIN_LOADED),
    "notifications": (names.NOTIFIED,),
    "archives": (names.ARCHIVED,),
    "restores": (names.RESTORED,),
    "distillations": (names.DISTILLED, names.DISTILLATION_FAILED),
    "features": (names.FEATURE_CLOSED,),
}


@dataclass
class Adoption:
    adopted: dict[str, int]
    dry_run: bool = False

    @property
    def summary(self) -> str:
        return ", ".join(f"{n} {what}" for what, n in self.adopted.items() if n) or "nothing new"


def adopt(session: "Session", *, dry_run: bool = False) -> Adoption:
    """Bring in what the Node tool has recorded since the last adoption."""
    if not session.project.node_database:
        raise NotFound("nothing_to_adopt", "this project has no .aioson/runtime/aios.sqlite")
    with session.unless_dry(dry_run) as acting, acting.write(prepare=False) as unit:
        preparation.recover(unit)
        if unit.head.sequence:
            preparation.prepare(unit, rehearsal=dry_run)
        return Adoption(adopt_history(unit).adopted, dry_run)


def adopt_history(unit: Unit) -> Adoption:
    last, counts = progress.adopted(unit.db), Counter[str]()
    adopter = _Adopter(unit)
    with node_database.opened(unit.project.node_database or "", checked=True) as node:
        drafts = node_drafts.in_order(unit, node, last, adopter.is_first)
        for draft in unit.progress(drafts, "adopting", None):
            counts[adopter.take(draft)] += 1
        marks = node.marks()
    adopted = {what: sum(counts[type] for type in types) for what, types in _COUNTED.items()}
    if marks != last or any(adopted.values()):
        unit.append(names.HISTORY_ADOPTED, PROJECT, marks)
        inventory.take_inventory(unit)
    return Adoption(adopted)


class _Adopter:
    """Each method gives the type of the event that it appended, or the empty string."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.db = unit, unit.db
        self.is_first = not unit.head.sequence
        self.marked: Data = {"adopted": True, "worktree": unit.project.tree or None}

    def take(self, draft: Draft) -> str:
        if draft.type not in names.ROUTINE and MASK in str(draft.data):
            self.unit.notices.append(
                "masked secrets in the adopted history; aios.sqlite still has them"
            )
        match draft.type:
            case names.LEARNING_ADDED:
                return self._capture(draft.data["lesson"], draft.time)
            case names.LEARNING_PROMOTED | names.LEARNING_EDITED:
                learning = self._known(draft.data["lesson"])
                return self._update(learning, draft) if learning else ""
            case names.ARCHIVED | names.RESTORED:
                return self._move(draft)
            case names.FILE_PRESUMED:
                return self._presume(draft.data["path"], draft.time)
        return self._append(draft)

    def _append(self, draft: Draft) -> str:
        return self.unit.append(
            draft.type, draft.subject, draft.data | self.marked, draft.time
        ).type

    def _known(self, lesson: Lesson) -> LearningRow | None:
        """While both tools run, each gives its own id to a lesson from the same devlog."""
        if (known := capture.match(self.db, lesson)) or self.is_first:
            return known
        twin = capture.match(self.db, lesson._replace(id=None))
        is_same = twin and learning_queries.has_session(
            self.db, twin.row, lesson.sessions[0]["session"]
        )
        return twin if is_same else None

    def _capture(self, lesson: Lesson, time: str) -> str:
        if known := self._known(lesson):
            first = lesson.sessions[0]["session"]
            # The Node tool's count includes the devlogs that we have read ourselves.
            read = sum(
                bool(it[3]) and it[0] != first
                for it in learning_queries.sessions(self.db, known.row)
            )
            sessions = lesson.sessions[: max(1, len(lesson.sessions) - read)]
            lesson = capture.without_redacted(lesson, known)._replace(
                title=known.title, sessions=sessions
            )
        lesson = lesson._replace(status=None, promoted_to=None)
        _, outcome = capture.capture(self.unit, lesson, AUTO | self.marked, time)
        return "" if outcome == "unchanged" else names.LEARNING_ADDED

    def _update(self, learning: LearningRow, draft: Draft) -> str:
        """What a person has decided here since an earlier adoption stands."""
        lesson, draft = draft.data["lesson"], draft._replace(subject=f"learning:{learning.id}")
        is_undecided = learning.status not in ("promoted", "archived")
        if draft.type == names.LEARNING_PROMOTED:
            if not is_undecided:
                return ""
            self._presume(lesson.promoted_to, draft.time, learning.id)
            return self._append(draft._replace(data={"dest": lesson.promoted_to, **AUTO}))
        if lesson.status == "archived":
            if learning.status == "archived" or self._is_overtaken(draft):
                return ""
            return self._append(draft._replace(type=names.ARCHIVED, data=AUTO))
        edit = {}
        if learning.status in ("active", "stale") and learning.status != lesson.status:
            edit["status"] = lesson.status
        title = capture.without_redacted(lesson, learning).title
        if not learning_queries.has_title(self.db, learning.row, title_key(title)):
            edit["title"] = title
        if not edit:
            return ""
        type = self._append(draft._replace(data=edit | AUTO))
        return "" if self.is_first else type  # or it would be counted twice

    def _is_overtaken(self, draft: Draft) -> bool:
        return not self.is_first and any(
            it.type in (names.ARCHIVED, names.RESTORED)
            and "adopted" not in it.data
            and it.time > draft.time
            for it in log.about(self.db, draft.subject)
        )

    def _move(self, draft: Draft) -> str:
        if self._is_overtaken(draft):
            was = draft.type.removeprefix(names.PREFIX)
            self._append(draft._replace(type=names.MOVE_OVERTAKEN, data={**draft.data, "was": was}))
            return draft.type
        if draft.type == names.ARCHIVED:
            self._presume(draft.data["source"] or "", draft.time)
        return self._append(draft)

    def _presume(self, path: str, time: str, learning: str | None = None) -> str:
        target = target_at(path)
        if not self.is_first or not target or target.type == "learning":
            return ""
        if files.recorded_at(self.db, self.unit.project.tree, path):
            return ""
        data = {"path": path, "effect": "created", "learning": learning, **AUTO}
        return self._append(Draft(time, names.FILE_PRESUMED, str(target), data))
