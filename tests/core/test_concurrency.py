import json
import sqlite3
from contextlib import closing

from tests.soak import soak
from tests.support import FEATURES, STORE


def at_once(project, commands):
    processes = [project.start(*command, "--json") for command in commands]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * len(processes), outputs
    return [json.loads(out) for out, _ in outputs]


def test_sixteen_loads_create_one_store(repository):
    at_once(repository, [("context:load", f"--target=rule:r{n}", "--agent=dev") for n in range(16)])
    assert (len(repository.events("rule_loaded")), len(repository.events("tree_scanned"))) == (
        16,
        1,
    )
    repository.assert_sound()


def test_eight_archives_of_different_rules_all_succeed(project):
    for n in range(8):
        project.rule(f"r{n}")
    replies = at_once(
        project, [("memory:archive", f"--id=rule:r{n}", "--reason=r") for n in range(8)]
    )
    assert [it["action"] for it in replies] == ["archived"] * 8
    project.assert_sound()


def test_of_eight_archives_of_one_rule_seven_are_noops(project):
    project.rule("a")
    replies = at_once(project, [("memory:archive", "--id=rule:a", "--reason=r")] * 8)
    assert sorted(it["action"] for it in replies) == ["archived"] + ["noop"] * 7
    assert len(project.events("notified")) == 1


def test_eight_closes_all_reach_the_table_and_promote_once(project):
    project.learn("Seed last", 3)
    replies = at_once(
        project, [("feature:close", f"--slug=f{n}", "--verdict=PASS") for n in range(8)]
    )
    assert project.read(FEATURES).count("| done |") == 8
    assert [id for it in replies for id in it["distillation"]["promoted"]] == ["seed-last"]


def test_eight_runs_of_devlog_process_count_each_lesson_once(project):
    for name in "ab":
        project.devlog(name, "One", "Two")
    at_once(project, [("devlog:process",)] * 8)
    assert project.sql("SELECT frequency FROM project_learnings") == [(2,), (2,)]
    assert len(project.events("devlog_processed")) == 2


def test_readers_do_not_wait_for_a_writer_and_a_load_does(project):
    project.learn("Pears")
    with closing(sqlite3.connect(project / STORE)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        writer.execute("DROP TABLE project_learnings")
        load = project.start("context:load", "--target=rule:a", "--agent=dev")
        for verb in ("events:verify", "events:replay", "events:export", "report", "doctor"):
            project.run(verb)
        assert project.found("pears") == ["pears"] and load.poll() is None
    assert load.communicate() == (b"", b"") and load.returncode == 0


def test_a_short_soak(tmp_path):
    counts = soak(tmp_path, seconds=12, seed=1)
    assert counts["killed"] and counts["succeeded"] > counts["killed"]
