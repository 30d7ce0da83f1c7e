"""A lesson as it arrives, checked, before it is matched with a learning."""

from typing import NamedTuple

from aioson.events.catalog import Sighting
from aioson.events.event import Data
from aioson.text import evidence, fields, times
from aioson.text.fields import Notice
from aioson.text.jsonl import lower_keys
from aioson.text.targets import slug_of
from aioson.text.vocabulary import KINDS, STATUSES, TAGS

MAX_FILES = 1000

_KEYS = {
    "title", "evidence", "type", "kind", "id", "feature", "session", "agent", "sessions", "status",
    "promoted_to", "titles", "files",
}  # fmt: skip


class Lesson(NamedTuple):
    title: str
    type: str
    kind: str | None
    evidence: str | None
    sessions: list[Sighting]
    id: str | None = None
    feature: str | None = None
    agent: str | None = None
    status: str | None = None
    promoted_to: str | None = None
    titles: list[str] | None = None  # former ones, by which the lesson is still recognised
    files: tuple[str, ...] = ()  # as typed

    def voiced(self, voice: str | None) -> "Lesson":
        if not voice:
            return self
        return self._replace(sessions=[{**it, "voice": voice} for it in self.sessions])


def type_and_kind(tag: object) -> tuple[str, str | None]:
    tag = fields.choice("type", tag, TAGS)
    return ("quality", tag) if tag in KINDS else (tag, None)


def checked_title(title: object, notice: Notice) -> str:
    return fields.text("title", title, notice).strip(" \t\r\n")


def checked_evidence(given: object, notice: Notice) -> str | None:
    """A learning can gather more than the limit on one piece, so a list of pieces is taken too."""
    pieces = given if isinstance(given, list) else [given]
    texts = (fields.optional_text("evidence", piece, notice) for piece in pieces)
    return evidence.joined(filter(None, texts))


def _sighting(written: object) -> Sighting:
    given = lower_keys(written) if isinstance(written, dict) else {"session": written}
    agent, feature, source, voice = (
        fields.public(fields.name(key, given[key]), key) if given.get(key) else None
        for key in ("agent", "feature", "source", "voice")
    )
    session = fields.public(fields.name("session", given.get("session", "")), "session")
    return Sighting(session=session, agent=agent, feature=feature, source=source, voice=voice)


def _list(given: Data, key: str) -> list[object]:
    if not isinstance(listed := given.get(key, []), list):
        raise fields.invalid(f"`{key}` must be a list, as `learning:list --jsonl` writes it")
    return listed


def _files(given: object) -> tuple[str, ...]:
    paths = given if isinstance(given, list | tuple) else [given]
    if len(paths) > MAX_FILES:
        raise fields.invalid(f"the lesson names {len(paths)} files; the limit is {MAX_FILES}")
    return tuple(fields.public(fields.name("file", path), "file") for path in paths)


def from_fields(
    written: Data, notice: Notice, devlog: str | None = None, person: str | None = None
) -> Lesson:
    """From the keys of `learning:add`. `person` goes into a default session."""
    given = {key: value for key, value in lower_keys(written).items() if value not in (None, "")}
    if unknown := sorted(given.keys() - _KEYS):
        raise fields.invalid(f"unknown key {unknown[0]!r}; the keys are {', '.join(sorted(_KEYS))}")
    type, kind = type_and_kind(given.get("type", "process"))
    agent = fields.agent(given["agent"]) if "agent" in given else None
    feature = fields.feature(given.get("feature"))
    sessions = list(map(_sighting, _list(given, "sessions")))
    if "session" in given or "sessions" not in given:
        # By default a day is one session, so that an agent's retries cannot promote a lesson.
        parts = (agent or "anyone", feature or "project", times.today(), person)
        name = given.get("session", "/".join(filter(None, parts)))
        session = fields.name("session", str(name) if isinstance(name, int) else name)
        fields.public(session, "session")
        sessions.append({"session": session, "agent": agent, "feature": feature, "source": devlog})
    return Lesson(
        title=checked_title(given.get("title"), notice),
        type=type,
        kind=fields.choice("kind", given["kind"], KINDS) if "kind" in given else kind,
        evidence=checked_evidence(given.get("evidence"), notice),
        sessions=sessions,
        id=fields.public(slug_of("learning", given["id"]), "id") if "id" in given else None,
        feature=feature,
        agent=agent,
        files=_files(given.get("files", [])),
        titles=[checked_title(title, notice) for title in _list(given, "titles")] or None,
        status=fields.choice("status", given["status"], STATUSES) if "status" in given else None,
        promoted_to=fields.public(fields.name("rule path", given["promoted_to"]), "rule path")
        if "promoted_to" in given
        else None,
    )
