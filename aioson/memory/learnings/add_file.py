"""Adds the lessons of a JSONL file."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from tempfile import TemporaryFile
from typing import IO

from aioson.errors import InvalidInput
from aioson.events.event import Data
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.files.inventory import record_types
from aioson.memory.learnings import capture, lessons
from aioson.text import jsonl
from aioson.text.jsonl import lower_keys

_VOUCHED = ("sessions", "status", "promoted_to")


@dataclass
class Tally:
    """How many lessons had each outcome."""

    added: int
    reinforced: int
    unchanged: int

    @classmethod
    def of(cls, outcomes: Iterable[str]) -> "Tally":
        counts = Counter(outcomes)
        return cls(counts["added"], counts["reinforced"], counts["unchanged"])


def add_learnings(
    core: Core,
    file: IO[bytes],
    *,
    type: str = "process",
    feature: str | None = None,
    session_id: str | None = None,
    agent: str | None = None,
) -> Tally:
    """Record the lessons of a JSONL file, all or none. The options fill keys that a line lacks."""
    defaults = {"type": type, "feature": feature, "session": session_id, "agent": agent}
    notices: set[str] = set()
    shell, person = actors.session(None), actors.teammate(core.project)
    with core.explained(), TemporaryFile() as spool:
        total = 0
        for lesson in _checked(
            file, defaults, shell, person, notices
        ):  # all of it, before the lock
            pickle.dump(lesson, spool)
            total += 1
        if not total:
            return Tally(0, 0, 0)
        spool.seek(0)
        acting = cache(partial(actors.acting, core.project))
        voice = actors.voice(acting(None))
        with core.write() as unit:
            unit.notices += sorted(notices)
            record_types(unit, ("rule", "learning"))
            spooled = core.progress((pickle.load(spool) for _ in range(total)), "adding", total)
            return Tally.of(
                capture.capture_and_link(unit, it.voiced(voice), acting(it.agent))[1]
                for it in spooled
            )


def _checked(
    file: IO[bytes], defaults: Data, shell: str | None, person: str | None, notices: set[str]
) -> Iterator[lessons.Lesson]:
    for number, written in jsonl.objects(file):
        try:
            given = defaults | lower_keys(written)
            if (claimed := [key for key in _VOUCHED if given.get(key)]) and actors.is_agent():
                raise InvalidInput("hook_blocked", f"only a person may bring `{claimed[0]}`")
            if "sessions" not in given:
                given["session"] = given["session"] or shell
            yield lessons.from_fields(given, notices.add, person=person)
        except InvalidInput as error:
            raise InvalidInput(error.reason, f"line {number}: {error}; nothing was added") from None
