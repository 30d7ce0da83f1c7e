"""Whatever lies in our folders and is not read as its author meant is named, with the remedy."""

import json

import pytest

from tests.support import CONFIG, FEATURES

CONFLICT = "<<<<<<< HEAD\nUse cents.\n=======\nUse floats.\n>>>>>>> side\n"
MICRO = "---\nclassification: MICRO\n---\nA ação.\n"
DEEP = '{"title": "t", "evidence": ' + "[" * 300 + "]" * 300 + "}"


@pytest.mark.parametrize(
    ("path", "content", "remedy"),
    [
        (".aioson/rules/api.mdc", "cents", "end in .md"),
        (".aioson/rules/team/API.MD", "cents", "end in .md"),
        (".aioson/rules/wide.md", "cents".encode("utf-16"), "as UTF-8"),
        (".aioson/rules/bare.md", "cents".encode("utf-16-le"), "as UTF-8"),
        (".aioson/rules/latin.md", "cents é".encode("cp1252"), "as UTF-8"),
        (".aioson/rules/both.md", CONFLICT, "line 1; resolve"),
        (".aioson/rules/both.md", f"```\nx\n{CONFLICT}```\n".replace("\n", "\r\n"), "line 3; resolve"),
        (".aioson/brains/cart.json", "{}", "end in .brain.json"),
        (".aioson/brains/cart.brain.json", CONFLICT, "resolve"),
        (".aioson/context/project.context.md", MICRO.encode("utf-16"), "as UTF-8"),
        (".aioson/context/prd-cart.md", MICRO.encode("cp1252"), "as UTF-8"),
        (".aioson/context/deep.json", DEEP, "too deep"),
        (".aioson/context/wide.json", '{"title": "cents", "evidence": "e"}'.encode("utf-16"), "as UTF-8"),
        (FEATURES, CONFLICT, "resolve"),
        ("aioson-logs/2027-01-04.md", "## Learnings\n- cents\n", "devlog-"),
        ("aioson-logs/old/devlog-1.md", "## Learnings\n- cents\n", "devlog-"),
        ("aioson-logs/devlog-1.md", f"## Learnings\n{CONFLICT}", "resolve"),
        ("aioson-logs/devlog-1.md", "**Learnings**\n- cents\n", "## Learnings"),
    ],
)  # fmt: skip
def test_it_is_named_never_served_and_stops_no_write(project, path, content, remedy):
    project.write(path, content)
    project.learn("Other")
    assert project.found("cents", surface="all") == []
    (check,) = [it for it in project.json("doctor")["checks"] if not it["ok"]]
    assert [(it["slug"], remedy in it["message"]) for it in check["items"]] == [(path, True)]


def test_what_is_plainly_something_else_is_left_in_peace(project):
    project.rule("merging", f"Never commit this:\n```diff\n{CONFLICT}```\nTitle\n=======\n")
    for path in (
        ".aioson/rules/diagram.png",
        ".aioson/brains/scripts/query.js",
        "aioson-logs/README.md",
    ):
        project.write(path, "x")
    for name, type in (("order", "object"), ("ticket", "epic")):
        project.write(f".aioson/context/{name}.json", json.dumps({"title": "Order", "type": type}))
    assert project.found("commit", surface="rules") == ["merging"]
    assert (project.json("learning:list")["total"], project.warnings()) == (0, {})


def test_a_close_is_refused_while_the_table_has_a_conflict(project):
    project.write(FEATURES, CONFLICT)
    assert "conflict" in project.refusal("feature:close", "--slug=f", "--verdict=PASS")[1]
    assert (project.read(FEATURES), project.events()) == (CONFLICT, [])


@pytest.mark.parametrize(("encoding", "is_failure"), [("utf-16", True), ("cp1252", False)])
def test_a_micro_project_is_not_distilled_whatever_its_encoding(project, encoding, is_failure):
    project.write(".aioson/context/project.context.md", MICRO.encode(encoding))
    id = project.learn("Seed last", 3)
    project.close("f", failing=is_failure)
    assert project.status(id) == "active"


def test_a_misspelt_setting_is_named(project):
    project.write(CONFIG, '{"auto_promote_treshold": 2, "staleness_window_formula": "x"}')
    assert "write `auto_promote_threshold`" in project.run("doctor").out
    assert project.warnings() == {"config": [CONFIG]}


def test_a_devlog_that_a_pull_brought_is_named_as_waiting(project):
    project.learn("Other")
    project.devlog("1", "Pears")
    assert project.warnings() == {"waiting_devlogs": ["aioson-logs/devlog-1.md"]}
    assert "devlog:process" in project.run("memory:search", "pears").err
    project.run("devlog:process")
    assert (project.warnings(), project.run("memory:search", "plums").err) == ({}, "")
