"""Closes a feature, and runs the distillation hook."""

import os
from contextlib import suppress
from dataclasses import dataclass

from aioson.errors import AiosonError
from aioson.events import catalog
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.files import inventory
from aioson.memory.learnings import distill
from aioson.memory.learnings.distill import Distillation
from aioson.text import fields, times
from aioson.workspace import changes, features
from aioson.workspace.config import classification, load_config
from aioson.workspace.project import Project


@dataclass
class Closed:
    slug: str
    verdict: str
    status: str
    skipped: str | None  # why the hook did not run
    distillation: Distillation | None
    distillation_error: str | None


def close_feature(
    core: Core,
    slug: str,
    verdict: str,
    *,
    distill: bool = True,
    notes: str | None = None,
    residual: str | None = None,
) -> Closed:
    """Close a feature as PASS, FAIL or ABANDONED. A failed distillation raises nothing."""
    slug = fields.slug(slug)
    verdict = fields.choice(
        "verdict", verdict, [name.lower() for name in features.STATUSES]
    ).upper()
    notes = fields.optional_text("notes", notes, core.notice)
    residual = fields.optional_text("residual", residual, core.notice)
    with core.explained():  # any refusal comes before a store is created
        slug = features.spelled(features.decode(_read_table(core.project) or b""), slug)
    skipped = _reason_to_skip(core.project, slug, verdict, distill)
    _record_close(core, slug, verdict, skipped, notes, residual)
    result, error = (None, None) if skipped else _run_hook(core, slug)
    return Closed(slug, verdict, features.STATUSES[verdict], skipped, result, error)


def _read_table(project: Project) -> bytes | None:
    with suppress(FileNotFoundError), open(project.join(features.PATH), "rb") as file:
        return file.read()
    return None


def _reason_to_skip(project: Project, slug: str, verdict: str, distill: bool) -> str | None:
    if verdict != "PASS":
        return f"verdict {verdict}"
    if not distill:
        return "--no-distill"
    with suppress(AiosonError, OSError):  # the hook reads the config again, and fails properly
        config = load_config(project)
        if not config.enabled:
            return "enabled: false"
        if (size := classification(project, slug)) in config.skip_on_classification:
            return f"classification {size}"
    return None


def _record_close(
    core: Core,
    slug: str,
    verdict: str,
    skipped: str | None,
    notes: str | None,
    residual: str | None,
) -> None:
    """The store's lock also keeps two closes from editing the table at once."""
    path, before, is_written = core.project.join(features.PATH), None, False
    actor = actors.acting(core.project)
    try:
        with core.write() as unit:
            inventory.take_inventory(unit)
            before = _read_table(core.project)
            table = features.decode(before or b"")
            unit.notices += _typo_notices(table, slug)
            unit.append(
                catalog.FEATURE_CLOSED,
                f"feature:{slug}",
                verdict=verdict,
                skipped=skipped,
                notes=notes,
                residual=residual,
                **actor,
                feature=slug,
                **unit.place,
            )
            table = features.with_closed(table, slug, features.STATUSES[verdict], times.today())
            changes.write(path, [features.encode(table)], replace=True)
            is_written = True
    except AiosonError:
        with suppress(OSError):
            if is_written and _read_table(core.project) == features.encode(table):
                os.unlink(path) if before is None else changes.write(path, [before], replace=True)
        raise


def _typo_notices(table: str, slug: str) -> list[str]:
    known = [row.cell("slug") for row in features.features(table)]
    if slug in known:
        return []
    from difflib import get_close_matches

    return [
        f"{features.PATH} had no row for {slug!r}, so one was added; did you mean {close!r}?"
        for close in get_close_matches(slug, known, n=1, cutoff=0.75)
    ]


def _run_hook(core: Core, slug: str) -> tuple[Distillation | None, str | None]:
    try:
        return distill.run(core, load_config(core.project), slug), None
    except Exception as error:  # whatever went wrong, the feature stays closed
        reason = core.project.without_root(str(error) or type(error).__name__)
    try:
        with core.write() as unit:
            distill.record_failure(unit, slug, reason)
    except AiosonError as error:
        core.notice(f"distillation failed: {reason}; that could not be recorded: {error}")
    return None, reason
