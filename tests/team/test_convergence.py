"""Whatever three clones do, and in whatever order they hear of it, they end up the same.

`AIOSON_TEAM_SEEDS=20` runs twenty times as many histories.
"""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from aioson.errors import InvalidInput, NotFound, Refused
from tests.team.clones import CopyTeam, GitTeam

SCALE = int(os.environ.get("AIOSON_TEAM_SEEDS", "1"))
TITLES = (
    "Seed last", "seed last.", "Pin the compiler", "Keep pool size > 10", "Keep pool size < 10",
    "Retry once",
)  # fmt: skip
IDS = (None, None, None, None, "x", "y", "seed-last")
SKEWS = (timedelta(0), timedelta(0), timedelta(seconds=-90), timedelta(-365), timedelta(40))
START = datetime(2026, 6, 1, tzinfo=UTC)


class Acts:
    """Each method is one thing that somebody does in a clone."""

    def __init__(self, random):
        self.random, self.count = random, 0
        self.acknowledged = set()  # sessions, each of which saw one lesson

    def any(self, clone):
        self.count += 1
        acts = [self.add] * 6 + [self.edit, self.merge, self.archive, self.close] * 2
        acts += [self.same_as, self.replaces, self.dispute, self.restore, self.promote]
        acts += [self.keep, self.tell_apart, self.devlog, self.load, self.archive_rule]
        with suppress(InvalidInput, NotFound, Refused):
            self.random.choice(acts)(clone)

    def id(self, clone):
        return self.random.choice([it.id for it in clone.api.list_learnings()] or ["x"])

    def add(self, clone, **relation):
        choice, session = self.random.choice, f"s{self.count}"
        clone.add(
            choice(TITLES),
            session,
            evidence=choice((None, "It failed twice", f"Seen in run {self.count}")),
            type=choice(("process", "process", "quality", "domain")),
            feature=choice((None, "cart", "pay")),
            **(relation or {"id": choice(IDS)}),
        )
        self.acknowledged.add(session)

    def same_as(self, clone):
        self.add(clone, same_as=self.id(clone))

    def replaces(self, clone):
        self.add(clone, replaces=self.id(clone))

    def dispute(self, clone):
        clone.api.dispute(self.id(clone), f"Wrong in run {self.count}")

    def edit(self, clone):
        values = {"title": self.random.choice(TITLES), "evidence": f"Edit {self.count}"}
        field, value = self.random.choice([*values.items(), ("type", "quality")])
        clone.api.edit_learning(self.id(clone), **{field: value})

    def merge(self, clone):
        clone.api.merge_learnings(self.id(clone), self.id(clone))

    def archive(self, clone):
        clone.api.archive(f"learning:{self.id(clone)}", "No longer so")

    def restore(self, clone):
        archived = [it.id for it in clone.api.list_learnings(status="archived")]
        clone.api.restore(f"learning:{self.random.choice(archived or ['x'])}")

    def archive_rule(self, clone):
        move = self.random.choice((clone.api.archive, clone.api.restore))
        move(f"rule:{self.random.choice(('auth', self.id(clone)))}", "Reviewed")

    def promote(self, clone):
        clone.api.promote(self.id(clone))

    def keep(self, clone):
        clone.api.keep(self.id(clone))

    def tell_apart(self, clone):
        clone.api.tell_apart([self.id(clone), self.id(clone)])

    def close(self, clone):
        clone.close(f"f{self.random.randrange(4)}")

    def devlog(self, clone):
        number = self.random.randrange(3)
        clone.devlog(number, *TITLES[2 * number : 2 * number + 2])
        clone.api.process_devlogs()

    def load(self, clone):
        clone.api.load("rule:auth", "dev")


def details(clone):
    """What `project_learnings` does not show."""
    return {
        it.id: (clone.api.show_learning(it.id), clone.chain(f"learning:{it.id}"))
        for it in clone.api.list_learnings()
    }


def converges(team, seed, steps, clock, monkeypatch):
    random = Random(seed)
    acts, skews = Acts(random), {name: random.choice(SKEWS) for name in "ABC"}
    clones = {name: team.join(name) for name in skews}
    for step in range(steps):
        name = random.choice("ABC")
        monkeypatch.setenv("GIT_AUTHOR_NAME", name)
        clock((START + timedelta(seconds=step // 2 * 20) + skews[name]).isoformat())
        if random.random() < 0.35:
            team.exchange(clones[name], random)
        acts.any(clones[name])

    team.settle()
    fresh = team.join("D")
    learnings, expected = team.agreed(), details(fresh)
    seen = {it.session for learning, _ in expected.values() for it in learning.seen}
    assert acts.acknowledged - seen == set()
    for clone in clones.values():
        assert details(clone) == expected
        before = clone.state()
        clone.api.rebuild()
        assert (clone.state(), clone.learnings(), details(clone)) == (before, learnings, expected)


@pytest.mark.parametrize("seed", range(3 * SCALE))
def test_clones_converge_through_git(seed, tmp_path, clock, monkeypatch):
    with GitTeam(tmp_path) as team:
        converges(team, seed, 45, clock, monkeypatch)


@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_clones_converge_when_files_come_and_go_in_any_order(seed, tmp_path, clock, monkeypatch):
    with CopyTeam(tmp_path) as team:
        converges(team, 1_000_000 + seed, 45, clock, monkeypatch)
