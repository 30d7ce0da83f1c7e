"""Nothing is lost or doubled, whatever dies, and a failure names its cause."""

import json
import shutil
from contextlib import contextmanager

import pytest

from benchmarks.postgres import PASSWORD, free_port
from tests.team.clones import Clone, ServerTeam, forged
from tests.team.rows import first_line, holding, plant, titles, until, waiting_writers

HALT = """
CREATE FUNCTION halt() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  IF position('Halt here'::bytea IN NEW.state) > 0 THEN PERFORM pg_advisory_xact_lock(7); END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER halt BEFORE INSERT ON aioson_events FOR EACH ROW EXECUTE FUNCTION halt();
SELECT pg_advisory_lock(7)"""


@contextmanager
def in_mid_push(clone, database):
    """A sync that has inserted one lesson, and is held at the second."""
    clone.api.team_sync()
    for title in ("Before", "Halt here", "Later"):
        clone.add(title)
    with database.connect() as holder:
        holder.execute(HALT)
        with clone.start("team:sync") as process:
            until(lambda: waiting_writers(database))
            yield process
            holder.close()
            assert b"Traceback" not in process.communicate()[1]


@pytest.mark.parametrize("victim", ["server", "client"])
def test_a_push_survives_a_kill(victim, served, pair, server, database):
    with in_mid_push(pair[0], database) as process:
        (server if victim == "server" else process).kill()
        server.start()
    assert served.agreed("title, frequency") == [("Before", 1), ("Halt here", 1), ("Later", 1)]
    assert titles(database) == ["Before", "Halt here", "Later"]


def test_both_copies_of_a_store_go_on(served, database):
    a = served.join("A")
    a.add("Common")
    twin = served.enrol(Clone(shutil.copytree(a.root, served.root / "twin")))
    a.add("Left")
    twin.add("Right")
    assert [it.api.team_sync().pushed for it in (a, twin, a, twin)] == [2, 1, 0, 0]
    assert titles(database) == ["Common", "Left", "Right"]
    assert a.state() == twin.state()
    assert a.learnings("frequency") == [(1,)] * 3


def test_clones_send_again_after_a_restore(served, pair, server, database, monkeypatch):
    a, b = pair
    a.add("Old")
    served.settle()
    backup = server.database(copy_of=database)
    for clone, title in ((b, "Of B"), (a, "Of A")):
        clone.add(title)
        clone.api.team_sync()
    served.settle()
    place = "SELECT position FROM aioson_activity WHERE data ->> 'title' = 'Of A'"

    monkeypatch.setenv("AIOSON_TEAM_URL", backup.url())
    assert "lacks 2 of the events" in a.api.team_verify().problems[0].message
    assert a.api.team_sync().pushed == 1
    assert backup.sql(place) == database.sql(place)  # so the last row that B saw looks the same
    served.join("C")
    assert served.agreed("title") == [("Of A",), ("Of B",), ("Old",)]
    assert titles(backup) == ["Of A", "Of B", "Old"]
    assert a.api.team_verify().ok


def test_many_first_syncs_at_once(served, database):
    for number in range(6):
        served.join(f"c{number}").add(f"Lesson {number}")
    processes = [it.start("team:sync") for it in served.clones]
    assert [(it.communicate()[1], it.returncode) for it in processes] == [(b"", 0)] * 6
    assert len(served.agreed()) == len(titles(database)) == 6


def test_two_projects_share_a_database_and_nothing_else(served, pair, database, tmp_path):
    with ServerTeam(tmp_path / "other") as other:
        other.join("X").add("Theirs")
        pair[0].add("Ours")
        assert (other.agreed("title"), served.agreed("title")) == ([("Theirs",)], [("Ours",)])
        assert b"Ours" not in b"".join(other.clones[0].api.team_export())
    assert titles(database) == ["Ours", "Theirs"]


def test_a_sync_with_nothing_new_writes_nothing(served, pair):
    pair[0].add("Once")
    served.settle()
    before = [it.events() for it in pair]
    served.settle()
    assert [it.events() for it in pair] == before


def test_a_failure_names_its_cause_and_never_the_url(served, database):
    a = served.join("A")
    a.api.team_sync()
    a.add("Waits")
    database.sql(f"CREATE ROLE ungranted LOGIN PASSWORD '{PASSWORD}'")
    causes = {
        database.url(password=f"{PASSWORD}x"): "refused the user name or password",
        database.url("ungranted"): "permission denied for table aioson_events; a grant is missing",
        database._replace(name="absent").url(): "the database does not exist",
        database.url(password=f"{PASSWORD}%zz"): "the URL is malformed",
        database.url(password=f"{PASSWORD}%ff"): "the URL is malformed",
        database._replace(port=free_port()).url(): "connection refused",
    }
    shown = ""
    for url, cause in causes.items():
        done = a.run("team:sync", code=1, env={"AIOSON_TEAM_URL": url})
        assert cause in done.err
        shown += done.out + done.err
    for verb in ("team:status", "doctor"):
        out = a.run(verb, code=None).out
        assert "connection refused" in out and "1 event" in out
        shown += out
    kept = b"".join(it.read_bytes() for it in a.root.rglob("*") if it.is_file())

    assert a.api.team_sync().pushed == 1
    status = a.api.team_status()
    assert (status.waiting, status.server_failure) == (0, None)
    for secret in (PASSWORD, "postgresql://", database.name):
        assert secret.encode() not in shown.encode() + kept
        assert not holding(database, secret)


def test_bad_rows_are_named_and_block_nothing(served, pair, database):
    a, b = pair
    a.add("First", "s1")
    a.api.team_sync()
    line = first_line(database)
    unknown = forged(line, type="aioson.invented")
    bad = {
        "bytes": b"\xff\x00",
        "list": b"[1]",
        "nul": rb'{"id": "\u0000", "type": "x", "data": {"session": "s1"}}',
        "deep": b"[" * 100_000,
        "nested": line | {"data": line["data"] | {"x": json.loads("[" * 600 + "]" * 600)}},
        "altered": line | {"id": "altered"},
        "misnamed": forged(line),
        unknown["id"]: unknown,
    }
    for id, state in bad.items():
        plant(database, id, state)
    a.add("Last")
    served.settle()
    assert b.learnings("title") == [("First",), ("Last",)]
    assert b.skipped() == [f"row {it}" for it in range(2, 10)] == b.warnings()["team_files"]
    assert [it.sequence for it in b.api.team_verify().problems] == list(range(2, 10))
    done = b.run("events:export", "--team")
    assert (len(done.out.splitlines()), done.err.count("is skipped")) == (2, len(bad))
    assert "Last" in titles(database)
    assert "s1" in b.run("context:history", "--team").out
    assert len(b.api.team_session_history("s1").entries) == 1


def test_history_goes_only_after_a_yes(served, pair, database):
    a, b = pair
    a.inherit("a")
    listed = a.api.team_sync().unshared
    assert listed and titles(database) == []
    assert a.api.team_sync(yes=lambda found: False).pushed == 0
    assert a.api.team_sync(yes=True).pushed >= len(listed)
    b.api.team_sync()
    assert b.learnings() == a.learnings() != []
