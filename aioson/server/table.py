"""One project's rows on the server, through eventsourcing's recorder.

A row is (project/event id, 1, project/channel, the event's line).
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from itertools import count
from queue import Empty, Queue
from threading import Thread
from typing import Any, NamedTuple

import psycopg
from eventsourcing.persistence import IntegrityError, Notification, StoredEvent
from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

from aioson.errors import ServerError
from aioson.events import catalog
from aioson.server.failures import explained

TABLE = "aioson_events"
MEMORY = ("shared", "redaction")  # the channels that clones pull
EVERYTHING = (*MEMORY, "activity")
PAGE = 2000

_SET_UP_LOCK = 0xA1050
_IDLE_SECONDS = 0.25
# A peer that vanishes is noticed within half a minute.
_DEFAULTS = {
    "connect_timeout": 4,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
    "fallback_application_name": "aioson",
}


class Row(NamedTuple):
    position: int
    id: str
    channel: str
    line: bytes


def channel_of(type: str) -> str:
    if type in catalog.ACTIVITY:
        return "activity"
    return "redaction" if type == catalog.REDACTED else "shared"


@contextmanager
def connected(url: str, project: str, *, may_create: bool = False) -> Iterator["Table"]:
    with explained():
        options = _options(url)
        # First without the pool, which would retry in silence and hide the cause.
        with psycopg.connect(**options, autocommit=True) as probe:
            if not _is_set_up(probe):
                if not may_create:
                    raise ServerError("server_empty", "no clone has synced with this server yet")
                _set_up(probe, options)
        with _recorder(options) as recorder:
            yield Table(recorder, project)


def _options(url: str) -> dict[str, Any]:
    try:
        return _DEFAULTS | conninfo_to_dict(url)
    except UnicodeError:
        raise psycopg.ProgrammingError from None


@contextmanager
def _recorder(options: dict[str, Any]) -> Iterator[PostgresApplicationRecorder]:
    with closing(_datastore(options)) as datastore:
        datastore.pool.open(wait=True, timeout=10)
        yield PostgresApplicationRecorder(datastore, events_table_name=TABLE)


def _datastore(options: dict[str, Any]) -> PostgresDatastore:
    datastore = PostgresDatastore(
        *("", "", "", "", ""),
        connect_timeout=1,  # the wait for a connection, in each of the recorder's ten tries
        idle_in_transaction_session_timeout=30,  # a dead client must not keep the table locked
        lock_timeout=60,
        max_overflow=2,  # for a subscription
        originator_id_type="text",
    )
    # It takes five of libpq's settings, and a URL may have any of them.
    datastore.pool.kwargs = options | {"row_factory": dict_row}
    return datastore


def _is_set_up(connection: psycopg.Connection[Any]) -> bool:
    query = "SELECT 1 FROM pg_views WHERE schemaname = 'public' AND viewname = 'aioson_activity'"
    return bool(connection.execute(query).fetchone())


def _set_up(connection: psycopg.Connection[Any], options: dict[str, Any]) -> None:
    connection.execute("SELECT pg_advisory_lock(%s)", (_SET_UP_LOCK,))
    if not _is_set_up(connection):
        with _recorder(options) as recorder:
            recorder.create_table()
        with connection.transaction():
            connection.execute(files(__package__).joinpath("schema.sql").read_bytes())


class Table:
    def __init__(self, recorder: PostgresApplicationRecorder, project: str) -> None:
        self._recorder = recorder
        self._prefix = f"{project}/"

    def query(self, statement: str, *values: object) -> list[dict[str, Any]]:
        with self._recorder.datastore.cursor() as cursor:
            cursor.execute(statement.encode(), values, binary=True)
            return cursor.fetchall() if cursor.description else []

    def topics(self, channels: Sequence[str]) -> list[str]:
        return [self._prefix + it for it in channels]

    def _row(self, position: int, name: object, topic: str, line: bytes) -> Row:
        id, channel = (str(it).removeprefix(self._prefix) for it in (name, topic))
        return Row(position, id, channel, line)

    def _select(self, clause: str, *values: object) -> list[Row]:
        columns = "notification_id, originator_id, topic, state"
        found = self.query(f"SELECT {columns} FROM public.{TABLE} WHERE {clause}", *values)
        return [self._row(*it.values()) for it in found]

    def _of(self, it: Notification) -> Row:
        return self._row(it.id, it.originator_id, it.topic, it.state)

    def last(self, channels: Sequence[str] = EVERYTHING) -> int:
        """One channel at a time, and as a range, so that only the index by topic can answer."""
        statement = (
            f"SELECT notification_id FROM public.{TABLE} WHERE topic >= %s AND topic <= %s"
            " ORDER BY topic DESC, notification_id DESC LIMIT 1"
        )
        found = (row for it in self.topics(channels) for row in self.query(statement, it, it))
        return max((it["notification_id"] for it in found), default=0)

    def arrival(self, position: int) -> str:
        """When the server got the row, in seconds. Empty if there is none."""
        seconds = "extract(epoch FROM received_at)::numeric(20, 6)::text AS at"
        found = self.query(
            f"SELECT {seconds} FROM public.{TABLE} WHERE notification_id = %s", position
        )
        return str(found[0]["at"]) if found else ""

    def count(self, after: int, upto: int, channels: Sequence[str]) -> int:
        clause = "topic = ANY(%s) AND notification_id > %s AND notification_id <= %s"
        statement = f"SELECT count(*) FROM public.{TABLE} WHERE {clause}"
        return int(self.query(statement, self.topics(channels), after, upto)[0]["count"])

    def at(self, positions: list[int]) -> list[Row]:
        clause = "notification_id = ANY(%s) AND starts_with(topic, %s) ORDER BY 1"
        return self._select(clause, positions, self._prefix) if positions else []

    def named(self, ids: list[str]) -> list[Row]:
        names = [self._prefix + it for it in ids]
        return (
            self._select("originator_id = ANY(%s) AND originator_version = 1", names) if ids else []
        )

    def holding(self, part: bytes) -> list[Row]:
        clause = "topic = ANY(%s) AND position(%s IN state) > 0 ORDER BY 1"
        return self._select(clause, self.topics(EVERYTHING), part)

    def pages(
        self, after: int, channels: Sequence[str], upto: int | None = None
    ) -> Generator[list[Row], None, None]:
        """At most to the row that is last now. Writers take turns, so none can appear before it."""
        last, topics = self.last(channels), self.topics(channels)
        last = last if upto is None else min(last, upto)
        while after < last:
            found = self._recorder.select_notifications(after + 1, PAGE, last, topics)
            if not found:
                return
            yield list(map(self._of, found))
            after = found[-1].id

    def insert(self, rows: list[Row]) -> list[Row]:
        """Adds and gives those that are not there: a copy of this store may be sending them too."""
        while rows:
            try:
                self._recorder.insert_events(
                    [
                        StoredEvent(self._prefix + it.id, 1, self._prefix + it.channel, it.line)
                        for it in rows
                    ]
                )
                break
            except IntegrityError:
                if not (there := {it.id for it in self.named([it.id for it in rows])}):
                    raise
                rows = [it for it in rows if it.id not in there]
        return rows

    def replace(self, id: str, line: bytes) -> None:
        """Does nothing until a redaction on the server lists the event, as the trigger demands."""
        self.query(
            f"UPDATE public.{TABLE} SET state = %s WHERE originator_id = %s AND EXISTS"
            f" (SELECT FROM public.{TABLE} WHERE topic = %s AND position(%s IN state) > 0)",
            *(line, self._prefix + id, self._prefix + "redaction", b'"event":"%s"' % id.encode()),
        )

    def follow(self, after: int) -> Generator[list[Row], None, None]:
        """Never ends but with an error. An empty page says that it is idle."""
        arrived: Queue[Row | Exception] = Queue(PAGE)

        def forward() -> None:
            try:
                for it in subscription:
                    arrived.put(self._of(it))
            except Exception as error:
                arrived.put(error)

        with self._recorder.subscribe(after, self.topics(EVERYTHING)) as subscription:
            Thread(target=forward, daemon=True).start()
            for idle in count():
                with suppress(Empty):
                    while not isinstance(row := arrived.get(timeout=_IDLE_SECONDS), Exception):
                        yield [row]
                    raise row
                if idle in (0, 8):  # a row may have come between its first read and its LISTEN
                    self.query(f"NOTIFY {TABLE}")
                yield []
