"""Records a notification."""

from dataclasses import dataclass

from aioson.events import catalog
from aioson.events.event import PROJECT
from aioson.memory.core.core import Core
from aioson.text import fields
from aioson.text.vocabulary import SIGNS


@dataclass
class Notification:
    level: str
    topic: str
    message: str
    agent: str | None


def notify(
    core: Core, level: str, topic: str, message: str, *, agent: str | None = None
) -> Notification:
    """Record a notification at the level `info`, `warn` or `block`."""
    said = Notification(
        fields.choice("level", level, SIGNS),
        fields.name("topic", fields.text("topic", topic, core.notice)),
        fields.text("message", message, core.notice),
        fields.agent(agent) if agent else None,
    )
    with core.write(reads=False) as unit:
        unit.append(
            catalog.NOTIFIED,
            PROJECT,
            level=said.level,
            topic=said.topic,
            message=said.message,
            agent=said.agent,
        )
    return said
