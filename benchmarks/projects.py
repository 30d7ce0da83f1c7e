"""Builds the projects that are timed, from a seed."""

import io
import json
import random
import re
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path
from pydoc_data.topics import topics
from typing import NamedTuple

from aioson import Memory
from aioson.text.languages import FUNCTION_WORDS

AGENTS = ("dev", "qa", "architect", "pm")
# Python's own reference: technical English, with the word frequencies of real text.
WORDS = re.findall(r"\b[a-z]{2,}\b", " ".join(topics.values()))
COMMONEST = Counter(WORDS).most_common(1)[0][0]
COMMONEST_CONTENT = next(w for w, _ in Counter(WORDS).most_common() if w not in FUNCTION_WORDS)
RARE = "zeppelin"


class Size(NamedTuple):
    learnings: int
    events: int
    rules: int


SMALL = Size(100, 1_000, 20)
LARGE = Size(100_000, 1_000_000, 1_000)


class Writer:
    """Runs of a few real words each, and now and then an identifier."""

    def __init__(self, seed: object) -> None:
        self.random = random.Random(str(seed))

    def words(self, least: int, most: int) -> str:
        found: list[str] = []
        for _ in range(self.random.randint(least, most) // 3):
            start = self.random.randrange(len(WORDS))
            found += WORDS[start : start + 3]
        if self.random.random() < 0.3:
            found.append("_".join(self.random.choices(WORDS, k=2)))
        return " ".join(found).capitalize()

    def lesson(self) -> dict[str, str]:
        return {"title": self.words(6, 12), "evidence": self.words(15, 45) + "."}

    def question(self) -> str:
        words = [w for w in self.random.choices(WORDS, k=30) if w not in FUNCTION_WORDS][:4]
        return "How should we {} the {} when a {} is {}?".format(*words)


def build(root: Path, size: Size, seed: int) -> Path:
    """A git repository, so that the safety copy is part of what is timed."""
    writer = Writer(seed)
    pick = writer.random
    (root / ".aioson/rules").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", str(root)], check=True)
    rules = [f"rule-{number}" for number in range(size.rules)]
    for slug in rules:
        paths = f"paths: [src/{slug}/**]\n" * (pick.random() < 0.3)
        header = f"---\nname: {slug}\ndescription: {writer.words(6, 12)}\n{paths}---\n"
        (root / f".aioson/rules/{slug}.md").write_text(f"{header}\n{writer.words(100, 300)}.\n")
    rows = [writer.lesson() | {"agent": pick.choice(AGENTS)} for _ in range(size.learnings)]
    for number, row in enumerate(rows[::10]):
        row["files"] = f"src/module_{number // 2}.py"
    for row in pick.sample(rows, 3):
        row["evidence"] += f" {RARE}"
    with Memory(root, on_notice=lambda text: None) as memory:
        memory.add_learnings(io.BytesIO("\n".join(map(json.dumps, rows)).encode()))
        for session in "abc":  # so that something waits for review
            memory.add_learning("Orders close at noon", type="domain", session_id=session)
        features = max(6, size.events // 5_000)
        for feature in range(1, features + 1):
            while memory.tail(1)[0].sequence < size.events * feature // features:
                first, *more = pick.sample(rules, min(size.rules // 2, 100))
                memory.load(f"rule:{first}", pick.choice(AGENTS), batch=more, feature=f"f{feature}")
            memory.close_feature(f"f{feature}", "PASS")
    return root


def build_node_project(root: Path, size: Size, seed: int) -> Path:
    """As much of the Node tool's database as adoption reads."""
    writer, time = Writer(seed), "2026-05-14T10:30:00.000Z"
    (root / ".aioson/runtime").mkdir(parents=True)
    with closing(sqlite3.connect(root / ".aioson/runtime/aios.sqlite")) as db, db:
        db.execute("CREATE TABLE project_learnings (learning_id, title, evidence, created_at)")
        db.execute("CREATE TABLE execution_events (event_type, agent_name, message, created_at)")
        db.executemany(
            "INSERT INTO project_learnings VALUES (?, ?, ?, ?)",
            ((f"learning-{n}", *writer.lesson().values(), time) for n in range(size.learnings)),
        )
        db.executemany(
            "INSERT INTO execution_events VALUES ('rule_loaded', 'dev', ?, ?)",
            (
                (f"rule_loaded:rule-{n % size.rules}", time)
                for n in range(size.events - size.learnings)
            ),
        )
    return root
