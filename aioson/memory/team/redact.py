"""A redaction that also reaches the team's server."""

from aioson.errors import ServerError
from aioson.events.redactor import Redactor
from aioson.memory.core.core import Core
from aioson.memory.log import redact as local
from aioson.memory.team import redacted_rows, server
from aioson.memory.team.exchange import exchange
from aioson.text import fields

_LATER = (
    "The next sync redacts its rows. If no shared event or delivery of ours there holds the text,"
    " redact again then"
)


def redact(core: Core, text: str, reason: str, *, dry_run: bool = False) -> local.Redaction:
    """Remove a text from the log, its projections, our copies and the team's. People only."""
    result = local.redact(core, text, reason, dry_run=dry_run)
    if core.project.team_url and not dry_run:
        try:
            exchange(core)
            more = local.redact(core, text, reason)  # the pull may have brought it again
            result.sequences += more.sequences
            _redact_rows(core, text, fields.text("reason", reason, lambda text: None))
        except ServerError as error:
            core.notice(f"{error}. {_LATER}")
    return result


def _redact_rows(core: Core, text: str, reason: str) -> None:
    """Other clones' deliveries are in no store of ours, and those clones may be gone."""
    with server.opened(core.project) as table:
        found = redacted_rows.quoting(table, [text])
        redacted_rows.announce(core, found, Redactor(text).clean(reason))
        exchange(core)
        redacted_rows.replace(table, found)
