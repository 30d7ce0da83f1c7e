"""A redaction that also reaches the team's server."""

from aioson.errors import ServerError
from aioson.events import catalog
from aioson.events.catalog import RedactedLine
from aioson.events.event import PROJECT, Data, data_digest, from_cloud_event
from aioson.events.redactor import Redactor
from aioson.memory.core import actors
from aioson.memory.core.core import Core
from aioson.memory.log import redact as local
from aioson.memory.team import server
from aioson.memory.team.exchange import exchange, replace_rows
from aioson.text import fields

_LISTED_IN_ONE_EVENT = 10_000


def redact(core: Core, text: str, reason: str, *, dry_run: bool = False) -> local.Redaction:
    """Remove a text from the log, its projections, our copies and the team's. People only."""
    result = local.redact(core, text, reason, dry_run=dry_run)
    if core.project.team_url and not dry_run:
        try:
            exchange(core)
            more = local.redact(core, text, reason)  # the pull may have brought it again
            result.sequences += more.sequences
            _redact_rows(core, Redactor(text), fields.text("reason", reason, lambda text: None))
        except ServerError as error:
            core.notice(f"{error}. Other clones' deliveries there may hold the text: redact again")
    return result


def _redact_rows(core: Core, redactor: Redactor, reason: str) -> None:
    """Other clones' deliveries are in no store of ours, and those clones may be gone."""
    found: list[Data] = []
    with server.opened(core.project) as table:
        rows = (it for page in table.pages(0, ("activity",)) for it in page)
        for _, line in server.sound((it for it in rows if redactor.may_be_in(it.line)), []):
            if event := redactor.redacted(from_cloud_event(line)):
                found.append(line | {"data": event.data, "datahash": event.datahash})
        listed = [RedactedLine(event=it["id"], digest=data_digest(it["data"])) for it in found]
        for start in range(0, len(listed), _LISTED_IN_ONE_EVENT):
            with core.write() as unit:
                unit.append(
                    catalog.REDACTED,
                    PROJECT,
                    **actors.acting(core.project),
                    reason=redactor.clean(reason),
                    events=[],
                    lines=listed[start : start + _LISTED_IN_ONE_EVENT],
                )
        exchange(core)
        replace_rows(table, found)
