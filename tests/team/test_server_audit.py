"""The auditors' verbs and view, the documented grants, and the triggers."""

import json
import re
import select
import signal
from contextlib import contextmanager

import pytest

from aioson.errors import ServerError
from benchmarks.postgres import PASSWORD
from tests.support import REPOSITORY, exported
from tests.team.rows import first_line, titles


@pytest.fixture
def busy(served, pair):
    a, b = pair
    a.add("Seed the database last", "s1")
    served.settle()
    b.api.load("rule:auth", "dev", session_id="s2")
    text = b.api.recall(task="seed the database", session_id="s2").text
    served.settle()
    return text


@pytest.fixture
def granted(pair, database):
    pair[0].api.team_sync()
    for role in ("aioson_clone", "aioson_auditor"):
        database.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
    database.sql(re.search(r"```sql\n(.*?)```", (REPOSITORY / "docs/server.md").read_text(), re.S)[1])  # fmt: skip
    yield
    database.sql("DROP OWNED BY aioson_clone, aioson_auditor; DROP ROLE aioson_clone, aioson_auditor")  # fmt: skip


@contextmanager
def following(clone):
    with clone.start("events:export", "--team", "--follow", "--type=learning_added") as process:
        try:
            yield process
        finally:
            process.kill()


def next_title(process):
    line = b""
    while not line.endswith(b"\n"):
        assert select.select([process.stdout], [], [], 60)[0]
        assert (byte := process.stdout.raw.read(1)), process.stderr.read()
        line += byte
    return json.loads(line)["data"]["title"]


def test_export_filters_and_resumes(pair, busy):
    a, _ = pair
    whole = exported(a, "--team")
    assert {"aioson.learning_added", "aioson.rule_loaded"} < {it["type"] for it in whole}
    loads = exported(a, "--team", "--subject=rule:*")
    assert [it["type"] for it in loads] == ["aioson.rule_loaded"]
    assert exported(a, "--team", "--since=2999-01-01") == []
    first = whole[0]
    assert exported(a, "--team", f"--after={first['position']}:{first['hash']}") == whole[1:]
    wrong = a.run("events:export", "--team", f"--after={first['position']}:{'0' * 64}", code=1)
    assert "restored" in wrong.err


def test_a_follower_outlives_a_restart_and_ends_on_ctrl_c(pair, server):
    a, b = pair
    with following(b) as process:
        for title in ("One", "Two", "Three"):
            a.add(title)
            a.api.team_sync()
            assert next_title(process) == title
            if title == "Two":
                server.kill()
                server.start()
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (out, process.returncode) == (b"", 0)
    assert b"trying again" in err and b"Traceback" not in err


def test_a_follower_ends_when_its_reader_does(pair, busy):
    with following(pair[0]) as process:
        assert next_title(process) == "Seed the database last"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_history_and_the_view_tell_any_clones_session(pair, busy, database):
    a, _ = pair
    listed = a.json("context:history", "--team")["sessions"]
    counts = {it["session"]: (it["lessons"], it["loads"], it["deliveries"]) for it in listed}
    assert counts == {"s1": (1, 0, 0), "s2": (0, 1, 1)}
    steps = a.json("context:history", "--team", "--session=s2")["entries"]
    assert [(it["what"], it["text"]) for it in steps] == [("loaded", None), ("delivered", busy)]
    query = "SELECT agent, session FROM aioson_activity WHERE subject = 'rule:auth'"
    assert database.sql(query) == [("dev", "s2")]


def test_verify_finds_what_the_owner_changed_or_removed(pair, busy, database):
    _, b = pair
    assert b.json("events:verify", "--team")["ok"]
    database.sql("ALTER TABLE aioson_events DISABLE TRIGGER USER")
    line = first_line(database)
    line["data"]["title"] = "Seed it first"
    change = "UPDATE aioson_events SET state = %s WHERE notification_id = 1"
    database.sql(change, json.dumps(line).encode())
    database.sql("DELETE FROM aioson_events WHERE topic LIKE '%/activity'")
    changed, lacking = b.json("events:verify", "--team", code=1)["problems"]
    assert "row 1: the hash does not match" in changed["message"]
    assert "the server lacks 3 " in lacking["message"]


def test_triggers_refuse_even_the_owner(pair, busy, database):
    from psycopg.errors import RaiseException

    before = database.sql("SELECT * FROM aioson_events")
    unlisted = json.dumps(first_line(database) | {"data": {}, "datahash": "0" * 64}).encode()
    for statement, *values in (
        ["DELETE FROM aioson_events"],
        ["TRUNCATE aioson_events"],
        ["UPDATE aioson_events SET topic = 'x'"],
        ["UPDATE aioson_events SET state = 'x'"],
        ["UPDATE aioson_events SET state = %s WHERE notification_id = 1", unlisted],
    ):
        with pytest.raises(RaiseException, match="append-only"):
            database.sql(statement, *values)
    assert database.sql("SELECT * FROM aioson_events") == before


def test_the_documented_grants_suffice_and_allow_no_more(pair, database, granted, monkeypatch):
    from psycopg.errors import InsufficientPrivilege

    a, b = pair
    monkeypatch.setenv("AIOSON_TEAM_URL", database.url("aioson_clone"))
    a.add("Mind the walrus", "s1", id="mind")
    a.api.team_sync()
    a.api.redact("walrus", "leaked")
    assert titles(database) == ["Mind the [redacted]"]
    with pytest.raises(InsufficientPrivilege):  # a far position would hide all later rows
        database.sql("INSERT INTO aioson_events VALUES ('x', 1, 'x', 'x', 999)", user="aioson_clone")  # fmt: skip

    monkeypatch.setenv("AIOSON_TEAM_URL", database.url("aioson_auditor"))
    with following(b) as process:
        assert next_title(process) == "Mind the [redacted]"
    assert b"".join(b.api.team_export()).count(b"\n") == 2
    assert b.api.team_verify().ok and b.api.team_sessions().total == 1
    assert database.sql("SELECT count(*) FROM aioson_activity", user="aioson_auditor") == [(2,)]
    b.add("Not allowed")
    with pytest.raises(ServerError, match="a grant is missing"):
        b.api.team_sync()
    assert len(titles(database)) == 1
