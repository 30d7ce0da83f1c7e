"""Whether a learning at the threshold becomes a rule, or needs a person. Pure."""

import re
from typing import NamedTuple

# What an agent writes under a lesson when it should have disputed it.
_OBJECTION = (
    r"(?im)(?:\b(?:this|that|the above)(?: lesson| learning| rule| advice)?(?: is|['’]s)"
    r"(?: \w+ly| just| now)? (?:wrong|incorrect|false|outdated|obsolete|not true|no longer true)"
    r"|\b(?:isso|isto|es[st]a (?:lição|regra)) (?:está|é) (?:errad|incorret|fals)[oa]"
    r"|^(?:wrong|incorrect|errado)(?=[.:,!]|$))"
)


class Standing(NamedTuple):
    type: str
    evidence: str
    is_disputed: bool
    was_archived: bool
    obstacle: str | None  # to writing its rule
    lacks_voices: bool


class Flag(NamedTuple):
    reason: str
    provisional: bool = False


def flag_for(learning: Standing) -> Flag | None:
    """None if it becomes a rule."""
    if learning.is_disputed:
        return Flag("it is disputed")
    if objection := re.search(_OBJECTION, learning.evidence):
        return Flag(f"its evidence says {objection[0]!r}")
    if learning.type not in ("process", "quality"):
        return Flag(f"a {learning.type} learning becomes a rule only if a person promotes it")
    if learning.was_archived:
        return Flag("a rule with its name or a learning with its title was archived")
    if learning.obstacle:
        return Flag(learning.obstacle)
    if learning.lacks_voices:
        return Flag("what one person's agents record on one day counts as one session", True)
    return None
