"""Says why the server could not be used. libpq's own words may quote a piece of the password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from eventsourcing.persistence import PersistenceError

from aioson.errors import ServerError

_CAUSES = (
    ("password authentication failed", "server_denied", "it refused the user name or password"),
    ("no password supplied", "server_denied", "it wants a password, and none was given"),
    ("pg_hba.conf", "server_denied", "its pg_hba.conf admits no such connection"),
    ('role ".*" (does not exist|is not permitted)', "server_denied", "the role cannot log in"),
    ('database ".*" does not exist', "server_denied", "the database does not exist"),
    ("permission denied for database", "server_denied", "permission denied: no CONNECT grant"),
    ("too many|slots are reserved", "server_unreachable", "it has no free connection"),
    ("resolve host|translate host", "server_unreachable", "it is unreachable: unknown host"),
    ("refused|No such file", "server_unreachable", "it is unreachable: connection refused"),
    (
        "timeout|timed out|after .* sec",
        "server_unreachable",
        "it is unreachable: no answer in time",
    ),
    ("certificate|not support SSL", "server_denied", "TLS or its certificate was refused"),
    (
        "invalid (?!socket)",
        "invalid_team_url",
        "the URL is malformed; escape `@`, `/` and `%` in a password",
    ),
)


def _error(reason: str, cause: str) -> ServerError:
    return ServerError(reason, f"the team's PostgreSQL server cannot be used: {cause}")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (psycopg.Error, PersistenceError) as raised:
        error = raised if isinstance(raised, psycopg.Error) else raised.__cause__
        if isinstance(error, psycopg.Error) and error.sqlstate:  # the server's words, once inside
            said = error.diag.message_primary or error.sqlstate
            if error.sqlstate == "42501":
                raise _error("server_denied", f"{said}; a grant is missing") from None
            is_gone = error.sqlstate[:2] in ("08", "57")
            raise _error("server_unreachable" if is_gone else "server_error", said) from None
        text = "invalid URL" if isinstance(error, psycopg.ProgrammingError) else str(raised)
        known = (it[1:] for it in _CAUSES if re.search(it[0], text))
        raise _error(*next(known, ("server_unreachable", "it is unreachable"))) from None
