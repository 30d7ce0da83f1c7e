"""The writes that must not be lost. As a program, it waits its turn for those on its input."""

import json
import os
import sys
from contextlib import closing, suppress
from typing import NamedTuple

from aioson.agents.hook.failures import record_failure
from aioson.errors import ServerError, StoreBusy
from aioson.memory.context.instructions import note_instructions
from aioson.memory.context.load import load
from aioson.memory.core.core import Core
from aioson.memory.files.catch_up import catch_up
from aioson.memory.wiring import open_project
from aioson.text.vocabulary import TARGET_TYPES
from aioson.waiting import WRITER_WAIT
from aioson.workspace.project import project_at

_MOST_FOLDED_AT_ONCE = 3000  # events


class Chore(NamedTuple):
    what: str  # load, instructions, catch_up or sync
    root: str
    subject: str = ""
    agent: str = ""
    session: str | None = None
    subagent: str | None = None


def refuse_long_rebuild(core: Core) -> None:
    """After an upgrade, that is left to a process of its own."""
    if core.is_outdated(_MOST_FOLDED_AT_ONCE):
        raise StoreBusy("store_busy", "the projections must be rebuilt first")


def do(chore: Chore, wait: float) -> None:
    what, root, subject, agent, session, subagent = chore
    with closing(open_project(project_at(root), lambda text: None)) as core:
        if wait < WRITER_WAIT:
            refuse_long_rebuild(core)
        if what == "load":
            load(core, subject, agent, session_id=session, subagent=subagent, wait=wait)
        elif what == "instructions":
            note_instructions(core, subject, agent=agent, session_id=session, wait=wait)
        elif what == "sync":
            from aioson.memory.team.exchange import exchange

            with suppress(ServerError, StoreBusy):  # status and doctor say what waits, and why
                exchange(core)
        else:
            catch_up(core, TARGET_TYPES, wait)


def do_later(chores: list[Chore]) -> None:
    """In a process that holds none of the agent's pipes, and that outlives the agent."""
    import subprocess

    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],  # -P: no module of the project's is imported
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        start_new_session=True,
    )
    assert process.stdin
    with process.stdin as pipe:
        pipe.write(json.dumps(chores).encode())


if __name__ == "__main__":
    for each in map(Chore._make, json.load(sys.stdin)):
        try:
            do(each, WRITER_WAIT)
        except Exception as error:
            record_failure(each.root, error)
