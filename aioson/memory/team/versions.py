"""Which lines enter the log, and which version of each event is in force. For every carrier."""

from collections.abc import Callable, Collection, Iterable
from sqlite3 import Connection

from aioson.events import catalog
from aioson.events.event import PROJECT, Data, encode, next_event
from aioson.events.lines import Key
from aioson.events.redactor import removed
from aioson.memory.core.unit import Unit
from aioson.projections import team, team_cache
from aioson.projections.team import Version
from aioson.text import times


def receive(unit: Unit, lines: Iterable[tuple[Key, Data]]) -> list[str]:
    """Gives the ids. Receiving twice adds nothing, and nor does a text that we have redacted."""
    given, head, now, receipts = dict(lines), unit.head, times.now(), []
    for key, line in given.items():
        spans = team.spans_in(line["data"]) if key.digest else 0
        held = (it for it in team.versions(unit.db, key.id) if it.hash == key.hash)
        if not any(
            it.digest == key.digest or (it.redacted_here and it.spans > spans) for it in held
        ):
            event = next_event(head, str(catalog.RECEIVED), line["subject"], now, {"line": line})
            receipts.append((event, encode(event)))
            head = event.head
    unit.keep(receipts)
    return [key.id for key in given]


def winner(
    versions: list[Version],
    is_carried: Callable[[Version], bool],
    listed: Collection[str],
    redacts: Callable[[Version, Version], bool],
) -> Version | None:
    """Ours beats another event with its id, and a sound redaction beats the original. Pure."""

    def counts(version: Version) -> bool:
        if not version.digest or version.redacted_here:
            return True
        originals = (it for it in versions if it.hash == version.hash and not it.digest)
        return version.digest in listed and all(redacts(version, it) for it in originals)

    ours = {it.hash for it in versions if it.ours}
    return max(
        (it for it in versions if is_carried(it) and counts(it)),
        key=lambda it: (
            it.hash in ours,
            it.hash,
            it.spans,
            it.digest in listed,
            it.digest,
            it.ours,
        ),
        default=None,
    )


def redacts(db: Connection, version: Version, other: Version) -> bool:
    data = (team.event_at(db, it.sequence).data for it in (version, other))
    return removed(*data) is not None


def settle(unit: Unit, ids: Iterable[str], lasting: Collection[Key] = ()) -> None:
    """Record what comes into force and what leaves it. `lasting` versions need no file."""
    added: list[int] = []
    withdrawn: list[int] = []
    pinned: list[int] = []
    for id in dict.fromkeys(ids):
        versions = team.versions(unit.db, id)
        for place, it in enumerate(versions if lasting else ()):
            if not it.lasting and not it.ours and Key(*it[1:4]) in lasting:
                versions[place] = it._replace(lasting=True)
                pinned.append(it.sequence)
        chosen = _winner_of(unit.db, id, versions)
        added += [chosen.sequence] if chosen and not chosen.in_force else []
        withdrawn += [it.sequence for it in versions if it.in_force and it != chosen]
    if not (added or withdrawn or pinned):
        return
    listed = team.listed_by(unit.db, withdrawn)
    unit.append(
        catalog.TAKEN_IN,
        PROJECT,
        added=added or None,
        withdrawn=withdrawn or None,
        lasting=pinned or None,
    )
    settle(unit, listed + team.listed_by(unit.db, added))  # a redaction has come or gone


def _winner_of(db: Connection, id: str, versions: list[Version]) -> Version | None:
    present = team_cache.versions_present(db, id)
    present |= {(it.hash, it.digest) for it in versions if it.ours or it.lasting}
    hashes = {hash for hash, _ in present}
    return winner(
        versions,
        # The original's file carries its redaction too, but not the other way round.
        lambda it: it.hash in hashes if it.digest else (it.hash, "") in present,
        team.redactions_of(db, id) if any(it.digest for it in versions) else (),
        lambda version, other: redacts(db, version, other),
    )


def in_force(db: Connection, id: str) -> Version | None:
    return next((it for it in team.versions(db, id) if it.in_force), None)
