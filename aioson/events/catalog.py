"""What each event type holds. The JSON Schema, the docs and import's checks come from here.

A shape is a type, a list of one shape, or a dict of shapes whose optional keys end in `?`.
"""

from typing import Any, NamedTuple

from aioson.events import names

Shape = dict[str, Any]


class EventType(NamedTuple):
    subject: str
    meaning: str
    shape: Shape


_PLACE: Shape = {"worktree?": str, "branch?": str}
_ACT: Shape = {"actor": str, "account?": str, "git_user?": str, "reason?": str, "feature?": str}
_LOAD: Shape = {
    "path": str, "agent": str, "feature?": str, "session?": str, "digest?": str, **_PLACE
}  # fmt: skip
_INDEX: Shape = {"entries": [{"position": int, "text": str}], "lead": str, "gap": str, "trail": str}
_MOVE: Shape = {"source?": str, "dest?": str, "index?": _INDEX, "intent?": int, **_ACT, **_PLACE}
_FOUND: Shape = {"path": str, "effect?": str, "commit?": str, "author?": str, **_ACT, **_PLACE}
_VERSION: Shape = {
    **_FOUND, "digest": str, "size": int, "content?": str, "content_base64?": str,
    "titles?": [str], "learning?": str,
}  # fmt: skip
_SESSIONS = [{"session": str, "agent?": str, "feature?": str, "source?": str}]
_SEEN: Shape = {"sessions": _SESSIONS, "evidence?": str, **_ACT}
_MARK: Shape = {"row": int, "time": str}
_FILES = "rule:, brain:, learning:"

CATALOG = {
    names.RULE_LOADED: EventType(
        "rule:", "An agent loaded this version (`digest`) of a rule.", _LOAD
    ),
    names.BRAIN_LOADED: EventType("brain:", "An agent loaded a brain, or a node of one.", _LOAD),
    names.SEARCHED: EventType(
        "project",
        "A search ran, and returned this many results and closest matches.",
        {"query": str, "surface": str, "results": int, "closest": int, "session?": str},
    ),
    names.NOTIFIED: EventType(
        "project",
        "A person was told something.",
        {"level": str, "topic": str, "message": str, "agent?": str},
    ),
    names.CHANGE_INTENDED: EventType(
        _FILES,
        "A file is about to be moved or written. A later event names this one as its `intent`.",
        {"outcome": str, "source?": str, "dest": str, "digest": str, "details": _MOVE, **_PLACE},
    ),
    names.CHANGE_ABANDONED: EventType(
        _FILES, "The intended change did not happen.", {"intent": int, "reason": str, **_PLACE}
    ),
    names.ARCHIVED: EventType(
        _FILES, "A person archived the target. `index` is what left the brain index.", _MOVE
    ),
    names.RESTORED: EventType(_FILES, "A person restored the target.", _MOVE),
    names.FILE_ADDED: EventType(
        _FILES, "A file appeared, or we wrote it. `titles` are the lessons it states.", _VERSION
    ),
    names.FILE_EDITED: EventType(_FILES, "A file was found with other content.", _VERSION),
    names.FILE_MOVED: EventType(
        _FILES, "A file was found moved into or out of an archive.", {**_FOUND, "source": str}
    ),
    names.FILE_REMOVED: EventType(_FILES, "A file was found to be gone.", _FOUND),
    names.FILE_PRESUMED: EventType(
        "rule:, brain:", "Adopted history implies this file; its content then is unknown.", _FOUND
    ),
    names.TREE_SCANNED: EventType("project", "Every file of a tree was compared.", _PLACE),
    names.TREE_JOINED: EventType(
        "project",
        "A new tree starts from the files last seen in the tree `basis` (empty: the main one).",
        {"basis": str, **_PLACE},
    ),
    names.TREE_REMOVED: EventType("project", "A linked worktree is gone.", {"worktree": str}),
    names.STATUS_REVERTED: EventType(
        "rule:, brain:",
        "A removed worktree's change never reached the main tree.",
        {"effect": str, **_ACT},
    ),
    names.LEARNING_ADDED: EventType(
        "learning:",
        "A lesson was seen for the first time.",
        {
            "title": str,
            "titles?": [str],
            "type": str,
            "kind?": str,
            "status?": str,
            "promoted_to?": str,
            **_SEEN,
        },
    ),
    names.LEARNING_SEEN: EventType("learning:", "It gained sessions or evidence.", _SEEN),
    names.LEARNING_EDITED: EventType(
        "learning:",
        "The given fields were replaced.",
        {"title?": str, "type?": str, "evidence?": str, "status?": str, **_ACT},
    ),
    names.LEARNING_FLAGGED: EventType("learning:", "It now waits for a person's review.", _ACT),
    names.LEARNING_PROMOTED: EventType(
        "learning:",
        "It became the rule at `dest`. With no `intent`, that rule was there already.",
        {**_MOVE, "dest": str},
    ),
    names.LEARNING_MERGED: EventType(
        "learning:", "It was merged `into` another, which its id now names.", {"into": str, **_ACT}
    ),
    names.DEVLOG_PROCESSED: EventType(
        "project", "This version of a devlog or note was read.", {"path": str, "digest": str}
    ),
    names.FEATURE_CLOSED: EventType(
        "feature:",
        "A feature was closed. `skipped` says why no distillation is due.",
        {"verdict": str, "skipped?": str, "notes?": str, "residual?": str, **_ACT, **_PLACE},
    ),
    names.DISTILLED: EventType(
        "feature:",
        "A distillation finished. On demand, its subject is `feature:project`.",
        {"promoted": int, "for_review": int, "merge_candidates": int, **_ACT},
    ),
    names.DISTILLATION_FAILED: EventType("feature:", "It stopped, for this `reason`.", _ACT),
    names.HISTORY_ADOPTED: EventType(
        "project",
        "The Node tool's history was brought in: its last rows, and the learnings' state.",
        {"executions": _MARK, "evolutions": _MARK, "learnings": str},
    ),
    names.MOVE_OVERTAKEN: EventType(
        _FILES,
        "An adopted archive or restore (`was`) that a person has overruled since.",
        {"was": str, **_MOVE},
    ),
    names.REDACTED: EventType(
        "project",
        "Text was removed from these events; each `digest` is that of the new `data`.",
        {"events": [{"sequence": int, "digest": str}], **_ACT},
    ),
}


def mismatch(shape: Any, value: Any, where: str = "data") -> str | None:
    """How `value` departs from `shape`. Keys that the shape does not name are allowed."""
    expected = shape if isinstance(shape, type) else type(shape)
    actual = type(value)
    if actual is not expected:
        return f"{where} is not of type {expected.__name__}"
    if expected is list:
        return next(filter(None, (mismatch(shape[0], item, f"{where}[]") for item in value)), None)
    for key, inner in shape.items() if expected is dict else ():
        name = key.rstrip("?")
        if name not in value:
            if name == key:
                return f"{where}.{name} is missing"
        elif type(value[name]) is not inner and (
            problem := mismatch(inner, value[name], f"{where}.{name}")
        ):
            return problem
    return None
