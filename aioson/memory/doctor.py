"""Doctor: what needs a person's attention. It appends nothing."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from sqlite3 import Connection

from aioson.errors import AiosonError, BrokenChain, InvalidInput, StoreError, damaged, explained
from aioson.events import log, names
from aioson.events.event import Data, chain_hash
from aioson.memory import loop_checks, safety_copy
from aioson.memory.findings import Check, check
from aioson.memory.session import Session
from aioson.memory.survey import Surveyor
from aioson.memory.upkeep import find_drift
from aioson.projections import evolution, executions, progress
from aioson.projections.search_index import Scope
from aioson.text.escaping import shell_word
from aioson.workspace import brain_index, config, hook_failures
from aioson.workspace.project import Project, find_project
from aioson.workspace.targets import File
from aioson.workspace.tree import Tree

SCOPE = "History and staleness cover this clone and its worktrees, not other clones."
MISSES = 3
_QUICK_CHECK_BYTES = 8 << 20


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    checks: list[Check]
    scope: str = SCOPE


def doctor(session: Session, *, strict: bool = False) -> Diagnosis:
    """Run every check. A warning leaves `ok` true, unless `strict`."""
    project = session.project
    settings, problem = config.Config(), []
    try:
        settings = config.load_config(project)
    except InvalidInput as error:
        problem = _failure(config.PATH, error)
    try:
        with session.read() as db:
            _check_store(db, project)
            checks = [
                *_logged_checks(db, project, settings),
                check("aioson:store", [], severity="error"),
            ]
    except (StoreError, BrokenChain) as error:
        checks = [
            check(
                "aioson:store",
                _failure("events.sqlite", error),
                "",
                "aioson events:verify",
                "error",
            )
        ]
    checks.append(
        check(
            "aioson:config",
            problem,
            "",
            f"python -m json.tool {shell_word(project.join(config.PATH))}",
        )
    )
    checks.append(_hook(project))
    if find_project(".").root != project.root:
        checks = [_pointed_at(project, it) for it in checks]
    return Diagnosis(
        all(it.ok or (it.severity == "warning" and not strict) for it in checks), checks
    )


def _pointed_at(project: Project, found: Check) -> Check:
    is_ours = found.hint and found.hint.startswith("aioson ")
    return replace(found, hint=f"{found.hint} {shell_word(project.root)}") if is_ours else found


def _failure(slug: str, error: AiosonError) -> list[Data]:
    return [{"slug": slug, "message": error.message}]


def _check_store(db: Connection, project: Project) -> None:
    """As much as can be checked at once; `events:verify` checks everything."""
    length = log.length(db)
    last, before = log.at(db, length), log.at(db, length - 1)
    if last and last.hash != chain_hash(before.hash if before else "", last):
        raise BrokenChain(length, "the hash does not match, so the log was changed")
    size = db.execute(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    ).fetchone()[0]
    if (
        size <= _QUICK_CHECK_BYTES
        and (found := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok"
    ):
        raise damaged(project.store, found)
    db.execute(
        "SELECT rowid FROM search_index WHERE search_index MATCH 'doctor' LIMIT 1"
    ).fetchone()


def _logged_checks(db: Connection, project: Project, settings: config.Config) -> Iterator[Check]:
    surveyor = Surveyor(db, project)
    survey, totals = surveyor.everything(), executions.totals(db)
    found, minimum = survey.observed, settings.staleness_window_features_min
    if config.classification(project) == "MICRO":
        yield from (
            Check(id, True, "warning", [], "skipped: a MICRO project", None)
            for id in loop_checks.IDS
        )
    else:
        yield loop_checks.rule_staleness(db, found, totals, minimum)
        yield loop_checks.learning_orphans(db, found, totals)
        yield loop_checks.distillation_lag(db)
    drift = [vars(it) for it in find_drift(db, project, survey)]
    yield check("aioson:drift", drift, "the tree differs from the log", "aioson memory:reconcile")
    skipped: list[Data] = [
        {"slug": path, "message": f"{path} {why}"} for path, why in surveyor.tree.skipped.items()
    ]
    paths = " ".join(shell_word(project.join(path)) for path in surveyor.tree.skipped)
    yield check("aioson:skipped_files", skipped, "not searchable", f"ls -l {paths}")
    yield _brain_index(project, found)
    yield _unknown_loads(db, surveyor.tree, found, totals)
    yield _missed_searches(db, project)
    yield _adoption(db, project)
    yield _safety_copy(db, project)


def _brain_index(project: Project, found: list[File]) -> Check:
    try:
        index = brain_index.load(project)
        listed = set(filter(None, index.paths())) if index else set()
        active = {
            it.target.path for it in found if it.type == "brain" and not it.archived and index
        }
        items: list[Data] = [
            {
                "slug": path.removeprefix(".aioson/brains/").removesuffix(".brain.json"),
                "message": f"{path} is {problem}",
            }
            for paths, problem in (
                (listed - active, "listed but missing"),
                (active - listed, "not listed"),
            )
            for path in sorted(paths)
        ]
    except InvalidInput as error:
        items = _failure(brain_index.PATH, error)
    return check(
        "aioson:brain_index",
        items,
        "",
        f"python -m json.tool {shell_word(project.join(brain_index.PATH))}",
    )


def _unknown_loads(
    db: Connection, tree: Tree, found: list[File], totals: loop_checks.Totals
) -> Check:
    # A target with any history existed once, so its loads were right when they were made.
    unknown = [
        it
        for it in sorted(totals.keys() - {file.target for file in found})
        if not evolution.last_row(db, *it)
    ]
    if any(type == "brain" for type, _ in unknown):
        from aioson.memory.finding import brain_nodes

        nodes = brain_nodes(tree)
        unknown = [(type, slug) for type, slug in unknown if type != "brain" or slug not in nodes]
    items: list[Data] = [
        {"slug": slug, "type": type, "loads": totals[type, slug].times} for type, slug in unknown
    ]
    subject = shell_word(":".join(unknown[0])) if unknown else ""
    return check(
        "aioson:unknown_loads",
        items,
        "loaded, but there is no such file",
        f"aioson events:log --subject={subject}",
    )


def _missed_searches(db: Connection, project: Project) -> Check:
    items: list[Data] = []
    for query, surface, misses in progress.missed_searches(db, MISSES, 20):
        from aioson.memory.searching import find

        if not any(find(db, query, Scope(project.tree, surface, False), 1)):
            items.append({"slug": query, "surface": surface, "misses": misses})
    first = shell_word(items[0]["slug"]) if items else ""
    hint = f"aioson memory:search --surface=all --include-archived --query={first}"
    return check("aioson:missed_searches", items, "searches that keep finding nothing", hint)


def _adoption(db: Connection, project: Project) -> Check:
    items: list[Data] = []
    if path := project.node_database:
        from aioson.workspace.node_database import LOGS, opened

        try:
            with explained(path), opened(path, checked=False) as node:
                last, marks = progress.adopted(db), node.marks()
                newer = {
                    table: node.resume(table, last.get(key)) < marks[key]["row"]
                    for key, table in LOGS.items()
                } | {"project_learnings": marks["learnings"] != last.get("learnings", "")}
            items = [{"slug": table} for table, is_newer in newer.items() if is_newer]
        except AiosonError as error:
            items = _failure("aios.sqlite", error)
    return check(
        "aioson:adoption",
        items,
        "the Node tool's database is ahead of the log",
        "aioson events:adopt",
    )


def _safety_copy(db: Connection, project: Project) -> Check:
    items: list[Data] = []
    path = project.safety_copy
    if path and os.path.exists(project.store):
        try:
            with explained(path):
                head, size = safety_copy.position(db, path)
                if 0 < size <= _QUICK_CHECK_BYTES:
                    safety_copy.compare(db, path, head)
            after = head.sequence
            if behind := log.length(db) - after - log.count(db, after, *names.ROUTINE):
                items = [
                    {
                        "slug": "events.jsonl",
                        "message": f"{path} lacks {behind} events; can it be written?",
                    }
                ]
        except AiosonError as error:
            items = _failure("events.jsonl", error)
    return check("aioson:safety_copy", items, "", "aioson memory:reconcile")


def _hook(project: Project) -> Check:
    failures = hook_failures.recorded(project)
    items: list[Data] = [
        {
            "slug": "hook",
            "failures": len(lines),
            "message": f"{len(lines)} failed, the last at {lines[-1]}",
        }
        for lines in failures.values()
    ]
    return check("aioson:hook", items, "", f"rm {' '.join(map(shell_word, failures))}")
