"""Folds a family: the few learnings that events link to each other. It needs no database."""

from collections.abc import Iterable
from typing import NamedTuple

from aioson.events import catalog
from aioson.events.catalog import Merge, Sighting
from aioson.events.event import Event
from aioson.projections.evolve import State, absorb, evolve, found, step
from aioson.text import evidence
from aioson.text.titles import title_key


class Paragraph(NamedTuple):
    sequence: int
    place: int
    text: str
    current: bool = True  # replaced evidence is kept, so that it is not captured again


class Life:
    """A learning with all that it has gathered."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.sightings: dict[str, tuple[Sighting, Event]] = {}
        self.paragraphs: list[Paragraph] = []
        self.known: set[str] = set()  # the text of each paragraph
        self.titles: set[str] = set()  # keys, former ones too: the lesson is still known by them
        self.aliases: set[str] = set()
        self.founders = {state.founder}
        self.files: set[str] = set()  # those that were there when a lesson named them

    @property
    def evidence(self) -> str | None:
        return evidence.joined(it.text for it in self.paragraphs if it.current)

    def gather(self, event: Event, *, is_first: bool = False) -> None:
        texts: list[str] = []
        if catalog.LEARNING_ADDED.matches(event) and is_first:
            self.titles.add(title_key(event.data["title"]))
            texts = evidence.paragraphs(event.data.get("evidence"))
        if catalog.LEARNING_ADDED.matches(event) or catalog.LEARNING_SEEN.matches(event):
            self.files.update(event.data.get("files") or ())
            self.titles.update(map(title_key, event.data.get("titles") or ()))
            for sighting in event.data["sessions"]:
                self.sightings.setdefault(sighting["session"], (sighting, event))
            texts = texts or evidence.unseen(event.data.get("evidence"), self.known.__contains__)
        if catalog.LEARNING_EDITED.matches(event):
            self.titles.add(title_key(self.state.title))
            if (files := event.data.get("files")) is not None:
                self.files = set(files)
            if "evidence" in event.data:
                self.paragraphs = [it._replace(current=False) for it in self.paragraphs]
                texts = evidence.paragraphs(event.data["evidence"])
        self.paragraphs += [Paragraph(event.sequence, *pair) for pair in enumerate(texts)]
        self.known.update(texts)

    def take_over(self, other: "Life", event: Event) -> None:
        shown = {it.text for it in self.paragraphs if it.current}
        self.state = absorb(self.state, other.state, event)
        self.sightings = other.sightings | self.sightings
        self.paragraphs += [it for it in other.paragraphs if it.text not in shown]
        self.paragraphs.sort()
        self.known |= other.known
        self.titles |= other.titles
        self.files |= other.files
        self.founders |= other.founders
        self.aliases |= {other.state.id, *other.aliases}


class Family:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.lives: dict[str, Life] = {}
        self.steps: list[tuple[str, str, Event]] = []  # the id, the row's type and its event
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        id = event.target[1]
        life = self.lives.get(id)
        before = life.state if life else None
        if catalog.LEARNING_MERGED.matches(event):
            return self._merge(event)
        if life:
            life.state = evolve(life.state, event)
        elif catalog.LEARNING_ADDED.matches(event):
            life = self.lives[id] = Life(found(id, event))
        if life:
            life.gather(event, is_first=not before)
        if what := step(before, life.state if life else None, event):
            self.steps.append((id, what, event))
        return None

    def _merge(self, event: Event[Merge]) -> None:
        old, kept = self.lives.get(event.target[1]), self.lives.get(event.data["into"])
        if old and kept and old is not kept:
            kept.take_over(self.lives.pop(old.state.id), event)
            self.steps.append((old.state.id, "merged", event))
