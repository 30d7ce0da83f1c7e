import subprocess

import pytest

from aioson.memory.learnings.staleness import staleness_window
from tests.support import CONFIG, INDEX, STORE


def load(project, slug, *flags):
    project.run("context:load", f"--target={slug}", "--agent=dev", *flags)


def test_a_new_project_a_new_rule_and_a_readme_are_not_stale(project):
    project.rule("README")
    assert project.warnings() == {}
    project.close(*"abcde")
    project.rule("new")
    project.close("f")
    assert project.warnings() == {}


def test_a_rule_is_stale_after_five_closes_without_a_load(project):
    for slug in ("once", "never", "used", "tagged"):
        project.rule(slug)
    load(project, "rule:once")
    load(project, "rule:tagged", "--feature=a")
    project.close(*"abcd", "d")
    load(project, "rule:used")
    assert project.warnings() == {}
    project.close("e")
    assert project.warnings() == {"rule_staleness": ["never", "once"]}
    project.write(CONFIG, '{"staleness_window_features_min": 6}')
    assert project.warnings() == {}


def test_the_layout_the_exit_codes_and_a_hint_that_is_safe_to_paste(project, empty):
    project.rule("it's $(touch pwned)")
    project.close(*"abcde")
    before = project.events()
    lines = empty.run("doctor", str(project.root)).out.splitlines()
    assert (
        lines[0].startswith("[WARN] living-memory:rule_staleness (")
        and "[OK] living-memory:learning_orphans" in lines
    )
    pasted = subprocess.run(
        lines[1], shell=True, cwd=empty.root, capture_output=True, text=True, check=True
    )
    assert "would have archived rule:it's $(touch pwned)" in pasted.stdout
    assert list(empty.root.iterdir()) == []
    assert (project.json("doctor")["ok"], project.json("doctor", "--strict", code=1)["ok"]) == (
        True,
        False,
    )
    assert project.events() == before
    project.write(".aioson/context/project.context.md", "---\nclassification: micro\n---\n")
    assert project.warnings() == {}


def test_a_restored_rule_starts_afresh(project):
    project.rule("a")
    project.close(*"abcde")
    project.run("memory:archive", "--id=rule:a", "--reason=r")
    project.run("memory:restore", "--id=rule:a")
    assert project.warnings() == {}


def test_orphans_are_promoted_learnings_whose_rule_is_missing_or_unused(project):
    for title in ("gone", "unused", "used", "archived"):
        project.learn(title, 3)
    project.close("a")
    assert project.warnings() == {}
    (project / ".aioson/rules/gone.md").unlink()
    load(project, "rule:used")
    project.run("memory:archive", "--id=rule:archived", "--reason=r")
    project.close("b")
    assert project.warnings() == {"learning_orphans": ["gone", "unused"]}


def test_only_failed_distillations_are_lag(project):
    project.close(*"abcde", distill=False)
    project.write(CONFIG, "{oops")
    project.close(*"fghi", failing=True)
    assert project.warnings() == {"config": [CONFIG]}
    project.close("j", failing=True)
    assert project.warnings()["distillation_lag"] == list("fghij")
    (project / CONFIG).unlink()
    project.run("learning:distill")
    assert project.warnings() == {}


def test_our_own_checks(project):
    project.brain("b", n1="text")
    for target in ("brain:n1", "brain:b/n1", "rule:typo"):
        load(project, target)
    for query in ("kafka", "pears") * 3:
        project.found(query)
    project.learn("pears")
    project.rule("by-hand")
    project.write(INDEX, '{"brains": [{"id": "lost", "path": "lost.brain.json"}]}')
    assert project.warnings() == {
        "drift": ["by-hand"],
        "brain_index": ["lost", "b"],
        "unknown_loads": ["typo"],
        "missed_searches": ["kafka"],
    }


def test_json_that_cannot_be_searched_is_named(project):
    project.write(".aioson/brains/b.brain.json", '{"nodes": [],}')
    project.write(".aioson/context/l.json", '{"title": "t", "evidence": "e",}')
    assert "b.brain.json is not valid JSON" in project.run("memory:search", "x").err
    assert project.warnings() == {
        "skipped_files": [".aioson/context/l.json", ".aioson/brains/b.brain.json"]
    }


def test_a_damaged_store_is_an_error(project):
    project.write(STORE, "not a database, but long enough to be read as one" * 50)
    (failed,) = [it for it in project.json("doctor", code=1)["checks"] if not it["ok"]]
    assert (failed["id"], failed["severity"]) == ("aioson:store", "error")


@pytest.mark.parametrize(
    ("months", "window"), [((1, 2, 3, 4, 5), 5), ((1, 3, 5, 7, 9), 9), ((9, 1), 5), ((1,), 5)]
)
def test_the_staleness_window_grows_for_a_team_that_closes_seldom(months, window):
    assert staleness_window(5, [f"2026-{month:02}-01T00:00:00.000Z" for month in months]) == window
