"""How one event changes one learning. Pure."""

from typing import NamedTuple

from aioson.events import catalog
from aioson.events.catalog import Edit
from aioson.events.event import Event

_REVIEW_STEPS: dict[str, str] = {catalog.LEARNING_FLAGGED: "for_review", catalog.REVIEWED: "kept"}


class State(NamedTuple):
    """A learning, but for what it gathers: sessions, evidence, titles and former ids."""

    id: str
    type: str
    kind: str | None
    title: str
    status: str
    status_before: str  # what a restore gives back
    feature: str | None
    promoted_to: str | None
    created_at: str
    updated_at: str
    adopted: bool
    clock: int  # the highest of its events
    changed: int  # the sequence at which its words or sessions last changed
    founder: str  # the id of its first event
    flag: str | None = None  # why it was last sent to review
    provisional: bool = False


def found(id: str, event: Event) -> State:
    data = event.fields
    return State(
        id=id,
        type=data["type"],
        kind=data.get("kind"),
        title=data["title"],
        status=data.get("status") or "active",
        status_before="promoted" if "promoted_to" in data else "active",
        feature=data.get("feature"),
        promoted_to=data.get("promoted_to"),
        created_at=event.time,
        updated_at=event.time,
        adopted="adopted" in data,
        clock=0,
        changed=event.sequence,
        founder=data.get("founder") or event.id,
    )


def evolve(learning: State, event: Event) -> State:
    """The learning after the event. Nothing but a restore ends an archive."""
    after, changed = learning._replace(updated_at=event.time), max(learning.changed, event.sequence)
    is_archived = learning.status == "archived"
    if catalog.LEARNING_SEEN.matches(event) or catalog.LEARNING_ADDED.matches(event):
        feature = learning.feature or event.data.get("feature")
        return after._replace(feature=feature, changed=changed)
    if catalog.LEARNING_EDITED.matches(event):
        return _edited(after, event)._replace(changed=changed)
    if catalog.LEARNING_FLAGGED.matches(event) and learning.status in ("active", "for_review"):
        why, provisional = event.data.get("reason"), bool(event.data.get("provisional"))
        return after._replace(status="for_review", flag=why, provisional=provisional)
    if catalog.REVIEWED.matches(event) and learning.status == "for_review":
        return after._replace(status="active")
    if catalog.LEARNING_PROMOTED.matches(event):
        status = "archived" if is_archived else "promoted"
        return after._replace(
            status=status, status_before="promoted", promoted_to=event.data["dest"]
        )
    if move_of(event) == "archived":
        before = learning.status_before if is_archived else learning.status
        return after._replace(status="archived", status_before=before)
    if move_of(event) == "restored":
        return after._replace(status=learning.status_before) if is_archived else after
    return learning


def _edited(learning: State, event: Event[Edit]) -> State:
    type = event.data.get("type") or learning.type
    return learning._replace(
        title=event.data.get("title") or learning.title,
        type=type,
        kind=learning.kind if type == learning.type else None,
        status=event.data.get("status") or learning.status,
    )


def absorb(kept: State, other: State, event: Event) -> State:
    """The learning that stays after a merge."""
    return kept._replace(
        adopted=kept.adopted or other.adopted,
        updated_at=event.time,
        changed=max(kept.changed, other.changed, event.sequence),
        clock=max(kept.clock, other.clock),
    )


def join(learning: State, twin: State) -> State:
    """Another clone founded it too, perhaps from a file that said what had become of it."""
    if twin.promoted_to and not learning.promoted_to:
        status = "archived" if learning.status == "archived" else "promoted"
        learning = learning._replace(
            status=status, status_before="promoted", promoted_to=twin.promoted_to
        )
    if twin.status == "archived" and learning.status != "archived":
        learning = learning._replace(status="archived", status_before=learning.status)
    return learning._replace(adopted=learning.adopted or twin.adopted)


def move_of(event: Event) -> str | None:
    """`archived` or `restored`, whether a person did it or it was found on the disk."""
    if catalog.FILE_ADDED.matches(event) or catalog.FILE_MOVED.matches(event):
        return event.data.get("effect")
    is_move = event.type in (catalog.ARCHIVED, catalog.RESTORED)
    return event.type.removeprefix(catalog.PREFIX) if is_move else None


def step(before: State | None, after: State | None, event: Event) -> str | None:
    """The row that the event adds to the chain in `evolution_log`, if any."""
    if event.type in (catalog.ARCHIVED, catalog.RESTORED):  # also of a file that is no learning
        return move_of(event)
    if not after:
        return None
    if not before:
        return "archived" if after.status == "archived" else "created"
    if event.type == catalog.LEARNING_PROMOTED:
        return "promoted" if after.status == "promoted" else None
    if after.status == before.status:
        return None
    return _REVIEW_STEPS.get(event.type) or move_of(event)
