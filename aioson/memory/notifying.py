"""Records a notification."""

from dataclasses import dataclass

from aioson.events import names
from aioson.events.event import PROJECT
from aioson.memory.session import Session
from aioson.memory.unit import SIGNS
from aioson.text import fields


@dataclass
class Notification:
    level: str
    topic: str
    message: str
    agent: str | None


def notify(
    session: Session, level: str, topic: str, message: str, *, agent: str | None = None
) -> Notification:
    """Record a notification at the level `info`, `warn` or `block`."""
    notification = Notification(
        fields.choice("level", level, SIGNS),
        fields.name("topic", fields.text("topic", topic, session.notice)),
        fields.text("message", message, session.notice),
        fields.agent(agent) if agent else None,
    )
    with session.write() as unit:
        unit.append(names.NOTIFIED, PROJECT, vars(notification))
    return notification
