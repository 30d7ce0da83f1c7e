"""What every clone holds after each clash. "Meanwhile": neither had seen the other's act."""

import json
import shutil

import pytest

from tests.adoption import test_adoption as node
from tests.support import AS_AGENT, FEATURES, STORE, jsonl, today
from tests.team.clones import TEAM, forged, person

SEED, PIN = "Seed last", "Pin the compiler"
BRIEF = "learning_id, status, frequency"


def known_to_all(team, *titles, sessions=1):
    for title in titles:
        for number in range(sessions):
            team.clones[0].add(title, f"{title[0]}{number}")
    team.settle()


def sessions(clone, id):
    return sorted(it.session for it in clone.api.show_learning(id).seen)


def test_three_people_on_one_day_are_three_sessions_and_the_next_close_promotes(team, a, b, c):
    for clone in (a, b, c):
        clone.run("learning:add", f"--title={SEED}", "--agent=dev", env=AS_AGENT)
    assert team.agreed(BRIEF) == [("seed-last", "active", 3)]
    assert [it.person for it in c.api.show_learning("seed-last").seen] == list(map(person, "ABC"))
    b.close("cart")
    assert team.agreed("status, promoted_to") == [("promoted", ".aioson/rules/seed-last.md")]


def test_the_same_default_session_in_two_old_clones_is_two_sessions(team, a, b):
    for clone in (a, b):
        clone.inherit(clone.root.name.lower())
        (seen,) = clone.api.show_learning("seed-last").seen
        assert seen.session.startswith("dev/project/")
        clone.api.team_sync(yes=True)
    assert dict(team.agreed("learning_id, frequency"))["seed-last"] == 2


def test_a_sighting_outlives_the_branch_that_founded_its_learning(team, b, c):
    c.add(SEED, "c1", evidence="Only C saw this")
    c.commit()
    c.git("push", "-q", "origin", "HEAD:idea")
    b.git("fetch", "-q")
    b.git("checkout", "-q", "idea")
    assert b.api.add_learning(SEED, session_id="b1", evidence="B saw it").sessions == 2
    b.git("checkout", "-q", "main")
    assert b.learnings("title, evidence, frequency") == [(SEED, "B saw it", 1)]
    b.assert_sound()


def test_a_devlog_that_two_clones_process_is_one_sighting(team, a, b):
    a.devlog("1", f"{SEED}\n  - The seed failed")
    team.settle()
    for clone in (a, b):
        assert clone.api.process_devlogs().added == ["seed-last"]
    ((evidence, frequency),) = team.agreed("evidence, frequency")
    assert (evidence.count("The seed failed"), frequency) == (1, 1)


def test_a_node_database_that_two_clones_adopt_counts_once(team, a, b):
    for clone in (a, b):
        clone.write(".aioson/runtime/.gitignore", "*\n")
        node.in_node(clone, node.SCHEMA)
        node.learning(clone, "l-1", SEED, evidence="The seed failed")
        node.learning(clone, "l-2", PIN, 2)
        clone.api.adopt()
        clone.api.team_sync(yes=True)
    assert team.agreed("learning_id, evidence, frequency") == [
        ("l-1", "The seed failed", 1),
        ("l-2", None, 2),
    ]


def test_one_title_under_two_default_ids_is_one_learning_that_both_name(team, a, b):
    a.add("Keep pool size > 10", "a1")
    ids = [a.add("Keep pool size < 10", "a2"), b.add("Keep pool size < 10", "b1")]
    assert ids[0] != ids[1]
    assert sorted(team.agreed("title, frequency")) == [
        ("Keep pool size < 10", 2),
        ("Keep pool size > 10", 1),
    ]
    assert sessions(b, ids[0]) == ["a2", "b1"]


def test_two_lessons_with_one_default_id_stay_two_and_the_first_keeps_it(team, a, b):
    assert a.add("Keep pool size > 10", "a1") == b.add("Keep pool size < 10", "b1")
    b.api.edit_learning("keep-pool-size-10", evidence="Slots ran out")
    assert team.agreed("learning_id = 'keep-pool-size-10', title, evidence, frequency") == [
        (True, "Keep pool size > 10", None, 1),
        (False, "Keep pool size < 10", "Slots ran out", 1),
    ]


def test_an_edited_title_keeps_a_sighting_made_meanwhile(team, a, b):
    known_to_all(team, SEED)
    a.api.edit_learning("seed-last", title="Seed after migrating")
    b.add(SEED, "b1", evidence="B saw it")
    assert team.agreed("title, evidence, frequency") == [("Seed after migrating", "B saw it", 2)]


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_of_two_edits_meanwhile_the_later_wins_and_history_shows_both(team, a, b, order):
    known_to_all(team, SEED)
    for name in order:
        {"A": a, "B": b}[name].api.edit_learning("seed-last", title=f"By {name}", reason=name)
    assert team.agreed("title") == [(f"By {order[1]}",)]
    for clone in (a, b):
        assert clone.story("learning:seed-last")[1:] == [("edited", name) for name in order]


@pytest.mark.parametrize("archive_first", [True, False])
@pytest.mark.parametrize("act", ["sighting", "flag", "promotion"])
def test_nothing_automatic_overrides_an_archive(team, a, b, act, archive_first):
    for session in "123":
        a.add(SEED, session, type="domain" if act == "flag" else "process")
    team.settle()
    acts = [
        lambda: a.api.archive("learning:seed-last", "No longer so"),
        lambda: b.add(SEED, "4") if act == "sighting" else b.close("cart"),
    ]
    for do in acts if archive_first else reversed(acts):
        do()
    assert team.agreed(BRIEF) == [("seed-last", "archived", 3 + (act == "sighting"))]
    for clone in (a, b):
        queue = [it.ids for it in clone.api.review().items]
        assert queue == [["rule:seed-last"]] * (act == "promotion")


def test_a_restore_follows_the_archive_that_it_saw_whatever_the_time_says(team, a, b, clock):
    clock("2026-06-01")
    known_to_all(team, SEED)
    a.api.archive("learning:seed-last", "No longer so")
    team.settle()
    clock("2025-06-01")
    b.api.restore("learning:seed-last")
    assert team.agreed(BRIEF) == [("seed-last", "active", 1)]
    assert [it.chain("learning:seed-last") for it in (a, b)] == [
        ["created", "archived", "restored"]
    ] * 2


@pytest.mark.parametrize("knew_it", [True, False])
def test_a_merge_takes_along_a_sighting_or_a_founding_made_meanwhile(team, a, b, knew_it):
    a.add(SEED, "a1")
    a.add(PIN, "a2")
    if knew_it:
        team.settle()
    a.api.merge_learnings("seed-last", "pin-the-compiler")
    b.add(SEED, "b1")
    assert team.agreed(BRIEF) == [("pin-the-compiler", "active", 3)]
    assert sessions(b, "seed-last") == ["a1", "a2", "b1"]


def test_opposite_merges_leave_one_learning(team, a, b):
    known_to_all(team, SEED, PIN)
    a.api.merge_learnings("seed-last", "pin-the-compiler")
    b.api.merge_learnings("pin-the-compiler", "seed-last")
    assert team.agreed("status, frequency") == [("active", 2)]
    assert a.api.show_learning("seed-last") == b.api.show_learning("pin-the-compiler")


def test_two_promotions_of_one_learning_write_the_same_bytes(team, a, b, clock):
    a.add(SEED, "a1", evidence="A saw it", feature="cart")
    b.add(SEED, "b1", evidence="B saw it", feature="pay")
    team.settle()
    for clone, day in ((a, "2031-01-01"), (b, "2031-02-02")):
        clock(day)
        clone.api.promote("seed-last")
    assert a.read(".aioson/rules/seed-last.md") == b.read(".aioson/rules/seed-last.md")
    assert team.settle() == []
    assert team.agreed(BRIEF) == [("seed-last", "promoted", 2)]


def test_closes_of_different_features_merge_and_the_next_drops_doubled_rows(team, a, b):
    rows = "| cart | in_progress | 2026-01-01 | — |\n| pay | in_progress | 2026-01-02 | — |\n"
    a.write(FEATURES, a.read(FEATURES) + rows)
    team.settle()
    a.close("cart")
    b.close("pay")
    assert team.settle() == []
    a.close("ship")
    table = [it.strip("| ").split(" | ") for it in a.read(FEATURES).splitlines()[4:]]
    assert sorted((slug, status, completed) for slug, status, _, completed in table) == [
        (slug, "done", today()) for slug in ("cart", "pay", "ship")
    ]


@pytest.mark.parametrize("is_fresh", [True, False])
def test_an_archived_rule_arrives_with_its_name_time_and_reason(team, a, b, is_fresh):
    if not is_fresh:
        b.api.reconcile()
    a.api.archive("rule:auth", "The gateway checks it")
    team.settle()
    b.api.reconcile()
    (ours,), (theirs,) = (
        [(it.who, it.time, it.reason) for it in entries if it.what == "archived"]
        for entries in (clone.api.history("rule:auth").entries for clone in (a, b))
    )
    assert theirs == ours and ours[0].startswith(person("A"))
    query = "SELECT reason FROM evolution_log WHERE target_id = 'auth' AND event_type = 'archived'"
    assert b.sql(query) == [("The gateway checks it",)]
    b.assert_sound()


def test_a_rule_that_only_a_teammate_loads_is_not_stale(team, a, b):
    a.rule("unused")
    team.settle()
    b.api.reconcile()
    b.close(*"fghijk")
    assert b.warnings()["rule_staleness"] == ["auth", "unused"]
    a.api.load("rule:auth", "dev")
    a.add(SEED)
    team.settle()
    assert b.warnings()["rule_staleness"] == ["unused"]
    assert b.sql("SELECT * FROM execution_events WHERE event_type = 'rule_loaded'") == []


def test_crlf_makes_no_difference(team, a, b):
    a.add(SEED, "a1", evidence="One line\nand another")
    a.api.promote("seed-last")
    team.settle()
    b.api.reconcile()
    c = team.join("C")
    for clone in (b, c):
        before = clone.chain("rule:seed-last") if clone is b else ["created"]
        for path, content in (clone.team_files() | clone.files(".aioson/rules")).items():
            clone.write(path, content.replace(b"\n", b"\r\n"))
        clone.api.reconcile()
        assert (clone.state(), clone.skipped()) == (a.state(), [])
        assert clone.chain("rule:seed-last") == before
        clone.assert_sound()


SPOILT = {
    "damaged": lambda line: json.dumps(line)[:-40],
    "altered": lambda line: jsonl([line]).replace(PIN, "Pin nothing"),
    "too large": lambda line: jsonl([line]) + "\n" * (8 << 20),
    "newer": lambda line: jsonl([forged(line, type="aioson.learning_starred")]),
}


@pytest.mark.parametrize("how", SPOILT)
def test_a_bad_team_file_is_skipped_and_named_and_the_others_count(team, a, b, how):
    known_to_all(team, SEED)
    a.add(PIN, "a2")
    path = b.plant(SPOILT[how](a.lines()[-1]))
    assert (b.found("seed"), b.add("Retry once")) == (["seed-last"], "retry-once")
    assert b.learnings("learning_id") == [("retry-once",), ("seed-last",)]
    assert (b.skipped(), b.warnings()["team_files"]) == ([path], [path])
    result = b.api.verify()
    said = result.warnings if how == "newer" else [it.message for it in result.problems]
    assert [path in it for it in said] == [True]
    assert result.ok == (how == "newer")


@pytest.mark.parametrize("loss", ["clean", "stash", "worktree"])
def test_lost_team_files_are_named_and_written_again_on_a_yes(team, a, b, loss):
    tree = a.worktree() if loss == "worktree" else a
    tree.learn(SEED)
    if loss == "worktree":
        a.git("worktree", "remove", "--force", str(tree.root))
    else:
        a.git(*{"clean": ("clean", "-fdq"), "stash": ("stash", "-uq")}[loss])
    assert a.found("seed") == ["seed-last"]
    assert "team_unshared" in a.warnings()
    assert ([it.subject for it in a.api.team_sync().unshared], a.team_files()) == (
        ["learning:seed-last"],
        {},
    )
    assert a.json("team:sync", "--yes")["written"] == 1
    assert "team_unshared" not in a.warnings()
    assert team.agreed(BRIEF) == [("seed-last", "active", 1)]


def test_an_event_of_our_source_that_our_chain_lacks_is_taken_in_with_a_warning(team, a, b):
    known_to_all(team, SEED)
    a.api.close()
    shutil.copytree(a / ".aioson/runtime", b / ".aioson/runtime", dirs_exist_ok=True)
    a.add(PIN, "a2")
    b.add("Retry once", "b1")
    assert team.agreed("title") == [(PIN,), ("Retry once",), (SEED,)]
    assert len({it["source"] for it in a.lines()}) == 1
    assert [len(it.api.verify().warnings) for it in (a, b)] == [1, 1]


def holders(clone, word):
    clone.api.close()
    files = [*(clone / ".aioson").rglob("*"), *(clone / ".git/aioson").rglob("*")]
    found = (it for it in files if it.is_file() and word.encode() in it.read_bytes())
    return sorted(it.relative_to(clone.root).as_posix() for it in found)


@pytest.mark.parametrize("redactor", ["author", "reader"])
def test_a_redaction_reaches_every_clone_and_a_person_lets_it_erase(team, a, b, redactor):
    (a if redactor == "author" else b).add(SEED, "s1", evidence="Ask the zanzibar desk")
    team.agreed()
    done = a.run("events:redact", "--reason=Private", stdin="zanzibar")
    assert "git commits still hold the text" in done.err
    assert holders(a, "zanzibar") == []

    assert team.agreed("evidence") == [("Ask the [redacted] desk",)]
    assert b.sql("SELECT * FROM search_index WHERE search_index MATCH 'zanzibar'") == []
    assert "zanzibar" not in repr(b.api.recall(task="seed last")) + repr(b.api.search("seed"))
    assert "team_redactions" in b.warnings()
    listed = b.api.team_sync()
    assert [(it.reason, it.person) for it in listed.redactions] == [("Private", person("A"))]
    assert (listed.applied, STORE in holders(b, "zanzibar")) == (0, True)

    assert b.api.team_sync(yes=True).applied == 1
    assert (holders(b, "zanzibar"), "team_redactions" in b.warnings()) == ([], False)
    fresh = team.join("C")
    assert team.agreed("evidence") == [("Ask the [redacted] desk",)]
    assert holders(fresh, "zanzibar") == []


def test_a_redacted_line_beats_an_original_that_comes_back(team, a, b):
    a.add(SEED, "s1", evidence="Ask the zanzibar desk")
    originals = a.team_files()
    a.api.redact("zanzibar", "Private")
    for path, content in originals.items():
        b.write(f"{TEAM}/2026/ab/{path.rpartition('/')[2]}", content)
    team.settle()
    team.join("C")
    assert team.agreed("evidence") == [("Ask the [redacted] desk",)]
