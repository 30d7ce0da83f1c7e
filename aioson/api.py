"""The Python API. Each method is the operation that the verb of the same purpose calls."""

import logging
import os
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

from aioson.init import init
from aioson.memory.adoption.adopt import adopt
from aioson.memory.audit.history import history
from aioson.memory.audit.list_items import list_items
from aioson.memory.audit.replay import replay
from aioson.memory.audit.report import report
from aioson.memory.audit.sessions import list_sessions, session_history
from aioson.memory.audit.team_server import team_session_history, team_sessions, team_verify
from aioson.memory.audit.verify import verify
from aioson.memory.context.load import load
from aioson.memory.context.notify import notify
from aioson.memory.context.read import read_target
from aioson.memory.context.recall import recall
from aioson.memory.context.search import search
from aioson.memory.core.core import Core
from aioson.memory.core.pool import Pool
from aioson.memory.doctor.doctor import doctor
from aioson.memory.files.archive import archive, restore
from aioson.memory.files.reconcile import reconcile
from aioson.memory.learnings.add import add_learning
from aioson.memory.learnings.add_file import add_learnings
from aioson.memory.learnings.close import close_feature
from aioson.memory.learnings.curate import edit_learning, merge_learnings
from aioson.memory.learnings.devlogs import process_devlogs
from aioson.memory.learnings.dispute import dispute
from aioson.memory.learnings.distill import distill
from aioson.memory.learnings.promote import promote
from aioson.memory.learnings.review import keep, review, tell_apart
from aioson.memory.learnings.show import export_learnings, list_learnings, show_learning
from aioson.memory.log.export import events, export, tail
from aioson.memory.log.import_events import import_events
from aioson.memory.log.rebuild import rebuild
from aioson.memory.team.export import team_export
from aioson.memory.team.redact import redact
from aioson.memory.team.status import team_status
from aioson.memory.team.sync import team_sync
from aioson.memory.wiring import open_project
from aioson.text.fields import Notice

_LOGGER = logging.getLogger("aioson")

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _method(
    operation: Callable[Concatenate[Core, Arguments], Result],
) -> Callable[Concatenate["Memory", Arguments], Result]:
    @wraps(operation)
    def method(self: "Memory", /, *args: Arguments.args, **options: Arguments.kwargs) -> Result:
        with self._pool.lent() as core:
            return operation(core, *args, **options)

    return method


def _stream(
    operation: Callable[Concatenate[Core, Arguments], Iterator[Result]],
) -> Callable[Concatenate["Memory", Arguments], Iterator[Result]]:
    @wraps(operation)
    def method(
        self: "Memory", /, *args: Arguments.args, **options: Arguments.kwargs
    ) -> Iterator[Result]:
        with self._pool.lent() as core:
            yield from operation(core, *args, **options)

    return method


class Memory:
    """The memory of the project at or above `path`.

    It holds no lock between calls and sees what other processes write. Threads may share it.
    Notices go to `on_notice`, by default the logger `aioson`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        on_notice: Notice = _LOGGER.warning,
    ) -> None:
        self._pool = Pool(open_project(path, on_notice))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the store. The next call opens it again."""
        self._pool.close()

    recall = _method(recall)
    load = _method(load)
    read_target = _method(read_target)
    search = _method(search)
    notify = _method(notify)

    add_learning = _method(add_learning)
    add_learnings = _method(add_learnings)
    dispute = _method(dispute)
    process_devlogs = _method(process_devlogs)
    close_feature = _method(close_feature)
    distill = _method(distill)

    review = _method(review)
    keep = _method(keep)
    tell_apart = _method(tell_apart)
    list_learnings = _method(list_learnings)
    export_learnings = _stream(export_learnings)
    show_learning = _method(show_learning)
    edit_learning = _method(edit_learning)
    merge_learnings = _method(merge_learnings)
    promote = _method(promote)
    archive = _method(archive)
    restore = _method(restore)

    list_items = _method(list_items)
    history = _method(history)
    list_sessions = _method(list_sessions)
    session_history = _method(session_history)
    doctor = _method(doctor)
    report = _method(report)
    reconcile = _method(reconcile)

    team_status = _method(team_status)
    team_sync = _method(team_sync)
    team_export = _stream(team_export)
    team_sessions = _method(team_sessions)
    team_session_history = _method(team_session_history)
    team_verify = _method(team_verify)

    events = _stream(events)
    export = _stream(export)
    tail = _method(tail)
    import_events = _method(import_events)
    verify = _method(verify)
    replay = _method(replay)
    rebuild = _method(rebuild)
    redact = _method(redact)
    adopt = _method(adopt)
    init = _method(init)
