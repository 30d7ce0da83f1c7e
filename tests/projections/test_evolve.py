"""A learning's state and chain as a function of its events, with no database."""

import pytest

from aioson.events.event import Event
from aioson.projections.evolve import evolve, found
from aioson.projections.family import Family


def history(*told):
    return [
        Event("log", n, f"e{n}", f"aioson.{type}", f"learning:{id}", f"t{n}", {"actor": "human", **data}, "")
        for n, (type, id, data) in enumerate(told, 1)
    ]  # fmt: skip


def added(id, *sessions, **data):
    listed = [{"session": it} for it in sessions]
    return "learning_added", id, {"title": id, "type": "process", "sessions": listed, **data}


def seen(id, session, evidence=""):
    return "learning_seen", id, {"sessions": [{"session": session}], "evidence": evidence}


FLAG, PROMOTE = ("learning_flagged", "a", {}), ("learning_promoted", "a", {"dest": "a.md"})
ARCHIVE, RESTORE = ("archived", "a", {}), ("restored", "a", {})
FOUND_ARCHIVED = ("file_moved", "a", {"effect": "archived"})


@pytest.mark.parametrize(
    ("events", "status", "chain"),
    [
        ([], "active", "created"),
        ([FLAG, PROMOTE], "promoted", "created for_review promoted"),
        ([FLAG, ARCHIVE, RESTORE], "for_review", "created for_review archived restored"),
        ([ARCHIVE, FLAG, seen("a", "s2")], "archived", "created archived"),
        ([ARCHIVE, PROMOTE], "archived", "created archived"),
        ([ARCHIVE, PROMOTE, RESTORE], "promoted", "created archived restored"),
        ([ARCHIVE, FOUND_ARCHIVED], "archived", "created archived"),
        ([PROMOTE, FOUND_ARCHIVED, RESTORE], "promoted", "created promoted archived restored"),
    ],
)
def test_status_and_chain(events, status, chain):
    family = Family(history(added("a", "s1"), *events))
    assert family.lives["a"].state.status == status
    assert [what for _, what, _ in family.steps] == chain.split()


def test_evolve_gives_a_new_state_and_a_new_type_drops_the_kind():
    first, edit = history(
        added("a", type="quality", kind="gotcha"), ("learning_edited", "a", {"type": "domain"})
    )
    before = found("a", first)
    after = before._replace(type="domain", kind=None, updated_at="t2", changed=2)
    assert (evolve(before, edit), before.kind) == (after, "gotcha")


def test_sessions_and_paragraphs_count_once_and_replaced_evidence_stays_out():
    events = history(
        added("a", "s1", evidence="one"),
        seen("a", "s1", "one\n\ntwo"),
        ("learning_edited", "a", {"evidence": "mine", "title": "B"}),
        seen("a", "s2", "two\n\nthree"),
    )
    assert Family(events[:2]).lives["a"].evidence == "one\n\ntwo"
    life = Family(events).lives["a"]
    assert (list(life.sightings), life.titles) == (["s1", "s2"], {"a", "b"})
    assert life.evidence == "mine\n\nthree"


def test_a_chain_of_merges_keeps_every_session_and_id():
    merges = [("learning_merged", old, {"into": kept}) for old, kept in ("ab", "bc", "cx")]
    family = Family(history(added("a", "s1"), added("b", "s1", "s2"), added("c", "s3"), *merges))
    (life,) = family.lives.values()
    assert (life.state.id, life.aliases, len(life.sightings)) == ("c", {"a", "b"}, 3)
    assert [(id, what) for id, what, _ in family.steps][3:] == [("a", "merged"), ("b", "merged")]
