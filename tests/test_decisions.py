"""The pure decisions, with no database and no disk."""

import pytest

from aioson.memory.checks.loop import staleness_window
from aioson.memory.distillation import reason_for_review
from aioson.memory.drift import differences
from aioson.memory.move_decisions import Plan, State, decide_archive, decide_restore
from aioson.memory.near_duplicates import contradict
from aioson.workspace.targets import File, Target

RULE = Target("rule", "x")
ACTIVE = File(".aioson/rules/x.md", *RULE, "one")
EDITED = ACTIVE._replace(digest="two")
COPY = ACTIVE._replace(path=".aioson/rules/_archived/2026-05-14/x.md")


def test_an_archive_takes_the_first_free_name():
    plan = decide_archive(State(RULE, ACTIVE, COPY), "2026-05-14", {COPY.path}.__contains__)
    assert plan == Plan("archived", ACTIVE, ".aioson/rules/_archived/2026-05-14/x-1.md")


def test_refusals_are_values():
    free = set().__contains__
    assert decide_archive(State(RULE), "2026-05-14", free).reason == "target_not_found"
    assert decide_archive(State(RULE, None, COPY), "2026-05-14", free).action == "noop"
    assert decide_restore(State(RULE, ACTIVE, COPY), free).reason == "destination_exists"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([ACTIVE], [ACTIVE], []),
        ([], [ACTIVE], [("added", "created")]),
        ([ACTIVE], [EDITED], [("edited", "edited")]),
        ([ACTIVE], [COPY], [("moved", "archived")]),
        ([EDITED], [COPY], [("removed", None), ("added", "archived")]),
        ([COPY], [ACTIVE], [("moved", "restored")]),
        ([COPY], [COPY, ACTIVE], [("added", "restored")]),
        ([COPY], [COPY, EDITED], [("added", "created")]),
        ([ACTIVE], [], [("removed", "deleted")]),
        ([ACTIVE._replace(digest=None)], [ACTIVE], [("added", None)]),
    ],
)
def test_what_a_difference_means(before, after, expected):
    assert [(it.change, it.effect) for it in differences(before, after)] == expected


def test_only_process_and_quality_become_rules_by_themselves():
    types = ("process", "quality", "domain", "preference")
    automatic = [it for it in types if not reason_for_review(it, was_archived=False, obstacle=None)]
    assert automatic == ["process", "quality"]


@pytest.mark.parametrize(
    ("months", "window"), [((1, 2, 3, 4, 5), 5), ((1, 3, 5, 7, 9), 9), ((9, 1), 5), ((1,), 5)]
)
def test_the_staleness_window_grows_for_a_team_that_closes_seldom(months, window):
    assert staleness_window(5, [f"2026-{month:02}-01T00:00:00.000Z" for month in months]) == window


@pytest.mark.parametrize(
    ("one", "other", "opposed"),
    [
        ("Use npm, not pnpm", "Use pnpm, not npm", True),
        ("Run seeding before migrations", "Run the migrations before seeding", True),
        ("Seed before the tests", "Seed after the tests", True),
        ("Run migrations before seeding", "Before seeding, run migrations", False),
        ("Never mock the database", "Don't mock the database", False),
    ],
)
def test_titles_that_say_the_opposite(one, other, opposed):
    assert contradict(one, other) == opposed
