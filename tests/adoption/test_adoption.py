"""The Node tool's database. Its schema here is the part that we read."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import FEATURES, STORE

NODE = ".aioson/runtime/aios.sqlite"
SCHEMA = """
CREATE TABLE project_learnings (learning_id, title, type, frequency, status, promoted_to,
    source_session, evidence, created_at, updated_at);
CREATE TABLE execution_events (id INTEGER PRIMARY KEY, agent_name, event_type, message,
    payload_json, created_at);
CREATE TABLE evolution_log (event_type, target_type, target_id, start_at, end_at, reason, actor,
    payload_json);
"""


def at(day):
    return f"2026-03-{day:02}T10:00:00.000Z"


def in_node(project, statement, *values):
    with closing(sqlite3.connect(project / NODE)) as db, db:
        db.execute(statement, values) if values else db.executescript(statement)


def learning(
    project, id, title, frequency=1, status="active", rule=None, evidence=None, source="devlog-1.md"
):
    values = (id, title, frequency, status, rule, source, evidence, "2026-03-01 09:00:00", at(2))
    in_node(
        project,
        "INSERT INTO project_learnings VALUES (?, ?, 'process', ?, ?, ?, ?, ?, ?, ?)",
        *values,
    )


def loaded(project, slug, day):
    payload = json.dumps({"target_slug": slug})
    in_node(
        project,
        "INSERT INTO execution_events VALUES (NULL, 'dev', 'rule_loaded', '', ?, ?)",
        payload,
        at(day),
    )


def evolved(project, what, target, day, copy=None):
    values = (what, *target.split(":"), at(day), at(day), json.dumps({"archived_path": copy}))
    in_node(project, "INSERT INTO evolution_log VALUES (?, ?, ?, ?, ?, 'why', 'human', ?)", *values)


@pytest.fixture
def node(project):
    (project / NODE).parent.mkdir()
    in_node(project, SCHEMA)
    learning(project, "l-1", "Seed last", 3, "promoted", ".aioson/rules/seed.md")
    learning(project, "l-2", "Counter resets", 2, evidence="password Tr0ub4dor&3")
    for slug in ("seed", "unused", "_archived/2026-03-04/log", "_archived/2026-03-04/log-2"):
        project.rule(slug, slug)
    loaded(project, "log", 3)
    in_node(
        project,
        "INSERT INTO execution_events VALUES (NULL, 'memory-archive', 'start', 'archiving', NULL, ?)",
        at(4),
    )
    for name in ("log", "log-2"):
        evolved(project, "archived", "rule:log", 4, f".aioson/rules/_archived/2026-03-04/{name}.md")
    evolved(project, "auto_distillation", "feature:a", 5)
    rows = "".join(
        f"| {slug} | done | — | 2026-03-0{day} |\n" for day, slug in enumerate("abcde", 5)
    )
    project.write(FEATURES, "| slug | status | started | completed |\n|-|-|-|-|\n" + rows)
    project.devlog("1", "Seed last", "Counter resets", header="processed_at: then")
    return project


def test_the_first_search_brings_the_history_in_with_its_times(node):
    before = (node / NODE).read_bytes()
    done = node.run("memory:search", "counter")
    assert "adopted" in done.err and "[1] l-2" in done.out
    assert node.sql(
        "SELECT learning_id, status, frequency, promoted_to, created_at FROM project_learnings"
    ) == [
        ("l-1", "promoted", 3, ".aioson/rules/seed.md", "2026-03-01T09:00:00.000Z"),
        ("l-2", "active", 2, None, "2026-03-01T09:00:00.000Z"),
    ]
    assert node.sql("SELECT event_type, created_at FROM execution_events") == [
        ("rule_loaded", at(3)),
        ("notify_warn", at(4)),
    ]
    assert node.chain("rule:log") == ["created", "archived", "created", "archived"]
    assert node.warnings() == {"rule_staleness": ["seed", "unused"], "learning_orphans": ["l-1"]}
    assert node.json("devlog:process")["reinforced"] == []
    node.run("memory:restore", "--id=rule:log")
    assert node.read(".aioson/rules/log.md").endswith("log-2")
    node.assert_sound()
    assert (node / NODE).read_bytes() == before


def test_inspecting_and_dry_runs_adopt_nothing(node):
    for verb in ("memory:list", "events:export", "events:verify", "doctor"):
        assert "events:adopt" in node.run(verb).err
    dry = node.json("events:adopt", "--dry-run")["adopted"]
    assert not (node / STORE).exists()
    assert dry == node.json("events:adopt")["adopted"]
    assert (dry["learnings"], dry["archives"], dry["features"]) == (2, 2, 5)


def test_later_runs_add_only_what_is_new(node):
    node.run("events:adopt")
    before = node.events()
    node.run("events:adopt")
    assert node.events() == before
    loaded(node, "unused", 20)
    in_node(
        node,
        "UPDATE project_learnings SET frequency = 4, status = 'stale', title = 'Retitled', updated_at = ? WHERE learning_id = 'l-2'",
        at(20),
    )
    assert node.warnings()["adoption"] == ["execution_events", "project_learnings"]
    assert node.json("events:adopt")["adopted"]["loads"] == 1
    assert node.sql(
        "SELECT frequency, status, title FROM project_learnings WHERE learning_id = 'l-2'"
    ) == [(4, "stale", "Retitled")]
    assert "adoption" not in node.warnings()
    node.assert_sound()


def test_a_database_that_was_made_anew_is_adopted_from_its_start(node):
    node.run("events:adopt")
    in_node(node, "DELETE FROM execution_events")
    loaded(node, "unused", 20)
    assert node.json("events:adopt")["adopted"]["loads"] == 1


def test_a_devlog_that_both_tools_read_counts_once(node):
    node.devlog("2", "Counter resets", "Brand new")
    node.run("devlog:process")
    in_node(node, "UPDATE project_learnings SET frequency = 3 WHERE learning_id = 'l-2'")
    learning(node, "l-3", "Brand new", source="devlog-2.md")
    node.run("events:adopt")
    assert node.sql("SELECT learning_id, frequency FROM project_learnings") == [
        ("l-1", 3),
        ("l-2", 3),
        ("brand-new", 1),
    ]


def test_a_later_run_undoes_no_restore_and_no_redaction(node):
    node.run("events:adopt")
    node.run("memory:archive", "--id=learning:l-2", "--reason=r")
    node.run("memory:restore", "--id=learning:l-2")
    node.run("events:redact", "--reason=r", stdin="Tr0ub4dor&3")
    evolved(node, "archived", "learning:l-2", 20)
    in_node(
        node,
        "UPDATE project_learnings SET status = 'archived', updated_at = ? WHERE learning_id = 'l-2'",
        at(20),
    )
    node.run("events:adopt")
    assert node.sql("SELECT status, evidence FROM project_learnings WHERE learning_id = 'l-2'") == [
        ("active", "password [redacted]")
    ]


def test_an_older_schema_gives_what_it_has(project):
    (project / NODE).parent.mkdir()
    in_node(
        project,
        "CREATE TABLE project_learnings (learning_id, title); INSERT INTO project_learnings VALUES ('old', 'Pears')",
    )
    assert project.found("pears") == ["old"]


def test_a_damaged_database_stops_no_verb_but_adopt(project):
    project.write(NODE, "junk" * 500)
    assert "cannot be read" in project.run("learning:add", "--title=x").err
    assert project.refusal("events:adopt")[0] == "node_database_unreadable"
