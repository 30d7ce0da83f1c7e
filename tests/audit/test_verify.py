import subprocess

import pytest

from tests.support import STORE, exported, jsonl, rehashed

TAMPERINGS = {
    "edited": lambda events: events[3]["data"].update(title="Forged"),
    "removed": lambda events: events.pop(3),
    "inserted": lambda events: events.insert(3, events[2]),
    "reordered": lambda events: events.insert(3, events.pop(4)),
    "passed off as redacted": lambda events: pass_off(events[3]),
}


def pass_off(event):
    from aioson.events.event import data_digest

    event["datahash"] = data_digest(event["data"])
    event["data"]["title"] = "Forged"


@pytest.fixture
def logged(project):
    project.rule("a")
    for title in ("one", "two", "three"):
        project.learn(title)
    project.run("context:load", "--target=rule:a", "--agent=dev")
    project.run("memory:archive", "--id=rule:a", "--reason=why")
    return project


def put_in_store(project, events):
    project.tamper("DELETE FROM stored_events")
    for row, event in enumerate(events, 1):
        values = (row, event["subject"], row, event["type"], jsonl([event]).strip())
        project.sql("INSERT INTO stored_events VALUES (?, ?, ?, ?, ?)", *values)


def zero_page(project, name):
    ((page,),) = project.sql("SELECT rootpage FROM sqlite_master WHERE name = ?", name)
    with open(project / STORE, "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


def test_a_sound_store_and_its_export_pass_and_drift_is_no_failure(logged, empty):
    logged.rule("new")
    events = logged.events()
    reply = logged.json("events:verify", f"--expect-head={events[2].hash}")
    assert (reply["ok"], reply["events"], reply["head"]) == (True, len(events), events[-1].hash)
    assert [(it["change"], it["slug"]) for it in reply["drift"]] == [("added", "new")]
    assert (
        empty.json("events:verify", "--from=-", stdin=logged.run("events:export").stdout)["head"]
        == events[-1].hash
    )
    assert logged.events() == events


@pytest.mark.parametrize("tampering", TAMPERINGS)
def test_tampering_is_caught_at_its_sequence(logged, tampering):
    good, events = logged.run("events:export").stdout, exported(logged)
    TAMPERINGS[tampering](events)
    assert (
        logged.json("events:verify", "--from=-", stdin=jsonl(events), code=1)["problems"][0][
            "sequence"
        ]
        == 4
    )
    put_in_store(logged, events)
    assert logged.json("events:verify", code=1)["problems"][0]["sequence"] == 4
    logged.run("events:import", "--from=-", "--replace", stdin=good)
    logged.assert_sound()


@pytest.mark.parametrize("how", ["cut", "rewritten"])
def test_only_the_old_head_catches_a_cut_or_rewritten_log(logged, how):
    events = exported(logged)
    expect = f"--expect-head={events[-1]['hash']}"
    TAMPERINGS["edited"](events)
    forged = exported(logged)[:-2] if how == "cut" else list(rehashed(events))
    put_in_store(logged, forged)
    logged.run("events:rebuild")
    for source in ([], ["--from=-"]):
        logged.run("events:verify", *source, stdin=jsonl(forged))
        assert (
            "cut or rewritten"
            in logged.refusal("events:verify", *source, expect, stdin=jsonl(forged))[1]
        )


@pytest.mark.parametrize(
    ("damage", "table"),
    [
        ("UPDATE project_learnings SET title = 'x' WHERE id = 2", "project_learnings"),
        ("DELETE FROM execution_events", "execution_events"),
        ("UPDATE evolution_log SET end_at = NULL", "evolution_log"),
        ("DROP TABLE loads", "loads"),
        ("DELETE FROM search_index WHERE rowid = 1", "search_index"),
        ("DELETE FROM search_index_data WHERE id > 10", "search_index"),
        ("UPDATE search_index_data SET block = x'ffffffffffffff'", "search_index"),
        ("DELETE FROM search_index_config", "search_index"),
        ("execution_events", "execution_events"),
        ("search_index_data", "search_index"),
    ],
)
def test_a_damaged_projection_is_named_and_a_rebuild_mends_it(logged, damage, table):
    before = logged.tables()
    logged.sql(damage) if " " in damage else zero_page(logged, damage)
    problem = logged.json("events:verify", code=1)["problems"][0]
    assert (problem["table"], problem["fix"]) == (table, "aioson events:rebuild")
    logged.run("events:rebuild")
    assert logged.tables() == before
    logged.assert_sound()


def test_damage_that_only_sqlite_sees_is_caught_and_its_fix_works(logged):
    zero_page(logged, "stored_events_by_subject")
    (problem,) = logged.json("events:verify", code=1)["problems"]
    subprocess.run(problem["fix"], shell=True, cwd=logged.root, check=True, capture_output=True)
    logged.assert_sound()


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM stored_events",
        "UPDATE stored_events SET state = NULL",
        "UPDATE stored_events SET state = replace(state, 'actor', 'x')",
    ],
)
def test_no_verb_builds_on_a_gap_or_a_mangled_event(logged, change):
    good = logged.run("events:export").stdout
    logged.tamper(f"{change} WHERE rowid = 4")
    for line in ("events:rebuild", "events:replay --as-of=today", "events:import --from=-"):
        assert "sequence 4" in logged.refusal(*line.split(), stdin=good)[1]


def test_an_empty_export_does_not_pass(empty):
    assert "no events" in empty.refusal("events:verify", "--from=-")[1]


def test_another_layout_of_the_projections_is_rebuilt_by_the_next_verb(logged):
    logged.sql("UPDATE marks SET value = '0' WHERE name = 'layout'")
    logged.sql("DELETE FROM project_learnings")
    assert logged.json("learning:list")["total"] == 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"reason":"why"', '"reason":"forged","reason":"why"'),
        ('"reason":"why"', '"re\\u0061son":"forged","reason":"why"'),
        ('"time":', '"time":"2001-01-01T00:00:00.000Z","time":'),
        ('"data":', '"data":{"actor":"forged"},"data":'),
    ],
)
def test_a_repeated_key_fails_in_an_export_and_in_the_store(logged, empty, old, new):
    export, head = logged.run("events:export").out, f"--expect-head={logged.events()[-1].hash}"
    forged = export.replace(old, new)
    assert "twice" in logged.refusal("events:verify", "--from=-", head, stdin=forged)[1]
    assert "twice" in empty.refusal("events:import", "--from=-", stdin=forged)[1]
    logged.tamper(f"UPDATE stored_events SET state = replace(state, '{old}', '{new}')")
    assert "twice" in logged.refusal("events:verify", head)[1]


def test_a_stored_line_that_the_export_would_split_fails(logged):
    logged.tamper(
        "UPDATE stored_events SET state = replace(state, ',\"data\"', char(44, 10) || '\"data\"')"
    )
    logged.refusal("events:verify")


@pytest.mark.parametrize("flags", [(), ("--type=archived",)])
def test_an_export_names_a_gap(logged, flags):
    logged.tamper("DELETE FROM stored_events WHERE rowid = 4")
    assert "sequence 4" in logged.run("events:export", *flags, code=1).err


def test_a_log_that_is_shorter_than_its_safety_copy_fails(repository):
    repository.learn("Pears", 3)
    repository.tamper(
        "DELETE FROM stored_events WHERE rowid = (SELECT max(rowid) FROM stored_events)"
    )
    repository.run("events:rebuild")
    (problem,) = repository.json("events:verify", code=1)["problems"]
    subprocess.run(problem["fix"], shell=True, cwd=repository.root, check=True, capture_output=True)
    assert repository.sql("SELECT frequency FROM project_learnings") == [(3,)]
    repository.assert_sound()


@pytest.mark.parametrize(("type", "code"), [("application/json", 0), ("text/plain", 1)])
def test_an_import_takes_the_content_type_that_cloud_events_tools_add(logged, empty, type, code):
    lines = jsonl({**it, "datacontenttype": type} for it in exported(logged))
    empty.run("events:import", "--from=-", stdin=lines, code=code)
    assert exported(empty) == ([] if code else exported(logged))
