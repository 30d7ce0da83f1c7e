"""Closes a feature, and runs the distillation hook."""

from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from aioson.errors import AiosonError
from aioson.events import catalog
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.files import intents, inventory
from aioson.memory.learnings import distill
from aioson.memory.learnings.distill import Distillation
from aioson.projections.features import last_verdicts
from aioson.text import fields, times
from aioson.text.secrets import mask
from aioson.text.targets import Target
from aioson.workspace import features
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
    slug = fields.public(fields.slug(slug, "feature"), "feature")
    verdict = fields.choice("verdict", verdict, list(map(str.lower, features.STATUSES))).upper()
    details = cast(catalog.Planned, actors.acting(core.project))
    details["verdict"] = verdict
    details["notes"] = fields.optional_text("notes", notes, core.notice)
    details["residual"] = fields.optional_text("residual", residual, core.notice)
    with core.explained():  # any refusal comes before a store is created
        table = features.decode(features.read(core.project.join(features.PATH)))
    slug = details["feature"] = features.spelled(table, slug)
    skipped = details["skipped"] = _reason_to_skip(core.project, slug, verdict, distill)
    _record_close(core, slug, details)
    result, error = (None, None) if skipped else _run_hook(core, slug)
    return Closed(slug, verdict, features.STATUSES[verdict], skipped, result, error)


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


def _record_close(core: Core, slug: str, details: catalog.Planned) -> None:
    with core.moving():
        with core.write() as unit:
            inventory.take_inventory(unit)
            table = features.decode(before := features.read(core.project.join(features.PATH)))
            unit.notices += _typo_notices(table, slug)
            status = features.STATUSES[details["verdict"]]
            if unit.is_shared:
                table = features.without_doubles(table, last_verdicts(unit.db))
            after = features.encode(features.with_closed(table, slug, status, times.today()))
            change = intents.Change.writing(
                catalog.FEATURE_CLOSED, Target("feature", slug), features.PATH, details, after
            )._replace(replaces=before)
            intent = intents.intend(unit, change)
        intents.carry_out(core, intent, change)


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
        classification(core.project, slug)  # if it cannot be read, the feature may be MICRO
        return distill.run(core, load_config(core.project), slug), None
    except Exception as error:  # whatever went wrong, the feature stays closed
        reason = mask(core.project.without_root(str(error) or type(error).__name__))
    try:
        with core.write() as unit:
            distill.record_failure(unit, slug, reason)
    except AiosonError as error:
        core.notice(f"distillation failed: {reason}; that could not be recorded: {error}")
    return None, reason
