"""Every event type: its name, its shape and its meaning.

mypy, the check on each append and import, the JSON Schema and the docs all go by this file.
A key whose value is None is left out of the event.
"""

from collections.abc import Callable, Mapping
from typing import Any, Generic, ParamSpec, Required, Self, TypedDict, TypeGuard

from aioson.events.event import Event, Shape
from aioson.text.index_entries import IndexEntries

PREFIX = "aioson."
TYPES: dict[str, "EventType[..., Any]"] = {}

Keys = ParamSpec("Keys")


class EventType(str, Generic[Keys, Shape]):
    """An event's `type`, which knows the shape of its `data`."""

    shape: Callable[Keys, Shape]
    subjects: str
    meaning: str

    def __new__(cls, name: str, shape: Callable[Keys, Shape], subjects: str, meaning: str) -> Self:
        declared = TYPES[PREFIX + name] = super().__new__(cls, PREFIX + name)
        declared.shape, declared.subjects, declared.meaning = shape, subjects, meaning
        return declared

    def matches(self, event: Event) -> TypeGuard[Event[Shape]]:
        return event.type == self


_FILES = "rule:, brain:, learning:"


class Place(TypedDict, total=False):
    worktree: str | None
    branch: str | None


class Actor(TypedDict, total=False):
    actor: Required[str]
    account: str | None
    git_user: str | None


class Act(Actor, total=False):
    reason: str | None
    feature: str | None


# What agents are given


class Load(Place, total=False):
    path: Required[str]
    agent: Required[str]
    feature: str | None
    session: str | None
    subagent: str | None
    digest: str | None
    delivery: int | None


class Search(TypedDict, total=False):
    query: Required[str]
    surface: Required[str]
    results: Required[int]
    closest: Required[int]
    found: list[str]
    session: str | None


class Given(TypedDict, total=False):
    type: Required[str]
    id: Required[str]
    why: Required[str]
    version: Required[str]
    listed: bool | None


class Delivery(Place, total=False):
    trigger: Required[str]
    items: Required[list[Given]]
    text: Required[str]
    agent: str | None
    session: str | None
    subagent: str | None
    files: list[str] | None
    fresh: bool | None


class Instructions(Place, total=False):
    path: Required[str]
    digest: Required[str]
    agent: str | None
    session: str | None


class Notification(TypedDict, total=False):
    level: Required[str]
    topic: Required[str]
    message: Required[str]
    agent: str | None


RULE_LOADED = EventType(
    "rule_loaded",
    Load,
    "rule:",
    "An agent loaded this version (`digest`) of a rule, or got it in the event `delivery`.",
)
BRAIN_LOADED = EventType(
    "brain_loaded", Load, "brain:", "An agent loaded a brain, or a node of one."
)
SEARCHED = EventType(
    "searched",
    Search,
    "project",
    "A search ran, and returned this many results and closest matches: those in `found`.",
)
DELIVERED = EventType(
    "delivered",
    Delivery,
    "project",
    "An agent was given exactly this `text`. An item that is `listed` got only a line in the "
    "briefing. `fresh` says that the agent's context had been emptied.",
)
INSTRUCTIONS_READ = EventType(
    "instructions_read", Instructions, "project", "An agent read this version of its instructions."
)
NOTIFIED = EventType("notified", Notification, "project", "A person was told something.")

LOADED = {"rule": RULE_LOADED, "brain": BRAIN_LOADED}
# The bulk of any log. They change no target, and may be lost in a power cut.
ROUTINE = (RULE_LOADED, BRAIN_LOADED, SEARCHED, DELIVERED, INSTRUCTIONS_READ)


# Files that we change


class Details(Act, total=False):
    index: IndexEntries | None


class Move(Details, Place, total=False):
    source: str | None
    dest: str | None
    digest: str | None
    intent: int | None


class Verdict(TypedDict, total=False):
    verdict: str
    skipped: str | None
    notes: str | None
    residual: str | None


class Planned(Details, Verdict):
    """Keys for the outcome."""


class Intent(Place, total=False):
    outcome: Required[str]
    source: str | None
    dest: Required[str]
    digest: Required[str]
    details: Required[Planned]


class Abandonment(Place):
    intent: int
    reason: str


CHANGE_INTENDED = EventType(
    "change_intended",
    Intent,
    f"{_FILES}, feature:",
    "A file is about to be moved or written. A later event names this one as its `intent`.",
)
CHANGE_ABANDONED = EventType(
    "change_abandoned", Abandonment, f"{_FILES}, feature:", "The intended change did not happen."
)
ARCHIVED = EventType(
    "archived", Move, _FILES, "A person archived the target. `index` is what left the brain index."
)
RESTORED = EventType("restored", Move, _FILES, "A person restored the target.")


# Files that we find


class Effect(Act, Place, total=False):
    effect: str | None


class Found(Effect, total=False):
    path: Required[str]
    commit: str | None
    author: str | None
    committed: str | None
    learning: str | None


class Content(TypedDict, total=False):
    digest: Required[str]
    size: Required[int]
    content: str
    content_base64: str
    titles: list[str]


class Version(Found, Content):
    pass


class FoundGone(Found, total=False):
    digest: str | None


class FoundMoved(FoundGone):
    source: str


class Scan(Place, total=False):
    born: str | None


class Join(Place):
    basis: str


class Worktree(TypedDict):
    worktree: str


FILE_ADDED = EventType(
    "file_added",
    Version,
    _FILES,
    "A file appeared, or we wrote it. `titles` are the lessons it states.",
)
FILE_EDITED = EventType("file_edited", Version, _FILES, "A file was found with other content.")
FILE_MOVED = EventType(
    "file_moved", FoundMoved, _FILES, "A file was found moved into or out of an archive."
)
FILE_REMOVED = EventType("file_removed", FoundGone, _FILES, "A file was found to be gone.")
FILE_PRESUMED = EventType(
    "file_presumed",
    Found,
    "rule:, brain:",
    "Adopted history implies this file; its content then is unknown.",
)
TREE_SCANNED = EventType(
    "tree_scanned",
    Scan,
    "project",
    "Every file of a tree was compared. `born` tells worktrees of one name apart.",
)
TREE_JOINED = EventType(
    "tree_joined",
    Join,
    "project",
    "A new tree starts from the files last seen in the tree `basis` (empty: the main one).",
)
TREE_REMOVED = EventType("tree_removed", Worktree, "project", "A linked worktree is gone.")
STATUS_REVERTED = EventType(
    "status_reverted",
    Effect,
    "rule:, brain:",
    "A removed worktree's change never reached the main tree.",
)


# Learnings


class Sighting(TypedDict, total=False):
    session: Required[str]
    agent: str | None
    feature: str | None
    source: str | None
    voice: str | None  # sightings with one voice count once towards a rule; by default the session


class Sighted(Act, total=False):
    sessions: Required[list[Sighting]]
    titles: list[str] | None  # other wordings, by which the lesson is recognised from now on
    files: list[str] | None
    evidence: str | None
    kind: str | None


class Seen(Sighted, total=False):
    """With these it stands alone, and founds the learning where that is absent."""

    title: str | None
    type: str | None


class Founding(Sighted, total=False):
    title: Required[str]
    type: Required[str]
    status: str | None
    promoted_to: str | None


class Edit(Act, total=False):
    title: str | None
    type: str | None
    evidence: str | None
    status: str | None
    files: list[str] | None


class Flag(Act, total=False):
    provisional: bool | None


class Promotion(Act, Place, total=False):
    dest: Required[str]
    digest: str | None
    intent: int | None


class Merge(Act):
    into: str


class Devlog(TypedDict):
    path: str
    digest: str


LEARNING_ADDED = EventType(
    "learning_added", Founding, "learning:", "A lesson was seen for the first time."
)
LEARNING_SEEN = EventType("learning_seen", Seen, "learning:", "It gained sessions or evidence.")
LEARNING_EDITED = EventType("learning_edited", Edit, "learning:", "The given fields were replaced.")
LEARNING_FLAGGED = EventType(
    "learning_flagged",
    Flag,
    "learning:",
    "It now waits for a person's review. A `provisional` reason is weighed again at each close.",
)
LEARNING_PROMOTED = EventType(
    "learning_promoted",
    Promotion,
    "learning:",
    "It became the rule at `dest`. With no `intent`, that rule was there already.",
)
LEARNING_MERGED = EventType(
    "learning_merged", Merge, "learning:", "It was merged `into` another, which its id now names."
)
DEVLOG_PROCESSED = EventType(
    "devlog_processed", Devlog, "project", "This version of a devlog or note was read."
)


# Review


class Ref(TypedDict):
    """A learning, by its name and by the id of the event that founded it."""

    id: str
    founder: str


class Dispute(Act, total=False):
    session: str | None
    replacement: Ref | None


class Group(Act):
    members: list[Ref]


class Review(Act, total=False):
    answer: Required[str]
    disputes: list[str] | None
    sessions: int | None


DISPUTED = EventType(
    "disputed", Dispute, "rule:, learning:", "Someone holds that it is wrong, for this `reason`."
)
GROUPED = EventType(
    "grouped",
    Group,
    "project",
    "These learnings seem one lesson, and together reach the threshold.",
)
TOLD_APART = EventType("told_apart", Group, "project", "A person found no two of these the same.")
REVIEWED = EventType(
    "reviewed",
    Review,
    "rule:, learning:",
    "A person's `answer`, which settles the events in `disputes`. With `sessions`, the learning "
    "stays a note until it has more than that.",
)


# Features


class Close(Act, Place, total=False):
    verdict: Required[str]
    skipped: str | None
    notes: str | None
    residual: str | None
    intent: int | None


class Counts(Act):
    promoted: int
    for_review: int
    merge_candidates: int


FEATURE_CLOSED = EventType(
    "feature_closed",
    Close,
    "feature:",
    "A feature was closed. `skipped` says why no distillation is due.",
)
DISTILLED = EventType(
    "distilled",
    Counts,
    "feature:",
    "A distillation finished. On demand, its subject is `feature:project`.",
)
DISTILLATION_FAILED = EventType(
    "distillation_failed", Act, "feature:", "It stopped, for this `reason`."
)


# The log itself


class NodeRow(TypedDict):
    row: int
    time: str


class NodeMarks(TypedDict):
    executions: NodeRow
    evolutions: NodeRow
    learnings: str


class Overtaken(Move):
    was: str


class Redacted(TypedDict):
    sequence: int
    digest: str


class RedactedLine(TypedDict):
    event: str
    digest: str


class Redaction(Act, total=False):
    events: Required[list[Redacted]]
    lines: list[RedactedLine] | None


HISTORY_ADOPTED = EventType(
    "history_adopted",
    NodeMarks,
    "project",
    "The Node tool's history was brought in: its last rows, and the learnings' state.",
)
MOVE_OVERTAKEN = EventType(
    "move_overtaken",
    Overtaken,
    _FILES,
    "An adopted archive or restore (`was`) that a person has overruled since.",
)
REDACTED = EventType(
    "redacted",
    Redaction,
    "project",
    "Text was removed from these events; each `digest` is that of the new `data`. `lines` names "
    "them by id, for teammates.",
)


# The team


class Stamp(TypedDict, total=False):
    """Keys that any event may have. The unit of work adds them."""

    shared: bool
    clock: int
    founder: str
    into_founder: str


class AnyData(TypedDict):
    pass


class Line(TypedDict, total=False):
    source: Required[str]
    sequence: Required[str]
    id: Required[str]
    type: Required[str]
    subject: Required[str]
    time: Required[str]
    data: Required[AnyData]
    datahash: str
    hash: Required[str]
    prevhash: Required[str]


class Receipt(TypedDict):
    line: Line


class Force(TypedDict, total=False):
    added: list[int] | None
    withdrawn: list[int] | None
    lasting: list[int] | None


class Agreement(Actor):
    sequences: list[int]


class Publication(TypedDict):
    upto: int
    files: list[str]


class Use(TypedDict):
    target: str
    count: int
    last_at: str


class Usage(Actor):
    loads: list[Use]


class BadRow(TypedDict):
    position: int
    message: str


class Cursor(TypedDict):
    pushed: int
    pulled: int
    anchor: int
    anchor_at: str
    skipped: list[BadRow]


RECEIVED = EventType(
    "received",
    Receipt,
    f"{_FILES}, feature:, project",
    "A teammate's event arrived, and is here as its `line`. It counts once `taken_in` adds it.",
)
TAKEN_IN = EventType(
    "taken_in",
    Force,
    "project",
    "The events at these sequences came into force, or were withdrawn. Those that are `lasting` "
    "need no file.",
)
SHARING_AGREED = EventType(
    "sharing_agreed", Agreement, "project", "A person agreed to publish these events of ours."
)
PUBLISHED = EventType(
    "published", Publication, "project", "What was due `upto` this sequence went into team files."
)
USED = EventType(
    "used", Usage, "project", "How often this clone has loaded these targets in all, and when last."
)

SYNCED = EventType(
    "synced",
    Cursor,
    "project",
    "The team's server has our events up to the sequence `pushed`, and we have its rows up to the "
    "position `pulled`. That holds while the row at `anchor` is the one that came at "
    "`anchor_at`.",
)

ACTIVITY = frozenset[str]((RULE_LOADED, BRAIN_LOADED, DELIVERED))  # for the server, never for git
SHARED = frozenset[str](
    (
        *(LEARNING_ADDED, LEARNING_SEEN, LEARNING_EDITED, LEARNING_FLAGGED, LEARNING_PROMOTED),
        *(LEARNING_MERGED, DISPUTED, GROUPED, TOLD_APART, REVIEWED, ARCHIVED, RESTORED),
        *(DEVLOG_PROCESSED, FEATURE_CLOSED, DISTILLED, DISTILLATION_FAILED, REDACTED, USED),
    )
)
MAX_CLOCK = 1_000_000


def is_shareable(type: str, data: Mapping[str, object]) -> bool:
    """A redaction is of use to others only if it names lines."""
    return type in SHARED and (type != REDACTED or "lines" in data)
