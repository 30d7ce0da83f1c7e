"""The pure decisions, with no database and no disk."""

import pytest

from aioson.memory.learnings.distill import reason_for_review
from aioson.memory.learnings.similar import contradict


def test_only_process_and_quality_become_rules_by_themselves():
    types = ("process", "quality", "domain", "preference")
    automatic = [it for it in types if not reason_for_review(it, was_archived=False, obstacle=None)]
    assert automatic == ["process", "quality"]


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
