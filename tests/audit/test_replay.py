"""Replay, history and reconcile."""

import pytest

from aioson.errors import InvalidInput
from aioson.text import times
from tests.support import exported, jsonl, rehashed


@pytest.mark.parametrize("wrong", [None, "2020-01-01", "2026-12-01", "2099-01-01"])
@pytest.mark.parametrize("place", [1, 2, 3])
def test_a_date_means_its_end_and_a_wrong_clock_spoils_only_its_own_events(
    project, clock, wrong, place
):
    project.rule("a")
    with project.memory() as memory:
        steps = [
            ("2026-05-01 12:00", lambda: memory.load("rule:a", "dev")),
            ("2026-05-10 12:00", lambda: memory.archive("rule:a", "why")),
            ("2026-05-20 12:00", lambda: memory.restore("rule:a")),
        ]
        if wrong:
            steps.insert(
                place, (wrong, lambda: memory.load("rule", "dev", batch=map(str, range(50))))
            )
        for time, step in steps:
            clock(time)
            step()
        clock(None)
        moments = ("2026-05-09", "2026-05-10 11:59", "2026-05-10", "2026-05-19", "2026-05-20", None)
        statuses = [memory.replay(it).items[0].status for it in moments]
        assert statuses == ["active", "active", "archived", "archived", "active", "active"]
        assert memory.replay("2026-05-19").scanned_at == "2026-05-01T12:00:00.000Z"
        with pytest.raises(InvalidInput, match="before the log began"):
            memory.replay("2026-04-30")


@pytest.mark.parametrize(
    "typed",
    [
        "2026-05-14T10:30:00.000Z",
        "2026-05-14 10:30",
        " 2026-5-14t10:30z",
        "2026/05/14 7:30 -3",
        "2026-05-14 12:30+0200",
        "14/05/2026 10:30 UTC",
        "05/14/2026, 10:30 am",
    ],
)
def test_times_as_people_type_them(typed):
    assert times.parse(typed) == "2026-05-14T10:30:00.000Z"


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("05/06/2026", "ambiguous_time"),
        ("2026-13-01", "invalid_time"),
        ("99", "invalid_position"),
        ("0", "invalid_position"),
    ],
)
def test_a_moment_that_is_unclear_is_refused(project, typed, reason):
    project.learn("one")
    assert project.refusal("events:replay", f"--as-of={typed}")[0] == reason


def test_an_export_alone_gives_the_project_back(project, empty):
    project.rule("a", b"caf\xe9")
    project.learn("one")
    before = project.files()
    project.run("memory:archive", "--id=rule:a", "--reason=why")
    export = project.run("events:export").stdout
    empty.run("events:replay", "--from=-", "--as-of=3", "--into=then", stdin=export)
    assert empty.files("then") == {f"then/{path}": content for path, content in before.items()}
    assert empty.json("memory:search", "one", "then")["total"] == 1
    assert (
        empty.refusal("events:replay", "--from=-", "--into=then", stdin=export)[0]
        == "destination_exists"
    )


@pytest.mark.parametrize(
    "path",
    [
        "../x.md",
        ".aioson/rules/../../../x.md",
        ".aioson/rules/..\\..\\x.md",
        ".git/hooks/x.md",
        "/x.md",
    ],
)
def test_a_path_in_an_export_cannot_lead_outside(project, empty, path):
    project.rule("a")
    project.learn("one")
    events = exported(project)
    events[0]["data"]["path"] = path
    assert (
        empty.refusal("events:replay", "--from=-", "--into=then", stdin=jsonl(rehashed(events)))[0]
        == "unsafe_path"
    )
    assert list(empty.root.iterdir()) == []


def test_history_tells_a_rules_life(project):
    id = project.learn("Seed last", 3)
    project.close("cart")
    project.run("context:load", f"--target=rule:{id}", "--agent=qa")
    project.rule(id, project.read(f".aioson/rules/{id}.md") + "An exception.\n")
    project.run("memory:archive", f"--id=rule:{id}", "--reason=obsolete", "--feature=v2")
    life = project.json("memory:history", f"--id=rule:{id}", "--diff")
    told = [(it["what"], it["actor"], it["feature"], it["learning"]) for it in life["entries"]]
    assert told == [
        ("created", "auto", "cart", id),
        ("edited", "auto", None, None),
        ("archived", "human", "v2", None),
    ]
    assert life["entries"][1]["diff"].endswith("\n+An exception.")
    assert [(it["agent"], it["count"], it["digest"]) for it in life["loads"]] == [
        ("qa", 1, life["entries"][0]["digest"])
    ]
    text = project.run("memory:history", f"--id=rule:{id}").out
    assert "reason: obsolete" in text and "who: Curator <curator@example.com> (" in text
    assert (
        "Did you mean rule:seed-last?" in project.refusal("memory:history", "--id=rule:sed-last")[1]
    )


def test_list_has_statuses_and_loads(project):
    project.rule("a")
    project.brain("b")
    project.learn("c")
    project.run("context:load", "--target=rule:a", "--agent=dev")
    project.run("memory:archive", "--id=brain:b", "--reason=why")
    rows = [
        (it["slug"], it["status"], it["loads"], bool(it["last_load"]))
        for it in project.json("memory:list")["items"]
    ]
    assert rows == [
        ("a", "active", 1, True),
        ("b", "archived", 0, False),
        ("c", "active", 0, False),
    ]
    for flag, slug in (("--type=rules", "a"), ("--status=archived", "b")):
        assert [it["slug"] for it in project.json("memory:list", flag)["items"]] == [slug]


def test_reconcile_records_each_difference_once(project):
    paths = [project.rule(slug, slug) for slug in ("edited", "moved", "removed")]
    project.learn("one")
    paths[0].write_text("new")
    paths[1].rename(project.rule("_archived/2026-01-01/moved"))
    paths[2].unlink()
    project.rule("added")
    before = project.events()
    dry = project.json("memory:reconcile", "--dry-run")["changes"]
    assert project.events() == before
    assert (
        [it["change"] for it in dry]
        == [it["slug"] for it in dry]
        == ["added", "edited", "moved", "removed"]
    )
    assert project.json("memory:reconcile")["changes"] == dry
    after = project.events()
    assert (project.json("memory:reconcile")["changes"], project.events()) == ([], after)
