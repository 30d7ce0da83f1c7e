"""Translates rows of the Node tool's database into drafts of our events. Pure."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from aioson.errors import InvalidInput
from aioson.events import names
from aioson.events.event import PROJECT, Data
from aioson.memory import lessons
from aioson.memory.lessons import Lesson
from aioson.text import fields
from aioson.text.secrets import mask
from aioson.text.titles import default_id
from aioson.workspace import features
from aioson.workspace.node_database import Row, payload_of, time_of
from aioson.workspace.targets import FOLDERS, KINDS, Target

_MAX_SESSIONS = 10_000


class Draft(NamedTuple):
    time: str
    type: str
    subject: str
    data: Data


def _slug(written: object) -> str | None:
    with suppress(InvalidInput):
        return fields.slug(str(written or ""))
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
        agent = str(row.get("agent_name") or payload.get("agent_name") or "unknown").removeprefix(
            "@"
        )
        if not name.endswith("_loaded"):
            # A `start` row has no level or topic, so they follow from who wrote it.
            level, topic = ("warn", "memory") if "memory" in agent else ("info", "learning-loop")
            level = level if name == "start" else name.removeprefix("notify_")
            topic = payload.get("topic") or topic
            data = {
                "level": level,
                "topic": _text(topic),
                "message": _text(message),
                "agent": agent,
            }
            yield Draft(time, names.NOTIFIED, PROJECT, data)
        elif slug := _slug(payload.get("target_slug") or message.partition(":")[2]):
            target = Target(name.removesuffix("_loaded"), slug)
            data = {
                "path": target.path,
                "agent": agent,
                "feature": _slug(payload.get("feature_slug")),
            }
            yield Draft(time, names.LOADED[target.type], str(target), data)


def evolutions(rows: Iterable[Row], time: str) -> Iterator[Draft]:
    for row in rows:
        time = time_of(row.get("start_at")) or time_of(row.get("applied_at")) or time
        name, payload = row["event_type"], payload_of(row)
        type, slug = (
            row.get("target_type", "feature"),
            _slug(row.get("target_id") or row.get("feature_slug")),
        )
        data: Data = {"reason": _text(row.get("reason")), "feature": _slug(row.get("feature_slug"))}
        data["actor"] = str(row.get("actor", "auto" if type == "feature" else "human"))
        if name == "distillation_failed":
            data["reason"] = data["reason"] or _text(payload.get("error"))
            yield Draft(time, names.DISTILLATION_FAILED, f"feature:{slug or PROJECT}", data)
        elif name == "auto_distillation":
            keys = {
                "promoted": "promoted",
                "for_review": "review",
                "merge_candidates": "merge_candidate",
            }
            counts = {ours: payload.get(f"{theirs}_count") for ours, theirs in keys.items()}
            data |= {key: _whole(count, 0) for key, count in counts.items()}
            yield Draft(time, names.DISTILLED, f"feature:{slug or PROJECT}", data)
        elif slug and type in KINDS:
            active = _path(type, payload.get("source_path") or payload.get("restored_path"))
            ends = (
                active or Target(type, slug).path if type != "learning" else active,
                _path(type, payload.get("archived_path")),
            )
            data["source"], data["dest"] = ends if name == "archived" else ends[::-1]
            yield Draft(time, names.PREFIX + name, f"{type}:{slug}", data)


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
    type, implied = lessons.type_and_kind(
        tag if tag in lessons.TYPES + lessons.KINDS else "process"
    )
    first = {
        "session": str(row.get("source_session", f"{id}#1")),
        **({"feature": feature} if feature else {}),
    }
    count = min(_whole(row.get("frequency"), 1), _MAX_SESSIONS)
    return Lesson(
        title,
        type,
        kind if kind in lessons.KINDS else implied,
        _text(row.get("evidence")),
        [first, *({"session": f"{id}#{number}"} for number in range(2, count + 1))],
        id,
        feature,
        status=status if status in lessons.STATUSES else "active",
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
            data = {"verdict": verdict, "skipped": skipped, "feature": slug, "actor": "auto"}
            yield Draft(time, names.FEATURE_CLOSED, f"feature:{slug}", data)
