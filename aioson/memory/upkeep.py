"""Rebuilding the projections, and recording how the tree differs from the log."""

from dataclasses import dataclass
from sqlite3 import Connection

from aioson.errors import StoreError
from aioson.events import log, names
from aioson.events.store import Store
from aioson.memory import drift, inventory, preparation
from aioson.memory.session import Session
from aioson.memory.survey import Survey, Surveyor
from aioson.projections import files, schema
from aioson.text import times
from aioson.workspace import changes, features
from aioson.workspace.project import Project


@dataclass
class Rebuilt:
    events: int


@dataclass
class Drift:
    change: str  # added, edited, moved, removed, or interrupted for a move that a crash left open
    type: str
    slug: str
    path: str


@dataclass
class Reconciled:
    changes: list[Drift]
    dry_run: bool = False


def rebuild(session: Session) -> Rebuilt:
    """Drop every projection and fold the log again, in one transaction."""
    if not (store := session.inspected()):
        return Rebuilt(0)
    try:
        return _rebuild(session, store)
    except StoreError as error:
        if error.reason != "store_damaged":
            raise
    with session.explained():
        log.count(store.db, 0, names.REDACTED)  # fails if the damage is in the log itself
        with store.writing():
            schema.forget(store.db)
        store.vacuum()
    return _rebuild(session, store)


def _rebuild(session: Session, store: Store) -> Rebuilt:
    with session.explained():
        preparation.lay_out(store, session.project, session.progress, always=True)
        return Rebuilt(log.length(store.db))


def find_drift(db: Connection, project: Project, survey: Survey | None = None) -> list[Drift]:
    """What a reconcile would record. A tree that the log has yet to meet has no drift."""
    if project.tree not in files.scans(db):
        return []
    intents = filter(None, (log.at(db, it) for it in files.open_intents(db, project.tree)))
    return [Drift("interrupted", *intent.target, intent.data["dest"]) for intent in intents] + [
        Drift(it.change, *it.file.target, it.file.path)
        for it in drift.differences(*(survey or Surveyor(db, project).everything()))
    ]


def reconcile(session: Session, *, dry_run: bool = False) -> Reconciled:
    """Record every difference between the tree and the log, and settle interrupted moves."""
    if not session.project.exists:
        return Reconciled([], dry_run)
    with session.unless_dry(dry_run) as acting, acting.moving(), acting.write() as unit:
        last_scan = files.scans(unit.db).get(session.project.tree, "")
        inventory.take_inventory(unit, always_note=last_scan[:10] != times.today())
        if not dry_run:  # a close that was killed may have left one
            changes.discard_draft(session.project.join(features.PATH))
        unit.only_routine = False  # so that a safety copy that fell behind catches up
        found = []
        for event in log.events(unit.db, unit.start):
            if "intent" in event.data:
                found.append(Drift("interrupted", *event.target, event.data.get("dest", "")))
            elif event.type in inventory.CHANGES and event.data["actor"] == "auto":
                found.append(
                    Drift(inventory.CHANGES[event.type], *event.target, event.data["path"])
                )
    return Reconciled(found, dry_run)
