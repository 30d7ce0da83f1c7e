"""Lists and searches in a memory that is too large to go through."""

import io

from aioson.projections import search_index
from tests.support import jsonl


def test_the_best_of_a_crowd_is_found_however_old(project, monkeypatch):
    monkeypatch.setattr(search_index, "_ALL_SCORED_UPTO", 50)
    monkeypatch.setattr(search_index, "_SCORED_OF_EACH", 10)
    rows = [
        {"id": "titled", "title": "Cache"},
        {"id": "rare", "title": "One", "evidence": "zeppelin"},
        {"id": "both", "title": "Two", "evidence": "cache queue"},
        *(
            {"title": f"Note {n}", "evidence": ("cache", "queue", "x", "y", "z")[n % 5]}
            for n in range(400)
        ),
    ]
    with project.memory() as memory:
        memory.add_learnings(io.BytesIO(jsonl(rows).encode()))
    assert project.found("cache")[0] == "titled"
    assert project.found("cache zeppelin", match="any")[0] == "rare"
    assert "both" in project.found("cache queue", match="any")


def test_a_list_stops_at_its_limit(project):
    project.rule("auth")
    ids = [project.learn(title) for title in ("A one", "B two", "C three")]
    assert [it["id"] for it in project.json("learning:list", "--limit=2")["learnings"]] == ids[:2]
    assert [it["slug"] for it in project.json("memory:list", "--limit=2")["items"]] == [
        "auth",
        ids[0],
    ]
    assert project.refusal("memory:list", "--limit=0")[0] == "invalid_limit"
