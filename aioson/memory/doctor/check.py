"""What one of doctor's checks says."""

from dataclasses import dataclass

from aioson.errors import AiosonError
from aioson.events.event import Data

_NAMED = 5


@dataclass
class Check:
    id: str
    ok: bool
    severity: str  # what a failure of this check is: warning or error
    items: list[Data]
    detail: str | None
    hint: str | None  # a command that is safe to paste into a shell


def check(
    id: str, items: list[Data], what: str = "", hint: str = "", severity: str = "warning"
) -> Check:
    if not items:
        return Check(id, True, severity, [], None, None)
    named = ", ".join(str(item.get("message", item["slug"])) for item in items[:_NAMED])
    more = f" and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return Check(
        id, False, severity, items, f"{what}: {named}{more}" if what else named + more, hint
    )


def failure(slug: str, error: AiosonError) -> list[Data]:
    return [{"slug": slug, "message": error.message}]
