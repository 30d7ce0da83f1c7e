"""Records what the agent read and recalls what it should know, within two seconds."""

import os
import time
from contextlib import closing, suppress
from functools import partial
from threading import Thread

from aioson import waiting
from aioson.agents.hook.chores import Chore, do, do_later, refuse_long_rebuild
from aioson.agents.hook.failures import record_failure
from aioson.agents.hook.meaning import Meaning
from aioson.agents.hook.quiet import COMPACTED, project_of
from aioson.errors import AiosonError, InvalidInput, StoreBusy
from aioson.memory.context.recall import BUDGET, recall
from aioson.memory.wiring import open_project
from aioson.text.digests import sha256
from aioson.text.targets import target_at
from aioson.workspace.config import load_config
from aioson.workspace.project import Project, home

# Seconds from the start. Commits stop early, so that what was recorded is also delivered.
_CHORES_WAIT, _RECALL_WAIT, _LAST_COMMIT, _GIVE_UP = 0.4, 1.5, 1.7, 1.9
_LEFT_TO_RECALL = 0.8  # seconds before its wait ends, the taking in of team files stops


def act(event: Meaning, started: float) -> str:
    """The text for the agent. The work has a thread, so that it can be left behind."""
    project, chores = project_of(event), _loads(event)
    if project and event.instructions and not chores:
        agent = event.agent_type or event.client.name
        chores.append(Chore("instructions", project.root, event.instructions, agent, event.session))
    texts: list[str] = []

    def left(limit: float) -> float:
        return max(0, started + limit - time.monotonic())

    def work() -> None:
        waiting.is_cancelled.set(lambda: not left(_LAST_COMMIT))
        for chore in list(chores):
            try:
                do(chore, left(_CHORES_WAIT))
            except Exception as error:
                if _is_late(error):
                    break
                record_failure(chore.root, error)
            chores.remove(chore)
        if project:
            try:
                _recall(project, event, started + _RECALL_WAIT, texts, chores)
            except Exception as error:
                if not _is_late(error):
                    record_failure(project.root, error)

    worker = Thread(target=work, daemon=True)
    worker.start()
    worker.join(left(_GIVE_UP))
    later = list(chores)
    if project and not left(_LAST_COMMIT):  # or else a long rebuild would stop every hook to come
        later.append(Chore("catch_up", project.root))
    if project and event.syncs and project.team_url:
        later.append(Chore("sync", project.root))
    if later:
        do_later(list(dict.fromkeys(later)))
    return "\n\n".join(filter(None, texts))


def _is_late(error: Exception) -> bool:
    is_cancelled = isinstance(error, AiosonError) and error.reason == "cancelled"
    return is_cancelled or isinstance(error, StoreBusy)


def _loads(event: Meaning) -> list[Chore]:
    """A load goes to the project that owns the file."""
    agent, loads = event.agent_type or event.client.name, []
    for read in filter(None, (*event.read, event.instructions)):
        for path in (read, os.path.realpath(read)):  # it may be a link to a rule
            folder, found, below = path.replace(os.sep, "/").rpartition("/.aioson/")
            if found and (target := target_at(f".aioson/{below}")):
                root = os.path.realpath(folder + "/")
                if root != home() and os.path.isdir(os.path.join(root, ".aioson")):
                    loads += [
                        Chore("load", root, str(target), agent, event.session, event.subagent)
                    ]
                break
    return list(dict.fromkeys(loads))


def _recall(
    project: Project, event: Meaning, deadline: float, texts: list[str], chores: list[Chore]
) -> None:
    """Each text goes into `texts` as soon as it is recorded, since the next one may be late."""
    with suppress(InvalidInput):  # doctor names a broken config
        if not load_config(project).recall:
            return
    # Some agents announce a compaction and take no text then, so the next event is told.
    context = sha256(repr((event.session, event.subagent)).encode())[:16]
    compacted = project.beside_store(COMPACTED + context)
    if event.is_compacting and os.path.exists(project.store):
        open(compacted, "wb").close()
    if not event.asks:
        return
    is_compacted = os.path.exists(compacted)
    budget = BUDGET if event.is_start or event.task else event.client.after_tool_budget
    with closing(open_project(project, lambda text: None)) as core:
        chores.append(catching_up := Chore("catch_up", project.root))
        refuse_long_rebuild(core)
        core.deadline = deadline - _LEFT_TO_RECALL
        core.refresh(max(0, core.deadline - time.monotonic()))
        if not core.is_behind:
            chores.remove(catching_up)
        ask = partial(
            recall,
            core,
            agent=event.role,
            client=event.client.name,
            session_id=event.session,
            subagent=event.subagent,
        )
        if event.is_start or is_compacted:
            share = budget if event.is_start else budget * 2 // 3
            fresh, wait = event.is_fresh or is_compacted, max(0, deadline - time.monotonic())
            texts.append(ask(budget=share, fresh=fresh, wait=wait).text)
            budget -= len(texts[0]) + 2
            with suppress(FileNotFoundError):
                os.unlink(compacted)
        if not event.is_start:
            about = partial(ask, task=event.task, files=event.files, error=event.error)
            wait = max(0, deadline - time.monotonic())
            texts.append(about(budget=budget, wait=wait, suggest=True).text)
