"""Records which version of its own instructions an agent read."""

import os

from aioson.events import catalog
from aioson.events.event import PROJECT
from aioson.memory.core.core import Core
from aioson.text import fields
from aioson.waiting import WRITER_WAIT
from aioson.workspace import tree


def note_instructions(
    core: Core, path: str, *, agent: str, session_id: str | None, wait: float = WRITER_WAIT
) -> None:
    """A file outside the project is the user's own, and is not recorded."""
    relative = core.project.relative(fields.name("file", path))
    if relative and os.path.isfile(full := core.project.join(relative)):
        with core.write(wait=wait, durable=False, reads=False) as unit:
            unit.append(
                catalog.INSTRUCTIONS_READ,
                PROJECT,
                path=relative,
                digest=tree.read(full).digest,
                agent=fields.agent(agent),
                session=fields.session(session_id),
                **unit.place,
            )
