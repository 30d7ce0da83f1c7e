"""What the server holds, as its owner sees it."""

import json
import time

from aioson.events import catalog

INSERT = "INSERT INTO aioson_events (originator_id, originator_version, topic, state) VALUES (%s, 1, %s, %s)"


def titles(database):
    query = "SELECT data ->> 'title' FROM aioson_activity WHERE type = %s ORDER BY 1"
    return [title for (title,) in database.sql(query, str(catalog.LEARNING_ADDED))]


def holding(database, text):
    query = "SELECT count(*) FROM aioson_events WHERE position(%s IN state) > 0"
    return database.sql(query, text.encode())[0][0]


def first_line(database):
    state = database.sql("SELECT state FROM aioson_events ORDER BY notification_id")[0][0]
    return json.loads(state)


def plant(database, id, state):
    topic = database.sql("SELECT min(project) FROM aioson_activity")[0][0]
    state = state if isinstance(state, bytes) else json.dumps(state).encode()
    database.sql(INSERT, f"{topic}/{id}", f"{topic}/shared", state)


def until(condition):
    for _ in range(1500):
        if found := condition():
            return found
        time.sleep(0.04)
    raise AssertionError("it never happened")


def waiting_writers(database):
    return database.sql(
        "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
    )
