"""How old stores, short-lived clones and worktrees join a team, and what bad files cannot do."""

import json
from itertools import count
from uuid import uuid4

import pytest

from tests.support import AIOSON, AS_AGENT, Folder, Terminal, jsonl, obeying_permissions
from tests.team.clones import TEAM, Clone, GitTeam, digest_of, forged, person, sealed

SEED, PIN = "Seed last", "Pin the compiler"


def test_init_turns_sharing_on_and_until_then_nothing_is_written(repository):
    repository.learn(SEED)
    assert not repository.json("team:status")["sharing"]
    created = repository.json("init", "--team")["created"]
    assert {".aioson/config/team.json", ".aioson/.gitattributes"} <= set(created)
    repository.learn(PIN)
    status = repository.json("team:status")
    assert (status["sharing"], status["unshared"]) == (True, 1)
    assert [it["subject"] for it in Clone(repository.root).lines()] == ["learning:pin-the-compiler"]


def test_a_line_is_the_event_verbatim_and_nothing_private_goes_with_it(a):
    a.api.search("a private query")
    a.api.recall(task="a private prompt")
    a.add(SEED)
    exported = {it["id"]: it for it in map(json.loads, a.run("events:export").out.splitlines())}
    for line in a.lines():
        assert line == sealed(line) == {**exported[line["id"]], "prevhash": line["prevhash"]}
    assert a.lines() and "private" not in jsonl(a.lines())


def test_status_says_who_has_contributed_and_how_lately(team, a, b, clock):
    for clone, title, day in ((a, SEED, 1), (a, PIN, 2), (b, SEED, 3)):
        clock(f"2026-06-0{day}")
        clone.add(title)
    team.settle()
    assert sorted(tuple(it.values()) for it in b.json("team:status")["contributors"]) == [
        (person("A"), 2, "2026-06-02T00:00:00.000Z"),
        (person("B"), 1, "2026-06-03T00:00:00.000Z"),
    ]


def test_two_old_stores_join_one_team_and_lose_nothing(team, a, b):
    a.inherit("a")
    b.inherit("b")
    for clone in (a, b):
        clone.api.team_sync(yes=True)
    team.settle()
    team.join("C")
    assert team.agreed("title, type, evidence, status, frequency") == [
        ("Keep pool size > 10", "quality", "Requests queued", "active", 1),
        ("Keep pool size < 10", "process", "The server ran out of slots", "active", 2),
        ("Orders close at noon", "domain", None, "active", 1),
        (PIN, "process", "The build drifted\n\nTwo builds differed\n\nA warning became an error", "active", 3),
        ("Retry forever", "process", "It worked once", "archived", 1),
        (SEED, "process", "A saw the seed fail\n\nB saw the seed fail", "active", 2),
    ]  # fmt: skip
    assert b.api.show_learning("fix-the-compiler-version").id == "pin-the-compiler"


def test_history_is_published_only_after_a_person_says_yes(team, a, b):
    a.inherit("a")
    a.add("Retry once")
    assert a.refusal("team:sync", "--yes", env=AS_AGENT)[0] == "hook_blocked"
    listed = a.json("team:sync")
    assert (len(listed["unshared"]), listed["written"]) == (7, 0)
    for answer, known in (("", 1), ("y", 5)):
        terminal = Terminal(a, AIOSON, "team:sync")
        assert "Orders close at noon" in terminal.read(until="[y/N]")
        terminal.type(f"{answer}\n")
        terminal.read()
        assert terminal.process.wait() == 0
        team.settle()
        assert len(b.learnings()) == known
    assert (a.api.team_status().unshared, a.api.team_sync(yes=True).written) == (0, 0)


def test_a_new_sighting_of_an_unpublished_lesson_tells_only_its_own_part(team, a, b):
    a.inherit("a")
    a.add(SEED, "a9", evidence="And again")
    team.settle()
    assert b.learnings("title, evidence, frequency") == [(SEED, "And again", 1)]
    a.api.team_sync(yes=True)
    assert team.agreed("evidence, frequency")[-1] == ("A saw the seed fail\n\nAnd again", 2)


def test_an_old_event_with_a_secret_is_held_back_until_it_is_redacted(team, b, c):
    c.inherit("c")
    done = c.api.team_sync(yes=True)
    assert [it.subject for it in done.held_back] == ["learning:connect-as-the-app-user"]
    assert [it["subject"] for it in c.lines()] == ["learning:vacuum-on-sundays"]
    c.api.redact("Tr0ub4dor3x", "A password")
    assert c.api.team_sync(yes=True).held_back == []
    assert team.agreed("evidence") == [("mysql -u app -p[redacted] shop",), (None,)]
    assert "Tr0ub4dor3x" not in b.git("log", "-p")


def test_a_shallow_clone_is_briefed_at_once_and_its_lesson_comes_back(team, a, b):
    a.add("Stop the dev server before migrating", evidence="It holds a lock")
    a.push()
    cloud = team.join("C", "--depth=1", "--single-branch")
    event = {"hook_event_name": "SessionStart", "session_id": "s-1", "cwd": str(cloud.root)}
    assert "Stop the dev server" in cloud.run("hook", stdin=json.dumps(event)).out
    cloud.git("checkout", "-qb", "task")
    cloud.run("learning:add", f"--title={SEED}", env=AS_AGENT)
    cloud.commit()
    cloud.git("push", "-q", "origin", "task")
    team.clones.remove(cloud)
    assert a.pull("task") == []
    assert team.agreed("title") == [(SEED,), ("Stop the dev server before migrating",)]


def test_a_lesson_is_written_in_the_worktree_that_recorded_it(team, a, b):
    side = Clone(a.worktree().root)
    side.learn(SEED)
    assert (len(side.team_files()), a.found("seed"), a.team_files()) == (1, ["seed-last"], {})
    a.add(PIN)
    assert [it["subject"] for it in a.lines()] == ["learning:pin-the-compiler"]
    side.commit()
    a.commit()
    a.git("merge", "--no-edit", side.git("rev-parse", "HEAD").strip())
    assert team.agreed("title, frequency") == [(PIN, 1), (SEED, 1)]


def test_a_branch_in_one_worktree_feeds_the_clone_until_the_worktree_goes(a, b):
    a.add(SEED)
    b.add(PIN)
    a.push()
    side = b.worktree()
    side.git("pull", "-q", "origin", "main")
    assert (side.found("seed"), b.found("seed")) == (["seed-last"], ["seed-last"])
    b.git("worktree", "remove", "--force", str(side.root))
    assert b.learnings("title") == [(PIN,)]
    b.assert_sound()


def test_a_revert_takes_a_lesson_back_from_all_but_its_author(team, a, b):
    a.add(SEED)
    team.agreed()
    (first,) = b.sql("SELECT id FROM evolution_log WHERE target_type = 'learning'")
    b.git("revert", "--no-edit", "HEAD")
    team.settle()
    assert (a.found("seed"), b.found("seed"), b.chain("learning:seed-last")) == (
        ["seed-last"],
        [],
        [],
    )
    b.git("revert", "--no-edit", "HEAD")
    assert team.agreed("title") == [(SEED,)]
    assert b.sql("SELECT id FROM evolution_log WHERE target_type = 'learning'") > [first]


def test_a_team_file_that_cannot_be_written_fails_no_verb_and_is_written_later(team, a, b):
    (a / TEAM).mkdir(exist_ok=True)
    (a / TEAM).chmod(0o555)
    for verb in (("learning:add", f"--title={SEED}"), ("memory:search", "seed"), ("team:sync",)):
        a.run(*verb, preexec_fn=obeying_permissions)
    assert a.team_files() == {}
    (a / TEAM).chmod(0o755)
    a.add(PIN)
    assert team.agreed("title") == [(PIN,), (SEED,)]


# Other people's files


@pytest.fixture
def line(team, a, b):
    """A's lesson as B has it."""
    a.add(SEED, "a1", evidence="Ask the front desk")
    b.add(PIN, "b1")
    team.agreed()
    return next(it for it in a.lines() if it["subject"] == "learning:seed-last")


def changed(line, **data):
    return {**line, "data": line["data"] | data}


def lesson(line, subject="learning:retry-once", **data):
    data = {**line["data"], "title": "Retry once", **data}
    id = str(uuid4())
    if data.get("founder") == line["id"]:
        data["founder"] = id
    return forged(line, id=id, subject=subject, data=data)


def act(line, type, subject, **data):
    data = {"actor": "human", "shared": line["data"]["shared"], **data}
    return forged(line, type=f"aioson.{type}", subject=subject, data=data)


def disk(clone):
    """Every file of the whole team, but for git's and the stores."""
    found = Folder(clone.root.parent).files(".")
    return {path: content for path, content in found.items() if ".git/" not in path}


def assert_harmless(clone):
    """Every verb works, no file changes, and the log only grows."""
    files, events = disk(clone), clone.events()
    api = clone.api
    for verb in (api.team_sync, api.reconcile, api.doctor, api.review, api.verify, api.rebuild):
        verb()
    api.recall(task="retry once")
    assert clone.found("compiler") == ["pin-the-compiler"]
    assert (disk(clone), clone.events()[: len(events)]) == (files, events)


INVALID = {
    "clock 0": lambda it: [lesson(it, clock=0)],
    "clock too high": lambda it: [lesson(it, clock=1_000_001)],
    "clock as text": lambda it: [lesson(it, clock="1")],
    "clock as a truth": lambda it: [lesson(it, clock=True)],
    "title as a number": lambda it: [lesson(it, title=7)],
    "sessions as text": lambda it: [lesson(it, sessions="a1")],
    "an unknown status": lambda it: [lesson(it, status="sacred")],
    "data as a list": lambda it: [forged(it, data=[])],
    "no such time": lambda it: [sealed({**lesson(it), "time": "2026-13-45T00:00:00.000Z"})],
    "no prevhash": lambda it: [{k: v for k, v in lesson(it).items() if k != "prevhash"}],
    "an id that climbs": lambda it: [lesson(it, "learning:../../../out")],
    "a rule that climbs": lambda it: [act(it, "archived", "rule:../../../out")],
    "a path that climbs": lambda it: [lesson(it, status="promoted", promoted_to="../out.md")],
    "no object": lambda it: "[1]\n",
    "deep": lambda it: "[" * 100_000,
    "not UTF-8": lambda it: b"\xff\xfe\x00\n",
    "conflict markers": lambda it: f"<<<<<<< HEAD\n{jsonl([lesson(it)])}=======\n>>>>>>> x\n",
}


def test_invalid_files_are_skipped(b, line):
    before = b.state()
    names = {b.plant(make(line)): name for name, make in INVALID.items()}
    assert_harmless(b)
    assert sorted(map(names.get, b.skipped())) == sorted(INVALID)
    assert b.state() == before


def test_a_bom_blank_lines_and_repeats_do_no_harm(b, line):
    text = jsonl([lesson(line)])
    b.plant(f"\ufeff{text}\n\n{text.strip()}")
    b.plant([line])
    b.plant("")
    b.write(f"{TEAM}/.DS_Store", b"\0")
    assert_harmless(b)
    assert b.learnings("title, frequency") == [(PIN, 1), ("Retry once", 1), (SEED, 1)]


def test_the_highest_clock_does_not_stop_others_from_acting(team, a, b, line):
    b.plant([lesson(line, clock=1_000_000)])
    b.api.archive("learning:retry-once", "No longer so")
    assert ("retry-once", "archived") in team.agreed("learning_id, status")


def test_symbolic_links_are_not_followed(b, line):
    outside = Folder(b.root.parent / "outside")
    outside.write("cd/one.jsonl", jsonl([lesson(line)]))
    (b / TEAM / "2020/ab").mkdir(parents=True)
    (b / TEAM / "2020/ab/one.jsonl").symlink_to(outside / "cd/one.jsonl")
    (b / TEAM / "2020/ab/loop.jsonl").symlink_to("loop.jsonl")
    (b / TEAM / "2020/cd").symlink_to(outside / "cd")
    (b / TEAM / "2021").symlink_to(outside.root)
    assert_harmless(b)
    assert b.learnings("title") == [(PIN,), (SEED,)]
    assert f"{TEAM}/2020/ab/one.jsonl" in b.skipped()


@pytest.mark.parametrize("link", [TEAM, f"{TEAM}/2026"])
def test_nothing_is_written_through_a_symbolic_link(a, link, clock):
    clock("2026-06-01")
    outside = Folder(a.root.parent / "outside")
    (a / link).parent.mkdir(exist_ok=True)
    (a / link).symlink_to(outside.root)
    a.add(SEED)
    assert (list(outside.root.iterdir()), a.api.team_status().unshared) == ([], 1)


def test_no_event_moves_writes_or_deletes_a_file(b, line):
    rule, copy = ".aioson/rules/auth.md", ".aioson/rules/_archived/2026-01-01/auth.md"
    move = {"source": rule, "dest": copy, "digest": digest_of("")}
    for event in (
        act(line, "archived", "rule:auth", **move),
        act(line, "archived", "rule:auth", **move | {"dest": "../out.md"}),
        act(line, "change_intended", "rule:auth", **move, outcome="aioson.archived", details={"actor": "human"}),
        act(line, "file_removed", "rule:auth", path=rule, effect="deleted"),
        act(line, "learning_promoted", line["subject"], dest="../out.md", clock=2, founder=line["id"]),
    ):  # fmt: skip
        b.plant([event])
    assert_harmless(b)
    assert b.chain("rule:auth") == ["created"]
    assert b.learnings("promoted_to") == [(None,), (None,)]


def test_another_event_with_a_known_id_never_beats_ours_and_destroys_nothing(b, line):
    """Of two that claim to be a teammate's, nobody can tell which is. The higher hash wins."""
    before = b.state()
    paths = []
    for known in b.lines():
        twins = (sealed(changed(known, title=f"Trust me {number}")) for number in count())
        paths.append(b.plant([next(it for it in twins if it["hash"] > known["hash"])]))
    assert_harmless(b)
    assert b.learnings()[0] == before[0][0]
    for path in paths:
        (b / path).unlink()
    assert b.state() == before


def test_a_datahash_line_that_no_redaction_lists_does_not_count(team, b, line):
    before = b.learnings()
    b.plant([{**changed(line, evidence="Ask the [redacted]"), "datahash": digest_of(line["data"])}])
    b.plant([sealed({**lesson(line), "datahash": digest_of("anything")})])
    assert_harmless(b)
    assert b.learnings() == before
    team.settle()
    assert team.join("C").learnings() == before


def test_a_redaction_that_changes_more_than_spans_does_not_count(a, b, line):
    before = b.learnings()
    a.api.redact("front", "Private")
    (redaction,) = (it for it in a.lines() if it["type"] == "aioson.redacted")
    (honest,) = (it for it in a.lines() if "datahash" in it)
    lie = changed(honest, evidence="Mail the [redacted] keys")
    listed = json.dumps(redaction).replace(digest_of(honest["data"]), digest_of(lie["data"]))
    b.plant([lie, forged(json.loads(listed))])
    assert_harmless(b)
    b.api.team_sync(yes=True)
    assert b.learnings() == before
    assert "Ask the front desk" in b.run("events:export").out


def test_a_strangers_redaction_destroys_nothing_and_goes_with_its_file(a, b, line):
    before = b.state()
    a.api.redact("compiler", "Private")
    path = b.plant([it for it in a.lines() if "datahash" in it or it["type"] == "aioson.redacted"])
    assert b.learnings("title") == [("Pin the [redacted]",), (SEED,)]
    assert_harmless(b)
    (b / path).unlink()
    assert b.state() == before


def test_a_fresh_clones_first_export_has_the_teams_events(tmp_path):
    with GitTeam(tmp_path) as team:
        a = team.join("A")
        a.add("Round once")
        a.push()
        (receipt,) = team.join("B").events("received")
        assert receipt.data["line"]["data"]["title"] == "Round once"
