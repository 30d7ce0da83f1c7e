"""The pure decisions, with no database and no disk."""

import pytest

from aioson.memory.files.drift import between
from aioson.memory.files.move_plan import Plan, State, decide_archive, decide_restore
from aioson.text.targets import File, Target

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
    assert [(it.change, it.effect) for it in between(before, after)] == expected
