"""One learning with all that it has gathered: sessions, evidence, titles and names. Pure."""

from typing import NamedTuple

from aioson.events import catalog
from aioson.events.catalog import Sighting
from aioson.events.event import Event
from aioson.projections.evolve import State, absorb
from aioson.text import evidence
from aioson.text.titles import title_key


class Paragraph(NamedTuple):
    rank: int  # of its event, in the family's order
    sequence: int
    place: int
    text: str
    current: bool = True  # replaced evidence is kept, so that it is not captured again


class Life:
    def __init__(self, state: State) -> None:
        self.state = state
        self.sightings: dict[str, tuple[Sighting, Event]] = {}
        self.paragraphs: list[Paragraph] = []
        self.known: set[str] = set()  # the text of each paragraph
        self.titles: set[str] = set()  # keys, former ones too: the lesson is still known by them
        self.aliases: set[str] = set()
        self.founders = {state.founder}
        self.events: list[Event] = []
        self.merged_into: Life | None = None
        self.files: set[str] = set()  # those that were there when a lesson named them

    @property
    def evidence(self) -> str | None:
        return evidence.joined(it.text for it in self.paragraphs if it.current)

    def gather(self, event: Event, rank: int, *, is_first: bool = False) -> None:
        self.events.append(event)
        self.state = self.state._replace(clock=max(self.state.clock, event.fields.get("clock", 0)))
        texts = evidence.paragraphs(event.fields.get("evidence")) if is_first else []
        if catalog.LEARNING_ADDED.matches(event) or catalog.LEARNING_SEEN.matches(event):
            self.files.update(event.data.get("files") or ())
            self.titles.update(map(title_key, event.data.get("titles") or ()))
            for sighting in event.data["sessions"]:
                self._see(sighting, event)
            texts = texts or evidence.unseen(event.data.get("evidence"), self.known.__contains__)
        if catalog.LEARNING_EDITED.matches(event):
            self.titles.add(title_key(self.state.title))
            if (files := event.data.get("files")) is not None:
                self.files = set(files)
            if "evidence" in event.data:
                self.paragraphs = [it._replace(current=False) for it in self.paragraphs]
                texts = evidence.paragraphs(event.data["evidence"])
        self.paragraphs += [Paragraph(rank, event.sequence, *pair) for pair in enumerate(texts)]
        self.known.update(texts)

    def _see(self, sighting: Sighting, event: Event) -> None:
        name = sighting["session"]
        held = self.sightings.get(name)
        if held and held[1].source != event.source and names_nobody(sighting, event):
            name = f"{name}@{event.source[-8:]}"
        self.sightings.setdefault(name, (sighting, event))

    def take_over(self, other: "Life", event: Event) -> None:
        shown = {it.text for it in self.paragraphs if it.current}
        self.state = absorb(self.state, other.state, event)
        for sighting in other.sightings.values():
            self._see(*sighting)
        self.events += other.events
        other.merged_into = self
        self.paragraphs += [it for it in other.paragraphs if it.text not in shown]
        self.paragraphs.sort()
        self.known |= other.known
        self.titles |= other.titles
        self.files |= other.files
        self.founders |= other.founders
        self.aliases |= {other.state.id, *other.aliases}


def names_nobody(sighting: Sighting, event: Event) -> bool:
    """A default session from before sharing began: two clones' are two, under one name."""
    name = sighting["session"]
    is_default = name.count("/") >= 2 and name.endswith(f"/{event.time[:10]}")
    return is_default and not sighting.get("source") and "adopted" not in event.data
