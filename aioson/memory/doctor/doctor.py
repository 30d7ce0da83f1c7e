"""Doctor: what needs a person's attention. It appends nothing but what a pull brought."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from sqlite3 import Connection

from aioson.errors import BrokenChain, StoreError
from aioson.memory.core.core import Core
from aioson.memory.doctor import contents, loop, storage, unread
from aioson.memory.doctor.check import Check
from aioson.memory.files.catch_up import catch_up
from aioson.memory.files.survey import Surveyor
from aioson.projections import executions, team_cache
from aioson.text.escaping import shell_word
from aioson.text.vocabulary import TARGET_TYPES
from aioson.waiting import WRITER_WAIT
from aioson.workspace.config import Config, is_micro
from aioson.workspace.project import Project, find_project


@dataclass
class Diagnosis:
    ok: bool
    checks: list[Check]
    scope: str  # whose history and loads count


def doctor(core: Core, *, strict: bool = False) -> Diagnosis:
    """Run every check. A warning leaves `ok` true, unless `strict`."""
    project = core.project
    config, config_check = contents.settings(project)
    try:
        core.refresh(thorough=True)
        if project.is_shared and core.stored():  # a rule that a pull brought is no drift
            catch_up(core, TARGET_TYPES, WRITER_WAIT)
        with core.read() as db:
            storage.raise_if_damaged(db, project)
            checks = [*_checks_of_log(db, project, config), storage.store()]
    except (StoreError, BrokenChain) as error:
        checks = [storage.store(error)]
    checks += (config_check, contents.recall(project), storage.hook(project))
    if find_project().root != project.root:
        checks = [_pointed_at(project, it) for it in checks]
    is_well = all(it.ok or (it.severity == "warning" and not strict) for it in checks)
    return Diagnosis(is_well, checks, "the team" if project.is_shared else "this clone")


def _pointed_at(project: Project, found: Check) -> Check:
    is_ours = found.hint and found.hint.startswith("aioson ")
    return replace(found, hint=f"{found.hint} {shell_word(project.root)}") if is_ours else found


def _checks_of_log(db: Connection, project: Project, config: Config) -> Iterator[Check]:
    surveyor = Surveyor(db, project)
    survey, totals = surveyor.everything(), executions.totals(db)
    found = survey.observed
    if is_micro(project):
        yield from (Check(id, True, "warning", [], "skipped: MICRO", None) for id in loop.IDS)
    else:
        yield loop.rule_staleness(db, project, config.staleness_window_features_min)
        yield loop.learning_orphans(db, found, totals)
        yield loop.distillation_lag(db)
    yield loop.review(db, project)
    yield contents.drift(db, project, survey)
    yield from unread.files(db, project, surveyor.tree, found)
    yield contents.index_of_brains(project, found)
    yield contents.unknown_loads(db, surveyor.tree, found, totals)
    yield contents.anchors(db, project)
    yield contents.missed_searches(db, project)
    if project.is_shared or team_cache.is_used(db):
        from aioson.memory.doctor import team

        yield from team.checks(db, project, found)
    yield storage.adoption(db, project)
    yield storage.copy(db, project)
