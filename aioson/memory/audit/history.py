"""One target's life."""

from dataclasses import dataclass
from heapq import merge
from sqlite3 import Connection

from aioson.errors import NotFound
from aioson.events import catalog
from aioson.events.event import Event
from aioson.memory.audit.diffs import Diffs
from aioson.memory.core.core import Core
from aioson.memory.files import lookup
from aioson.memory.files.survey import Surveyor
from aioson.projections import credit, executions, learnings, team, usage
from aioson.projections.family import Family
from aioson.text.targets import Target
from aioson.text.vocabulary import TARGET_TYPES

_COPIED = (
    "actor", "reason", "feature", "learning", "worktree", "branch", "commit", "digest"
)  # fmt: skip


@dataclass
class Entry:
    sequence: int
    time: str
    what: str
    who: str | None  # the git identity or account of a person, or the author of a commit
    path: str | None
    diff: str | None
    actor: str | None
    reason: str | None
    feature: str | None
    learning: str | None
    worktree: str | None
    branch: str | None
    commit: str | None
    digest: str | None


@dataclass
class Loads:
    """One agent's loads of one version, or all those of a teammate's clone."""

    agent: str
    digest: str | None
    count: int
    first_at: str | None
    last_at: str


@dataclass
class History:
    type: str
    slug: str
    entries: list[Entry]
    loads: list[Loads]


def history(core: Core, id: str, *, diff: bool = False) -> History:
    """What happened to a rule, brain, learning or feature, in order, and who loaded it."""
    with core.read() as db:
        surveyor = Surveyor(db, core.project)
        target = lookup.resolve(db, surveyor.tree, id, (*TARGET_TYPES, "feature"))[0]
        events = (_of_learning if target.type == "learning" else _of_file)(db, target)
        loads = [
            Loads(agent, digest or None, count, first, last)
            for agent, digest, count, first, last in executions.loads_of(db, *target)
        ]
        for person, count, last in usage.loads_of(db, str(target)):
            loads.append(Loads(person or "a teammate", None, count, None, last))
        if not events and not loads:
            message = f"the log says nothing of {target}"
            if target.type == "feature":
                raise NotFound("target_not_found", message)
            if not surveyor.target(target).observed:
                raise lookup.not_found(db, surveyor.tree, target, message)
    if not core.stored():  # those events are a scratch inventory, not history
        events = []
    diffs = Diffs()
    entries = [
        _entry(event, diffs.of(event) if diff else None)
        for event in events
        if event.type != catalog.CHANGE_INTENDED
    ]
    return History(*target, entries, loads)


def _of_file(db: Connection, target: Target) -> list[Event]:
    """A teammate's act stands for the change that git brought, at the time when it was made."""
    explained = credit.credited(db, str(target))
    events = [it for it in team.about(db, str(target)) if it.sequence not in explained]
    events += (team.event_at(db, it) for it in credit.promotions(db, str(target)))
    theirs = sorted((it for it in events if it.origin), key=_time)
    return list(merge((it for it in events if not it.origin), theirs, key=_time))


def _of_learning(db: Connection, target: Target) -> list[Event]:
    ids = learnings.linked(db, target.slug)
    folded = learnings.events_of(db, ids)
    lives = Family(folded).lives
    life = lives.pop(target.slug, None)
    names = {target.slug, *(life.aliases if life else ())}
    own = {it.sequence for it in life.events} if life else set()
    others = {it.sequence for other in lives.values() for it in other.events}
    shown = (
        it
        for it in folded
        if it.sequence in own or (it.target[1] in names and it.sequence not in others)
    )
    about = team.about(db, *(f"learning:{it}" for it in names))
    rest = [it for it in about if not learnings.is_folded(it)]
    if not any(it.origin for it in folded):
        return sorted([*shown, *rest], key=lambda it: it.sequence)
    return list(merge(shown, rest, key=_time))


def _time(event: Event) -> str:
    return event.time


def _what(event: Event) -> str:
    name = (
        "file recorded"
        if event.type == catalog.FILE_ADDED
        else event.type.removeprefix(catalog.PREFIX)
    )
    return str(event.data.get("effect") or name.removeprefix("learning_").replace("_", " "))


def _who(event: Event) -> str | None:
    data: dict[str, str] = event.data
    if "git_user" in data and "account" in data:
        return f"{data['git_user']} ({data['account']})"
    return data.get("git_user") or data.get("account") or data.get("author")


def _entry(event: Event, diff: str | None) -> Entry:
    data = event.data
    copied = {key: data.get(key) for key in _COPIED}
    if catalog.REVIEWED.matches(event):
        copied["reason"] = ": ".join(filter(None, (event.data["answer"], copied["reason"])))
    if event.type == catalog.LEARNING_MERGED:
        copied["learning"] = event.target[1]
    path = data.get("dest") or data.get("path")
    return Entry(event.sequence, event.time, _what(event), _who(event), path, diff, **copied)
