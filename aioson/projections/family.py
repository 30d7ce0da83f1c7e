"""Folds a family: the few learnings that events link to each other. It needs no database.

A readable id is only a name. An event means the learning that its `founder` founded or, if it is
from before clocks, the one that its own log knew by that id.
"""

from collections.abc import Iterable
from itertools import count

from aioson.events import catalog
from aioson.events.event import Event
from aioson.projections.evolve import evolve, found, join, step
from aioson.projections.life import Life
from aioson.text.digests import sha256
from aioson.text.titles import distinct_id, is_default_id, title_key

_LONGEST_STEM = 400
_TO_STAND_ALONE = {"title", "type", "founder", "clock"}


def can_found(event: Event) -> bool:
    stands_alone = event.type == catalog.LEARNING_SEEN and event.data.keys() >= _TO_STAND_ALONE
    return stands_alone or event.type == catalog.LEARNING_ADDED


class Family:
    """The events come in the order of `order.in_order`."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.lives: dict[str, Life] = {}
        self.steps: list[tuple[str, str, Event]] = []  # the id, the row's type and its event
        self._by_founder: dict[str, Life] = {}
        self._by_old_name: dict[tuple[str, str], Life] = {}  # by source and id
        self._by_id: dict[str, Life] = {}  # every id that is taken
        self._by_title: dict[str, Life] = {}  # those whose id is their first title's
        self._waiting: dict[str, list[Event]] = {}  # by founder
        self._ranks = count()
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        id, founder = event.target[1], event.data.get("founder")
        if life := self._meant(event, founder, id):
            self._change(life, event)
        elif can_found(event):
            self._found(event)
        elif founder:
            self._waiting.setdefault(founder, []).append(event)
        elif what := step(None, None, event):
            self.steps.append((id, what, event))

    def _meant(self, event: Event, founder: str | None, id: str) -> Life | None:
        if "clock" in event.data:
            return _as_merged(self._by_founder.get(founder or ""))
        return _as_merged(self._by_old_name.get((event.source, id)))

    def _change(self, life: Life, event: Event) -> None:
        before = life.state
        life.state = evolve(before, event)
        life.gather(event, next(self._ranks))
        if what := step(before, life.state, event):
            self.steps.append((before.id, what, event))
        if event.type == catalog.LEARNING_MERGED:
            kept = self._meant(event, event.data.get("into_founder"), event.data["into"])
            if kept and kept is not life:
                kept.take_over(self.lives.pop(before.id), event)
                self._by_old_name.pop((event.source, event.target[1]), None)
                self.steps.append((before.id, "merged", event))

    def _found(self, event: Event) -> None:
        name, title = event.target[1], event.data["title"]
        state, key, is_default = found(name, event), title_key(title), is_default_id(name, title)
        keys = {key, *map(title_key, event.data.get("titles", ()))}
        life = _as_merged(self._by_id.get(name))
        if not life or keys.isdisjoint(life.titles):
            life = _as_merged(self._by_title.get(key)) if is_default else None
        if life:
            before = life.state
            life.state = join(evolve(before, event), state)
            life.gather(event, next(self._ranks))
            life.aliases.update([name] if name not in self._by_id else [])
            if life.state.status != before.status:
                self.steps.append((before.id, life.state.status, event))
        else:
            while state.id in self._by_id:
                state = state._replace(id=distinct_id(_shortened(state.id), title))
            life = self.lives[state.id] = self._by_id[state.id] = Life(state)
            life.gather(event, next(self._ranks), is_first=True)
            self.steps.append((state.id, step(None, state, event) or "created", event))
        life.titles.add(key)
        life.founders.add(state.founder)
        self._by_founder[state.founder] = life
        self._by_old_name[event.source, name] = life
        self._by_id.setdefault(name, life)
        if is_default:
            self._by_title.setdefault(key, life)
        for waiting in self._waiting.pop(state.founder, ()):
            self.apply(waiting)


def _shortened(id: str) -> str:
    """So that it is a valid id with a suffix too. The digest keeps each round's result new."""
    return id if len(id) <= _LONGEST_STEM else f"{id[:200]}-{sha256(id.encode())[:8]}"


def _as_merged(life: Life | None) -> Life | None:
    while life and life.merged_into:
        life = life.merged_into
    return life
