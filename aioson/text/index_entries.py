"""What leaves the index of brains when one is archived, so that a restore can put it back."""

from typing import TypedDict


class IndexEntry(TypedDict):
    position: int
    text: str


class IndexEntries(TypedDict):
    entries: list[IndexEntry]
    lead: str  # these three are the white space around the entries
    gap: str
    trail: str
