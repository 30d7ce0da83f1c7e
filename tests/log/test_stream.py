"""Export, follow and import."""

import json
import select
import shutil
import signal
import sqlite3
import subprocess
from importlib.resources import files

import jsonschema
import pytest
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent

from tests.histories import play
from tests.support import AS_AGENT, STORE, exported, jsonl, rehashed

HOSTILE = "a\x1b[2J\x07\r\n\x7f\x85\x9b\u2028\u202e\t🙂'\"\\ z"


def next_line(process):
    assert select.select([process.stdout], [], [], 30)[0]
    return json.loads(process.stdout.raw.readline())


@pytest.fixture
def busy(project):
    play(project, seed=1, steps=80)
    return project


def test_every_line_is_a_cloud_event_that_fits_the_schema_and_the_chain(busy):
    busy.run("notify", "--level=info", "--topic=t", f"--message={HOSTILE}")
    schema = jsonschema.Draft202012Validator(
        json.loads(files("aioson.events").joinpath("schema.json").read_text())
    )
    events = exported(busy)
    for number, event in enumerate(events, 1):
        schema.validate(event)
        assert JSONFormat().read(CloudEvent, json.dumps(event)).get_subject() == event["subject"]
        assert event["sequence"] == f"{number:020}"
    assert list(rehashed(events)) == events
    assert not schema.is_valid({**events[-1], "data": {}})


def test_any_character_comes_back_intact_and_drives_no_terminal(project):
    project.rule("a")
    id = project.json("learning:add", f"--title={HOSTILE}")["id"]
    shown = project.run("memory:archive", "--id=rule:a", f"--reason={HOSTILE}").err
    assert [
        it["data"].get("title") or it["data"]["reason"]
        for it in exported(project, "--type=learning_added", "--type=archived")
    ] == [HOSTILE] * 2
    for line in (
        "events:export",
        "events:log",
        "memory:history --id=rule:a",
        "learning:list",
        f"learning:show --id={id}",
        "learning:list --json",
        "memory:search z",
    ):
        shown += project.run(*line.split()).out
    assert set(shown).isdisjoint("\x1b\x07\r\x7f\x85\x9b\u2028\u202e")


def test_export_import_export_gives_the_same_bytes_and_tables(busy, empty):
    export = busy.run("events:export").stdout
    assert empty.json("events:import", "--from=-", stdin=export)["added"] == export.count(b"\n")
    assert empty.json("events:import", "--from=-", stdin=export)["added"] == 0
    assert (empty.run("events:export").stdout, empty.tables(), empty.files()) == (
        export,
        busy.tables(),
        {},
    )


def test_an_export_that_went_through_other_tools_imports_the_same(busy, empty):
    mangled = "\ufeff" + "\r\n\r\n".join(
        json.dumps(dict(reversed(it.items()))) for it in exported(busy)
    )
    empty.run("events:import", "--from=-", stdin=mangled)
    assert empty.run("events:export").stdout == busy.run("events:export").stdout


def test_import_adds_the_rest_and_keeps_types_that_it_does_not_know(busy, empty):
    events = exported(busy)
    future = {
        **events[-1],
        "sequence": f"{len(events) + 1:020}",
        "type": "aioson.dreamed",
        "data": {"x": [None]},
    }
    longer = list(rehashed([*events, future]))
    empty.run("events:import", "--from=-", stdin=jsonl(events[:7]))
    assert empty.json("events:import", "--from=-", stdin=jsonl(longer))["added"] == len(longer) - 7
    assert (exported(empty), empty.tables()) == (longer, busy.tables())


def test_a_diverged_log_is_refused_until_it_is_replaced(project, empty):
    project.learn("Shared")
    empty.run("events:import", "--from=-", stdin=project.run("events:export").stdout)
    project.learn("Theirs")
    empty.learn("Ours")
    theirs, ours = project.run("events:export").stdout, empty.sql("SELECT * FROM stored_events")
    _, message = empty.refusal("events:import", "--from=-", stdin=theirs)
    assert "sequence 3 " in message and "--replace" in message
    assert (
        empty.refusal("events:import", "--from=-", "--replace", stdin=theirs, env=AS_AGENT)[0]
        == "hook_blocked"
    )
    (aside,) = empty.json("events:import", "--from=-", "--replace", stdin=theirs)["set_aside"]
    assert sqlite3.connect(aside).execute("SELECT * FROM stored_events").fetchall() == ours
    assert empty.run("events:export").stdout == theirs


def test_a_broken_export_adds_nothing(busy, empty):
    export = busy.run("events:export").stdout
    assert empty.refusal("events:import", "--from=-", stdin=export[:-20])[0] == "broken_chain"
    assert list(empty.root.iterdir()) == []


def test_filters(project, clock):
    with project.memory() as memory:
        for day, target in (("13", "rule:a"), ("14", "rule:[b]"), ("15", "brain:c")):
            clock(f"2026-05-{day} 10:30")
            memory.load(target, "dev")
    for flags, subjects in (
        (["--subject=rule:*"], "rule:a rule:[b]"),
        (["--subject=rule:[b]", "--subject=Brains:c"], "rule:[b] brain:c"),
        (["--type=aioson.brain_loaded"], "brain:c"),
        (["--since=2026-05-14", "--until=2026-05-14"], "rule:[b]"),
        (["--type=*_loaded", "--until=2026-05-14 07:29 -03:00"], "rule:a"),
        (["--after=00000000000000000003"], "brain:c"),
    ):
        assert [it["subject"] for it in exported(project, *flags)] == subjects.split()
        assert [
            it["subject"] for it in project.json("events:log", *flags)["events"]
        ] == subjects.split()


def test_a_position_that_is_not_in_this_log_is_refused(project):
    project.learn("One")
    first, last = project.events()
    assert len(exported(project, f"--after=1:{first.hash}")) == 1
    for position, cause in (
        ("3", "beyond the head"),
        (f"1:{last.hash}", "differs"),
        ("x", "SEQUENCE"),
    ):
        assert cause in project.run("events:export", f"--after={position}", code=1).err


def test_a_follower_waits_for_a_store_sees_each_event_and_ends_on_ctrl_c(project):
    with project.start("events:export", "--follow", "--type=learning_added") as follower:
        for title in ("one", "two"):
            project.learn(title)
            assert next_line(follower)["data"]["title"] == title
        follower.send_signal(signal.SIGINT)
        assert (follower.wait(30), follower.stderr.read()) == (0, b"")


def test_an_idle_follower_ends_when_its_reader_does(project):
    project.learn("one")
    with project.start("events:export", "--follow", "--type=learning_added") as follower:
        next_line(follower)
        follower.stdout.close()
        assert (follower.wait(30), follower.stderr.read()) == (0, b"")


@pytest.mark.parametrize("how", ["import", "delete"])
def test_a_follower_stops_when_the_store_is_replaced(project, empty, how):
    project.learn("one")
    empty.learn("other", 5)
    with project.start("events:export", "--follow", "--type=learning_added") as follower:
        next_line(follower)
        if how == "import":
            project.run(
                "events:import", "--from=-", "--replace", stdin=empty.run("events:export").stdout
            )
        else:
            shutil.rmtree(project / ".aioson/runtime")
        assert follower.wait(30) == 1 and b"the store was re" in follower.stderr.read()


def test_a_stalled_consumer_does_not_pin_the_wal(project):
    with project.memory() as memory:
        for _ in range(5):
            memory.load("rule", "dev", batch=[f"r{n}" for n in range(1000)])
    with project.start("events:export", "--follow") as follower:
        next_line(follower)
        project.learn("later")
        assert project.sql("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
        follower.kill()


def test_the_log_refuses_changes_and_survives_a_dump(busy, empty):
    for change in (
        "UPDATE stored_events SET topic = 'x'",
        "DELETE FROM stored_events",
        "REPLACE INTO stored_events VALUES (1, 'a', 1, 'b', 'c')",
    ):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            busy.sql(change)
    (empty / STORE).parent.mkdir(parents=True)
    dump = subprocess.check_output(["sqlite3", busy / STORE, ".dump"])
    subprocess.run(["sqlite3", empty / STORE], input=dump, check=True)
    assert empty.json("events:verify")["head"] == busy.events()[-1].hash
