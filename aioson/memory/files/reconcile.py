"""Records how the tree differs from the log."""

from dataclasses import dataclass
from sqlite3 import Connection

from aioson.events import log
from aioson.memory.core.core import Core
from aioson.memory.files import drift, intents, inventory
from aioson.memory.files.drift import Drift
from aioson.memory.files.survey import Survey, Surveyor
from aioson.projections import files
from aioson.text import times
from aioson.workspace.project import Project


@dataclass
class Reconciled:
    changes: list[Drift]
    dry_run: bool = False


def find_drift(db: Connection, project: Project, survey: Survey | None = None) -> list[Drift]:
    """What a reconcile would record. A tree that the log has yet to meet has no drift."""
    if not files.knows(db, project.tree, project.tree_born):
        return []
    interrupted = [
        Drift("interrupted", *intent.target, intent.data["dest"])
        for intent in intents.still_open(db, project.tree)
    ]
    return [*interrupted, *drift.between(*(survey or Surveyor(db, project).everything()))]


def reconcile(core: Core, *, dry_run: bool = False) -> Reconciled:
    """Record every difference between the tree and the log, and settle interrupted moves."""
    if not core.project.exists:
        return Reconciled([], dry_run)
    with core.dry_run(dry_run) as core, core.moving(), core.write() as unit:
        last_scan = files.scans(unit.db).get(core.project.tree, "")
        inventory.take_inventory(unit, always_note=last_scan[:10] != times.today())
        unit.has_news = True  # so that a safety copy that fell behind catches up
        found = []
        for event in log.events(unit.db, unit.start):
            data = event.fields
            if "intent" in data:
                found.append(Drift("interrupted", *event.target, data.get("dest", "")))
            elif event.type in inventory.CHANGES and data["actor"] == "auto":
                details = (data.get(key) for key in ("digest", "source", "effect"))
                change = inventory.CHANGES[event.type]
                found.append(Drift(change, *event.target, data["path"], *details))
    return Reconciled(found, dry_run)
