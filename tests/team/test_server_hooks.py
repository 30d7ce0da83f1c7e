"""Hooks sync in the background, and nothing everyday touches the driver."""

import json

import pytest

from aioson.workspace.lock import locked
from tests.team.rows import titles, until, waiting_writers

EDGES = [
    {"hook_event_name": "SessionStart"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "Go on"},
    {"hook_event_name": "Stop"},
    {"hook_event_name": "AfterAgent", "prompt": "Go on"},
    {"sessionId": "s", "stopReason": "end_turn"},
]
IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}


def finish_sync(clone):
    with locked(str(clone / ".aioson/runtime/sync.lock")):
        pass


@pytest.mark.parametrize("event", EDGES, ids=lambda it: it.get("hook_event_name", "agentStop"))
def test_a_hook_syncs_and_does_not_wait_for_the_server(event, pair, database):
    a, b = pair
    b.add("Theirs")
    b.api.team_sync()
    a.add("Ours")
    with database.connect() as holder, holder.transaction():
        holder.execute("LOCK aioson_events")
        done = a.run("hook", stdin=json.dumps({"session_id": "s", **event}), env=IMPORTS)
        assert "aioson.agents" in done.err and "psycopg" not in done.err
        until(lambda: waiting_writers(database))
    finish_sync(a)
    assert titles(database) == ["Ours", "Theirs"]
    assert a.learnings("title") == [("Ours",), ("Theirs",)]


def test_no_everyday_verb_imports_the_driver(pair):
    a, _ = pair
    for command in (
        ["learning:add", "--title=Seed last"],
        ["memory:search", "seed"],
        ["context:load", "--target=rule:auth", "--agent=dev"],
        ["context:history"],
        ["events:verify"],
        ["team:status"],
        ["doctor"],
    ):
        imported = a.run(*command, env=IMPORTS).err
        assert "aioson.memory" in imported and "psycopg" not in imported, command
    assert "psycopg" in a.run("team:sync", env=IMPORTS).err
