import pytest

from tests.support import capped, jsonl


def show(project, id):
    return project.json("learning:show", f"--id={id}")


def test_retries_are_one_session_and_new_evidence_is_kept(project):
    for evidence in ("first", "first", "second"):
        reply = project.json(
            "learning:add", "--title=Seed last", "--agent=dev", f"--evidence={evidence}"
        )
    assert (reply["id"], reply["status"], reply["sessions"]) == ("seed-last", "active", 1)
    assert (show(project, "seed-last")["evidence"], show(project, "seed-last")["type"]) == (
        "first\n\nsecond",
        "process",
    )
    assert len(project.events("learning_*")) == 2


def test_explicit_ids_are_different_learnings_and_a_second_title_is_not_lost(project):
    rows = [
        {"id": "a", "title": "Same"},
        {"ID": "b", "Title": "Same"},
        {"id": "a", "title": "Reworded"},
    ]
    project.run("learning:add", "--from=-", stdin="\ufeff" + jsonl(rows).replace("\n", "\r\n\r\n"))
    assert [(it["id"], it["evidence"]) for it in project.json("learning:list")["learnings"]] == [
        ("a", "Reworded"),
        ("b", None),
    ]


@pytest.mark.parametrize(
    "bad",
    [
        "{oops",
        "[]",
        "{}",
        '{"title": 1}',
        '{"title": "x", "type": "y"}',
        '{"title": "x", "evidance": "y"}',
        '{"title": "x", "id": "../y"}',
    ],
)
def test_a_bad_line_is_named_and_nothing_is_added(project, bad):
    assert (
        "line 3"
        in project.refusal("learning:add", "--from=-", stdin=f'{{"title": "good"}}\n\n{bad}\n')[1]
    )
    assert not (project / ".aioson/runtime").exists()


def test_list_filters(project):
    project.learn("One", feature="f")
    project.learn("Two", 3, type="domain", feature="g")
    project.run("learning:add", "--title=Two", "--feature=h")
    project.close("g")
    for flag, ids in (
        ("--status=for-review", ["two"]),
        ("--type=PROCESS", ["one"]),
        ("--feature=h", ["two"]),
        ("--feature=x", []),
    ):
        assert [it["id"] for it in project.json("learning:list", flag)["learnings"]] == ids


def test_an_edit_replaces_text_but_the_old_title_still_counts(project):
    id = project.learn("Seed frist", evidence="wrong")
    project.run(
        "learning:edit", f"--id={id}", "--title=Seed first", "--evidence=right", "--type=quality"
    )
    project.learn("Seed frist", 2, evidence="wrong")
    learning = show(project, id)
    assert [learning[key] for key in ("title", "evidence", "type", "sessions")] == [
        "Seed first",
        "right",
        "quality",
        2,
    ]
    assert (project.found("wrong"), project.found("right")) == ([], [id])
    project.assert_sound()


def test_a_merge_unites_sessions_and_the_old_id_resolves(project):
    project.learn("Old", 2, evidence="both\n\nonly old")
    project.learn("Kept", evidence="both")
    project.run("learning:add", "--title=Kept", "--session=other")
    project.run("learning:merge", "--id=old", "--into=kept")
    learning = show(project, "old")
    assert [learning[key] for key in ("id", "sessions", "aliases", "evidence")] == [
        "kept",
        3,
        ["old"],
        "only old\n\nboth",
    ]
    assert project.learn("Old") == "kept"
    assert project.found("only") == ["kept"]
    assert project.refusal("learning:merge", "--id=kept", "--into=kept")[0] == "same_learning"
    project.assert_sound()


@pytest.mark.parametrize(
    ("title", "status"), [("Use tabs everywhere", "promoted"), ("Never use tabs", "active")]
)
def test_a_merge_hands_on_the_rule_unless_it_says_the_opposite(project, title, status):
    old = project.learn("Always use tabs", 3)
    project.close("f")
    kept = project.learn(title)
    assert project.json("learning:merge", f"--id={old}", f"--into={kept}")["status"] == status


def test_a_person_promotes_what_waits_for_review(project):
    id = project.learn("Noon", 3, type="domain")
    project.rule("noon", "Mine.")
    project.close("f")
    assert project.refusal("learning:promote", f"--id={id}")[0] == "rule_exists"
    project.run("learning:promote", f"--id={id}", "--as=orders/noon", "--dry-run")
    assert project.status(id) == "for_review"
    assert (
        project.json("learning:promote", f"--id={id}", "--as=orders/noon")["promoted_to"]
        == ".aioson/rules/orders/noon.md"
    )
    assert project.json("learning:promote", f"--id={id}")["action"] == "noop"
    project.assert_sound()


def test_lessons_can_be_handed_to_another_clone_twice(project, empty):
    for piece in "abc":
        project.learn("Big", 2, evidence=piece * 40_000, agent="dev", feature="f")
    project.run("learning:edit", f"--id={project.learn('Fax')}", "--title=Faxes")
    project.run("memory:archive", "--id=learning:fax", "--reason=r")
    lines = project.run("learning:list", "--jsonl").out
    assert empty.json("learning:add", "--from=-", stdin=lines)["added"] == 2
    for clone in (empty, project):
        assert clone.json("learning:add", "--from=-", stdin=lines)["unchanged"] == 2
    assert empty.run("learning:list", "--jsonl").out == lines


def test_a_much_seen_learning_stays_whole_searchable_and_gives_a_short_rule(project):
    rows = [
        {"title": "Seen", "session": f"s{n}", "evidence": f"case{n}x " + "word " * 60}
        for n in range(4000)
    ]
    project.run("learning:add", "--from=-", stdin=jsonl(rows[:-2]), preexec_fn=capped(20))
    for row in rows[-2:]:
        project.run("learning:add", *(f"--{key}={value}" for key, value in row.items()))
    assert show(project, "seen")["evidence"] == "\n\n".join(it["evidence"] for it in rows)
    for query in ("seen", "case0x", "seen case2000x", "case3999x"):
        assert project.found(query) == ["seen"]
    project.run("memory:history", "--id=learning:seen", "--diff", preexec_fn=capped(10))
    project.close("f")
    assert 2000 < len(project.read(".aioson/rules/seen.md")) < 2300
    project.assert_sound()
    project.run("learning:edit", "--id=seen", "--evidence=short")
    assert project.found("case3999x") == []
    project.assert_sound()


@pytest.mark.parametrize(
    "name", ["learning:seed", "rule:seed", ".aioson/rules/seed.md", ".aioson/context/seed.json"]
)
def test_any_name_that_we_print_adds_to_that_learning(project, name):
    project.learn("Seed", 3)
    project.close("f")
    assert project.json("learning:add", "--title=Seed", f"--id={name}")["sessions"] == 4
    assert show(project, name)["id"] == "seed"
    assert "not a learning" in project.refusal("learning:add", "--title=x", "--id=rule:other")[1]


@pytest.mark.parametrize(
    "id", ["con", "NUL.x", "a:b?", "dot.", "Money", "learning-1798907274081-bb1ch7", "README"]
)
def test_a_rule_gets_a_name_that_means_something_and_that_windows_can_hold(project, id):
    project.rule("money")
    project.learn("Round once", 3, id=id)
    project.close("f")
    assert show(project, id)["promoted_to"] == ".aioson/rules/round-once.md"
    project.run("memory:archive", f"--id=learning:{id}", "--reason=r")
    name = project.json("memory:restore", f"--id=learning:{id}")["dest"].rpartition("/")[2]
    assert set(name).isdisjoint(":?") and name.split(".")[0].lower() not in ("con", "nul")
    assert project.json("learning:list")["total"] == 1
    project.assert_sound()


@pytest.mark.parametrize("name", ["con", "a?", "MONEY"])
def test_a_person_cannot_give_a_rule_a_name_that_windows_cannot_hold(project, name):
    project.rule("money")
    project.refusal("learning:promote", f"--id={project.learn('Round')}", f"--as={name}")
