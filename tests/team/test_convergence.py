"""Whatever three clones do, and in whatever order they hear of it, they end up the same.

`AIOSON_TEAM_SEEDS=20` runs twenty times as many histories.
"""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from aioson.errors import InvalidInput, NotFound, Refused
from aioson.events.event import Event
from aioson.projections.family import Family
from aioson.projections.order import in_order
from aioson.text.titles import default_id, distinct_id, title_key
from tests.team.clones import BothTeam, CopyTeam, GitTeam, ServerTeam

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
    """What `project_learnings` does not show. Sightings of one millisecond have no order."""
    shown = [clone.api.show_learning(it.id) for it in clone.api.list_learnings()]
    for it in shown:
        it.seen.sort(key=lambda seen: (seen.time, seen.session))
    return {it.id: (it, clone.chain(f"learning:{it.id}")) for it in shown}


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


@pytest.mark.parametrize("seed", range(2 * SCALE))
@pytest.mark.parametrize("carriers", [ServerTeam, BothTeam])
def test_clones_converge_through_a_server(carriers, seed, database, tmp_path, clock, monkeypatch):
    with carriers(tmp_path) as team:
        converges(team, 2_000_000 + seed, 45, clock, monkeypatch)
        assert [it.api.team_verify().problems for it in team.clones] == [[]] * 4


# The fold alone


class Writer:
    """A clone with no store: the events that it knows, and how it stamps a new one."""

    def __init__(self, name, random):
        self.name, self.random, self.skew = name, random, random.choice((0, 0, -5, -500, 500))
        self.own, self.known = [], {}
        self.old_acts = random.choice((0, 0, 3))  # those of 0.1.0, which have no clock

    def fold(self):
        """Each event has the sequence at which it reached this log."""
        arrived = enumerate(self.known.values(), 1)
        return Family(in_order(it._replace(sequence=at, origin=it.sequence) for at, it in arrived))

    def append(self, step, type, id, life=None, /, into=None, **data):
        if into:
            data["into"] = into.state.id
        if len(self.own) >= self.old_acts:
            data["clock"] = 1 + max((it.state.clock for it in (life, into) if it), default=0)
            data |= {"founder": life.state.founder} if life else {}
            data |= {"into_founder": into.state.founder} if into else {}
        time = f"{1000 + step + self.skew + self.random.randint(-2, 2):04}"
        unique = f"{self.random.getrandbits(64):x}"
        about = (f"aioson.{type}", f"learning:{id}", time, data, "")
        self.own.append(event := Event(self.name, len(self.own) + 1, unique, *about))
        self.known[unique] = event

    def hear(self, other):
        if len(self.own) >= self.old_acts:
            heard = self.random.sample(other.own, self.random.randint(0, len(other.own)))
            self.known |= {it.id: it for it in heard}

    def see(self, step, lives):
        title, id = self.random.choice(TITLES), self.random.choice(IDS)
        data = {"title": title, "type": "process", "evidence": f"Run {step}"}
        data["sessions"] = [{"session": f"s{step}"}]
        for life in lives.values():
            if id in names(life) if id else title_key(title) in life.titles:
                data["title"] = life.state.title
                return self.append(step, "learning_seen", life.state.id, life, **data)
        id = id or default_id(title)
        while any(id in names(it) for it in lives.values()):
            id = distinct_id(id, title)
        return self.append(step, "learning_added", id, **data)

    def act(self, step):
        lives, choice = self.fold().lives, self.random.choice
        if not lives or self.random.random() < 0.5:
            return self.see(step, lives)
        life, other = (choice(list(lives.values())) for _ in "12")
        type, data = choice(
            [
                ("learning_edited", {"title": choice(TITLES)}),
                ("learning_merged", {"into": other}),
                ("learning_flagged", {}),
                ("learning_promoted", {"dest": f"{life.state.id}.md"}),
                ("archived", {}),
                ("restored", {}),
            ]
        )
        return self.append(step, type, life.state.id, life, **data)


def names(life):
    return [life.state.id, *sorted(life.aliases)]


def summary(family):
    lives = {
        id: (it.state._replace(changed=0), it.evidence, list(it.sightings), names(it), it.titles)
        for id, it in family.lives.items()
    }
    return lives, [(id, what, event.id) for id, what, event in family.steps]


def fold_converges(random):
    writers = [Writer(name, random) for name in "ABC"]
    for step in range(14):
        writer = random.choice(writers)
        writer.hear(random.choice(writers))
        writer.act(step)
    events = [it for writer in writers for it in writer.own]
    for writer in writers:
        writer.known |= {it.id: it for it in random.sample(events, len(events))}
    family, *others = (it.fold() for it in writers)
    assert [summary(it) for it in others] == [summary(family)] * 2

    lives = list(family.lives.values())
    sessions = [seen["session"] for it in events for seen in it.data.get("sessions", ())]
    assert sorted(name for it in lives for name in it.sightings) == sorted(sessions)
    paragraphs = [text for it in lives for text in it.evidence.split("\n\n")]
    assert sorted(paragraphs) == sorted(f"Run {it[1:]}" for it in sessions)
    taken = [name for it in lives for name in names(it)]
    assert len(taken) == len(set(taken))

    # Who has seen everything has the last word, whatever their time.
    writer, life = random.choice(writers), random.choice(lives)
    writer.old_acts = 0
    writer.append(0, "learning_edited", life.state.id, life, title="The last word")
    titles = {id: it.state.title for id, it in family.lives.items()}
    after = {id: it.state.title for id, it in writer.fold().lives.items()}
    assert after == titles | {life.state.id: "The last word"}


@pytest.mark.parametrize("thousand", range(2 * SCALE))
def test_the_fold_is_a_function_of_the_set_of_events_and_loses_nothing(thousand):
    for seed in range(1000 * thousand, 1000 * (thousand + 1)):
        try:
            fold_converges(Random(seed))
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
