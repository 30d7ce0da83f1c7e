"""How often a reworded lesson is recognised, and how often different lessons are kept apart.

benchmarks/data/README.md describes a set.
"""

import argparse
import io
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations, product
from pathlib import Path
from statistics import mean
from typing import Any

from aioson import Memory
from aioson.text.conflict import contradict
from benchmarks.relevance import read

DATA = Path(__file__).parent / "data"
ENGLISH = ("full", "terse", "plain")

Lesson = dict[str, Any]


def similar_to(root: str, title: str, evidence: str) -> list[str]:
    """On a copy, since asking adds the lesson."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(root, copy, dirs_exist_ok=True)
        with Memory(copy, on_notice=lambda _: None) as memory:
            return [it.id for it in memory.add_learning(title, evidence=evidence, id="new").similar]


def groups_in(root: str) -> list[list[str]]:
    with Memory(root, on_notice=lambda _: None) as memory:
        memory.distill()
        return [it.ids for it in memory.review().items if it.kind == "group"]


@contextmanager
def memory_of(lessons: list[Lesson], *wordings: str) -> Iterator[str]:
    """Each wording comes from a session of its own, and has the id `LESSON-WORDING`."""
    rows = [
        {"id": f"{it['id']}-{name}", "session": name} | it["wordings"][name]
        for name in wordings
        for it in lessons
    ]
    with tempfile.TemporaryDirectory() as root:
        with Memory(root, on_notice=lambda _: None) as memory:
            memory.add_learnings(io.BytesIO("\n".join(map(json.dumps, rows)).encode()))
        yield root


def named(lessons: list[Lesson], *wordings: str) -> float:
    with memory_of(lessons, "full") as root:
        return mean(
            f"{it['id']}-full" in similar_to(root, **it["wordings"][name])
            for it, name in product(lessons, wordings)
        )


def silent(lessons: list[Lesson], parts: int, *wordings: str) -> float:
    """Each part of the lessons is asked of a memory of the other parts."""
    empty = []
    for part in range(parts):
        asked = lessons[part::parts]
        with memory_of([it for it in lessons if it not in asked], "full") as root:
            for it, name in product(asked, wordings):
                empty.append(not similar_to(root, **it["wordings"][name]))
    return mean(empty)


def grouped(lessons: list[Lesson], *wordings: str) -> tuple[float, int, int]:
    """The share of lessons that are one whole group, the groups that mix lessons, and all."""
    with memory_of(lessons, *wordings) as root:
        groups = [[id.rpartition("-")[0] for id in group] for group in groups_in(root)]
    whole = mean([it["id"]] * len(wordings) in groups for it in lessons)
    return whole, sum(len(set(it)) > 1 for it in groups), len(groups)


def marked(every: list[Lesson], wordings: list[str]) -> tuple[float, float]:
    """The share of opposed titles, and of twins, that seem to conflict."""
    titles = {it["id"]: [it["wordings"][name]["title"] for name in wordings] for it in every}
    opposed = [product(titles[it["id"]], titles[it["opposes"]]) for it in every if it["opposes"]]
    return (
        mean(contradict(*pair) for pairs in opposed for pair in pairs),
        mean(contradict(*pair) for it in titles.values() for pair in combinations(it, 2)),
    )


def figures(folder: Path) -> Iterator[str]:
    every = list(read(folder / "lessons.jsonl"))
    lessons = [it for it in every if not it["opposes"]]
    english = [name for name in ENGLISH if name in lessons[0]["wordings"]]
    yield f"silent, one left out {silent(lessons, len(lessons), *english):.1%}"
    yield f"silent, half left out {silent(lessons, 2, *english):.1%}"
    whole, mixed, groups = grouped(lessons, *english)
    yield f"mixed groups {mixed} of {groups}"
    if len(english) > 1:
        yield f"whole groups {whole:.1%}"
        yield f"whole, a lesson alone {mean(grouped([it], *english)[0] for it in lessons):.1%}"
        yield f"twin named, English {named(lessons, *english[1:]):.1%}"
        yield f"twin named, Portuguese {named(lessons, 'portuguese'):.1%}"
        yield f"silent, half left out, Portuguese {silent(lessons, 2, 'portuguese'):.1%}"
        yield "marked as conflicting: opposed {:.1%}, twins {:.1%}".format(*marked(every, english))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=[DATA / "shop", DATA / "irrigation"])
    for folder in parser.parse_args().sets:
        for figure in figures(folder):
            print(f"{folder.name:<12}{figure}")
