"""The fixed lists of words that users choose from."""

from typing import Literal, get_args

TargetType = Literal["rule", "brain", "learning"]
LearningType = Literal["process", "quality", "domain", "preference"]
Status = Literal["active", "for_review", "promoted", "archived", "stale"]
Surface = Literal["learnings", "rules", "all"]
Match = Literal["all", "any"]

TARGET_TYPES: tuple[str, ...] = get_args(TargetType)
LEARNING_TYPES: tuple[str, ...] = get_args(LearningType)
STATUSES: tuple[str, ...] = get_args(Status)
SURFACES: tuple[str, ...] = get_args(Surface)
MATCHES: tuple[str, ...] = get_args(Match)

KINDS = ("gotcha", "resolution")  # of the type `quality`
TAGS = (*LEARNING_TYPES, *KINDS)
SIGNS = {"info": "ℹ", "warn": "⚠", "block": "⛔"}  # of each level of notification


def notification_line(level: str, topic: str, message: str) -> str:
    return f"{SIGNS[level]} [{topic}] {message}"
