"""Translates rows of the Node tool's database into drafts of our events. Pure."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from aioson.errors import InvalidInput
from aioson.events import catalog
from aioson.events.catalog import EventType, Keys, Sighting
from aioson.events.event import PROJECT, Shape
from aioson.memory.learnings import lessons
from aioson.memory.learnings.lessons import Lesson
from aioson.text import fields
from aioson.text.secrets import mask
from aioson.text.targets import FOLDERS, Target
from aioson.text.titles import default_id
from aioson.text.vocabulary import KINDS, STATUSES, TAGS, TARGET_TYPES
from aioson.workspace import features
from aioson.workspace.node_database import Row, payload_of, time_of

_MAX_SESSIONS = 10_000


class Draft(NamedTuple):
    """An event to be. That of a learning has its `Lesson` for data, until it is matched."""

    time: str
    type: EventType[..., Any]
    subject: str
    data: Any


def draft(
    time: str, type: EventType[Keys, Shape], subject: str, /, *_: Keys.args, **data: Keys.kwargs
) -> Draft:
    """`Draft`, with the data checked against the type."""
    return Draft(time, type, subject, data)


def _slug(written: object) -> str | None:
    with suppress(InvalidInput):
        return fields.public(fields.slug(str(written or "")), "slug")
    return None


def _text(written: object) -> str | None:
    return None if written is None else mask(str(written))


def _path(type: str, written: object) -> str | None:
    """Made relative to the project, whichever machine wrote it."""
    _, folder, rest = str(written).replace("\\", "/").rpartition(FOLDERS[type] + "/")
    return _slug(folder + rest) if folder else None


def executions(rows: Iterable[Row], time: str) -> Iterator[Draft]:
    for row in rows:
        time = time_of(row.get("created_at")) or time
        name, payload, message = row["event_type"], payload_of(row), str(row.get("message", ""))
        agent = mask(str(row.get("agent_name") or payload.get("agent_name") or "unknown"))
        agent = agent.removeprefix("@")
        if not name.endswith("_loaded"):
            # A `start` row has no level or topic, so they follow from who wrote it.
            level, topic = ("warn", "memory") if "memory" in agent else ("info", "learning-loop")
            level = level if name == "start" else name.removeprefix("notify_")
            topic = payload.get("topic") or topic
            yield draft(
                time,
                catalog.NOTIFIED,
                PROJECT,
                level=level,
                topic=mask(str(topic)),
                message=mask(message),
                agent=agent,
            )
        elif slug := _slug(payload.get("target_slug") or message.partition(":")[2]):
            target = Target(name.removesuffix("_loaded"), slug)
            feature = _slug(payload.get("feature_slug"))
            load: catalog.Load = {"path": target.path, "agent": agent, "feature": feature}
            yield draft(time, catalog.LOADED[target.type], str(target), **load)


def evolutions(rows: Iterable[Row], time: str) -> Iterator[Draft]:
    for row in rows:
        time = time_of(row.get("start_at")) or time_of(row.get("applied_at")) or time
        name, payload, type = row["event_type"], payload_of(row), row.get("target_type", "feature")
        slug = _slug(row.get("target_id") or row.get("feature_slug"))
        act: catalog.Act = {
            "actor": str(row.get("actor", "auto" if type == "feature" else "human")),
            "reason": _text(row.get("reason")),
            "feature": _slug(row.get("feature_slug")),
        }
        if name == "distillation_failed":
            act["reason"] = act["reason"] or _text(payload.get("error"))
            yield draft(time, catalog.DISTILLATION_FAILED, f"feature:{slug or PROJECT}", **act)
        elif name == "auto_distillation":
            yield draft(
                time,
                catalog.DISTILLED,
                f"feature:{slug or PROJECT}",
                **act,
                promoted=_whole(payload.get("promoted_count"), 0),
                for_review=_whole(payload.get("review_count"), 0),
                merge_candidates=_whole(payload.get("merge_candidate_count"), 0),
            )
        elif slug and type in TARGET_TYPES:
            active = _path(type, payload.get("source_path") or payload.get("restored_path"))
            ends = (
                active or Target(type, slug).path if type != "learning" else active,
                _path(type, payload.get("archived_path")),
            )
            source, dest = ends if name == "archived" else ends[::-1]
            move = catalog.ARCHIVED if name == "archived" else catalog.RESTORED
            yield draft(time, move, f"{type}:{slug}", **act, source=source, dest=dest)


def _whole(written: object, least: int) -> int:
    digits = str(written)
    return (
        max(least, int(digits))
        if digits.isascii() and digits.isdigit() and len(digits) < 10
        else least
    )


def lesson(row: Row) -> Lesson:
    """The Node tool counts sightings and names only the first, so the others get numbers."""
    title, feature = " ".join(mask(str(row["title"])).split()), _slug(row.get("feature_slug"))
    id = _slug(row.get("learning_id")) or default_id(title)
    tag, kind, status = (str(row.get(key, "")).lower() for key in ("type", "kind", "status"))
    type, implied = lessons.type_and_kind(tag if tag in TAGS else "process")
    first = Sighting(session=mask(str(row.get("source_session", f"{id}#1"))), feature=feature)
    count = min(_whole(row.get("frequency"), 1), _MAX_SESSIONS)
    return Lesson(
        title,
        type,
        kind if kind in KINDS else implied,
        _text(row.get("evidence")),
        [first, *(Sighting(session=f"{id}#{number}") for number in range(2, count + 1))],
        id,
        feature,
        status=status if status in STATUSES else "active",
        promoted_to=_path("rule", row.get("promoted_to")),
    )


def closes(table: str, distillations: dict[str, str], time: str) -> Iterator[Draft]:
    """The table has only dates: a close takes the time of its distillation, or the row above's."""
    verdicts = {status: verdict for verdict, status in features.STATUSES.items()}
    for row in features.features(table):
        slug, verdict = _slug(row.cell("slug")), verdicts.get(row.cell("status").lower())
        if slug and verdict:
            day, distilled = time_of(row.cell("completed")), distillations.get(f"feature:{slug}")
            time = distilled or (day if day and day[:10] != time[:10] else time)
            skipped = None if distilled and verdict == "PASS" else "no distillation on record"
            yield draft(
                time,
                catalog.FEATURE_CLOSED,
                f"feature:{slug}",
                verdict=verdict,
                skipped=skipped,
                feature=slug,
                actor="auto",
            )
